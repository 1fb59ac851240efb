/* The SQL of a filter's contains and starts_with.
 *
 * ILIKE follows the collation: under C it knows only ASCII, and elsewhere it mostly misses the
 * final sigma. So the text becomes a regular expression that spells out each letter's cases, as in
 * [Aa][Nn][Nn]. That means the same under any collation, and a pg_trgm index can serve it. A
 * pattern is all ASCII, since the database's encoding may lack some case of a letter. */
#include "filter-internal.h"

#define LAST_CASED_CHARACTER 0x1FFFF
#define DOTTED_CAPITAL_I 0x130
#define DOTLESS_SMALL_I 0x131
#define MAX_CASES 4
#define INET_TYPE 869

#define ENCODING "pg_catalog.getdatabaseencoding()"
#define MATCHES " OPERATOR(pg_catalog.~) "

/* The characters that differ only in case, ended by 0. */
typedef struct {
  gunichar members[MAX_CASES + 1];
} Cases;

static gunichar
fold (gunichar character)
{
  return g_unichar_tolower (g_unichar_toupper (character));
}

static gboolean
is_cased (gunichar character)
{
  return g_unichar_toupper (character) != character || g_unichar_tolower (character) != character;
}

static void
add_case (GHashTable *letters, gunichar character)
{
  gunichar small = fold (character);
  Cases *cases = g_hash_table_lookup (letters, GUINT_TO_POINTER (small));
  guint count = 0;

  if (cases == NULL) {
    cases = g_new0 (Cases, 1);
    /* ẞ leads to ß, which leads nowhere. */
    cases->members[0] = is_cased (small) ? 0 : small;
    g_hash_table_insert (letters, GUINT_TO_POINTER (small), cases);
  }
  while (cases->members[count] != 0)
    count++;
  g_return_if_fail (count < MAX_CASES);
  cases->members[count] = character;
}

/* GLib leads from ς to Σ and on to σ, but not back. */
static gpointer
gather_letters (G_GNUC_UNUSED gpointer data)
{
  GHashTable *letters = g_hash_table_new (NULL, NULL);

  for (gunichar character = 1; character <= LAST_CASED_CHARACTER; character++)
    if (is_cased (character))
      add_case (letters, character);
  return letters;
}

static Cases
find_cases (gunichar character)
{
  static GOnce once = G_ONCE_INIT;
  const Cases *cases;

  /* Turkish pairs i with İ and ı with I, but no language takes i for ı. */
  switch (character) {
  case 'i':
  case DOTTED_CAPITAL_I:
    return (Cases){ { 'I', 'i', DOTTED_CAPITAL_I } };
  case DOTLESS_SMALL_I:
    return (Cases){ { 'I', DOTLESS_SMALL_I } };
  default:
    cases = g_hash_table_lookup (g_once (&once, gather_letters, NULL),
                                 GUINT_TO_POINTER (fold (character)));
    return cases != NULL ? *cases : (Cases){ { character } };
  }
}

static char *
dup_pattern (const char *text, gboolean at_start)
{
  GString *pattern = g_string_new (at_start ? "^" : "");

  for (; *text != '\0'; text = g_utf8_next_char (text)) {
    Cases cases = find_cases (g_utf8_get_char (text));

    g_string_append (pattern, cases.members[1] != 0 ? "[" : "");
    for (const gunichar *member = cases.members; *member != 0; member++)
      if (*member < 0x80 && g_ascii_isalnum (*member))
        g_string_append_c (pattern, (char) *member);
      else
        g_string_append_printf (pattern, *member > 0xFFFF ? "\\U%08x" : "\\u%04x", *member);
    g_string_append (pattern, cases.members[1] != 0 ? "]" : "");
  }
  return g_string_free (pattern, FALSE);
}

/* The same, for UTF-8 that is written in hex. */
static char *
dup_hex_pattern (const char *text, gboolean at_start)
{
  GString *pattern = g_string_new (at_start ? "^" : "^(?:..)*");

  for (; *text != '\0'; text = g_utf8_next_char (text)) {
    Cases cases = find_cases (g_utf8_get_char (text));

    for (const gunichar *member = cases.members; *member != 0; member++) {
      char bytes[6];
      int length = g_unichar_to_utf8 (*member, bytes);

      g_string_append (pattern, member == cases.members ? "(?:" : "|");
      for (int i = 0; i < length; i++)
        g_string_append_printf (pattern, "%02x", (guchar) bytes[i]);
    }
    g_string_append_c (pattern, ')');
  }
  return g_string_free (pattern, FALSE);
}

/* @sql is of type text. Beyond ASCII, \u means Unicode only in a UTF-8 database, so any other is
 * searched in hex. The choice is made inside the pattern, where it does not keep an index out. */
static void
append_test (HwQuery *query, const char *sql, const char *text, gboolean at_start)
{
  g_autofree char *pattern = dup_pattern (text, at_start);
  g_autofree char *hex_pattern = NULL;

  if (g_str_is_ascii (text)) {
    hw_query_append (query, "%S" MATCHES "%V", sql, pattern);
    return;
  }
  hex_pattern = dup_hex_pattern (text, at_start);
  hw_query_append (query,
                   "%S" MATCHES "CASE " ENCODING " WHEN 'UTF8' THEN %V ELSE '' END"
                   " AND (" ENCODING " = 'UTF8' OR pg_catalog.encode(pg_catalog.convert_to(%S,"
                   " CASE " ENCODING " WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END::name),"
                   " 'hex')" MATCHES "%V)",
                   sql, pattern, sql, hex_pattern);
}

/* The text that reads show of @value. A nondeterministic collation refuses patterns, so where there
 * may be one it gives way to the default, which never is. Any other stays, as an index has it. */
static char *
dup_text_sql (const HwColumn *column, const char *value)
{
  HwForm form = column->type.form;

  if (form == HW_FORM_JSON)
    return g_strdup_printf ("(%s #>> '{}')", value);
  if (form == HW_FORM_TIMESTAMP || form == HW_FORM_TIMESTAMP_WITH_ZONE)
    return g_strdup_printf ("(pg_catalog.to_jsonb(%s) #>> '{}')", value);
  if (column->type.base == INET_TYPE)
    return g_strdup_printf ("pg_catalog.abbrev(%s)", value);
  if (hw_column_is (column, HW_COLUMN_CANONICAL))
    return g_strdup_printf ("%s::text", value);
  return g_strdup_printf ("(%s::text COLLATE pg_catalog.\"default\")", value);
}

void
hw_subject_append_search (const HwSubject *subject, const char *text, gboolean at_start)
{
  const HwColumn *column = subject->column;
  gboolean has_elements = column->type.array || column->type.form == HW_FORM_JSON;
  g_autofree char *sql = dup_text_sql (column, has_elements ? "elements.element" : subject->sql);

  if (column->type.form == HW_FORM_JSON)
    hw_query_append (subject->query,
                     "EXISTS (SELECT FROM pg_catalog.jsonb_path_query(pg_catalog.to_jsonb(%S),"
                     " 'strict $.**') AS elements (element)"
                     " WHERE pg_catalog.jsonb_typeof(elements.element) = 'string' AND ",
                     subject->sql);
  /* In FROM, unnest() would take a composite element apart. */
  else if (column->type.array)
    hw_query_append (
        subject->query,
        "EXISTS (SELECT FROM (SELECT pg_catalog.unnest(%I)) AS elements (element) WHERE ",
        column->name);
  append_test (subject->query, sql, text, at_start);
  hw_query_append (subject->query, has_elements ? ")" : "");
}
