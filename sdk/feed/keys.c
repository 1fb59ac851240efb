/* Keys in SQL and in C. A key is the text of a row value, such as (7,"a b"). */
#include "internal.h"

char *
hw_feed_format_array (const char *const *texts)
{
  GString *literal;

  if (texts == NULL)
    return NULL;
  literal = g_string_new ("{");
  for (guint i = 0; texts[i] != NULL; i++) {
    g_string_append (literal, i > 0 ? ",\"" : "\"");
    for (const char *at = texts[i]; *at != '\0'; at++) {
      if (*at == '"' || *at == '\\')
        g_string_append_c (literal, '\\');
      g_string_append_c (literal, *at);
    }
    g_string_append_c (literal, '"');
  }
  g_string_append_c (literal, '}');
  return g_string_free (literal, FALSE);
}

/* Returns where the field ends. Within quotes, a quote or a backslash comes doubled. */
static const char *
read_field (const char *at, GString *field)
{
  gboolean quoted = FALSE;

  for (; *at != '\0' && (quoted || (*at != ',' && *at != ')')); at++)
    if (quoted && (*at == '"' || *at == '\\') && at[1] == *at)
      g_string_append_c (field, *at++);
    else if (*at == '"')
      quoted = !quoted;
    else
      g_string_append_c (field, *at);
  return at;
}

HwJson *
hw_feed_split_key (const char *key)
{
  g_autoptr (HwJson) parts = hw_json_new_array ();
  const char *at = key;

  g_return_val_if_fail (key != NULL, NULL);

  if (*at != '(')
    return NULL;
  do {
    g_autoptr (GString) field = g_string_new (NULL);
    const char *start = at + 1;

    at = read_field (start, field);
    hw_json_append (parts, at == start ? hw_json_new_null () : hw_json_new_string (field->str));
  } while (*at == ',');
  return strcmp (at, ")") == 0 ? g_steal_pointer (&parts) : NULL;
}

void
hw_feed_append_key (const HwFeed *feed, HwQuery *query, const char *alias)
{
  hw_query_append (query, feed->plain ? "(ROW (" : "howdah.feed_key (ROW (");
  for (guint i = 0; feed->key[i] != NULL; i++)
    hw_query_append (query, "%S%I.%I", i > 0 ? ", " : "", alias, feed->key[i]);
  hw_query_append (query, feed->plain ? ")::text)" : "))");
}

/* The text of money is read back by the session's locale, which need not be the key's. */
static gboolean
has_equality (const HwFeed *feed)
{
  for (guint i = 0; feed->key[i] != NULL; i++) {
    const HwColumn *column = hw_table_find_column (feed->table, feed->key[i]);

    if (!hw_column_is (column, HW_COLUMN_SORTABLE)
        || g_str_has_prefix (hw_column_get_type_sql (column), "money"))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_whole (const HwJson *parts, guint n_columns)
{
  if (parts == NULL || hw_json_length (parts) != n_columns)
    return FALSE;
  for (guint i = 0; i < n_columns; i++)
    if (hw_json_kind (hw_json_at (parts, i)) == HW_JSON_NULL)
      return FALSE;
  return TRUE;
}

/* @rows holds the parts of each key. */
static void
append_match_by_value (const HwFeed *feed, HwQuery *query, const char *alias, const HwJson *rows)
{
  g_autofree const char **values = g_new0 (const char *, hw_json_length (rows) + 1);

  /* Side by side in a select list, the arrays are unnested in step. */
  hw_query_append (query, "EXISTS (SELECT FROM (SELECT ");
  for (guint i = 0; feed->key[i] != NULL; i++) {
    const HwColumn *column = hw_table_find_column (feed->table, feed->key[i]);
    g_autofree char *literal = NULL;

    for (guint row = 0; row < hw_json_length (rows); row++)
      values[row] = hw_json_string_at (hw_json_at (rows, row), i);
    literal = hw_feed_format_array (values);
    hw_query_append (query, "%Spg_catalog.unnest (%V::text[])::%S AS %I", i > 0 ? ", " : "",
                     literal, hw_column_get_type_sql (column), feed->key[i]);
  }
  hw_query_append (query, ") AS howdah_feed_key WHERE ");
  for (guint i = 0; feed->key[i] != NULL; i++) {
    const HwColumn *column = hw_table_find_column (feed->table, feed->key[i]);

    hw_query_append (query, "%S%I.%S OPERATOR (%I.=) howdah_feed_key.%S", i > 0 ? " AND " : "",
                     alias, hw_column_get_sql (column), hw_column_get_operator_schema (column),
                     hw_column_get_sql (column));
  }
  hw_query_append (query, ")");
}

void
hw_feed_append_match (const HwFeed *feed, HwQuery *query, const char *alias,
                      const char *const *keys)
{
  g_autoptr (HwJson) rows = hw_json_new_array ();
  g_autofree char *literal = NULL;
  gboolean by_value = has_equality (feed);

  for (guint i = 0; by_value && keys[i] != NULL; i++) {
    g_autoptr (HwJson) parts = hw_feed_split_key (keys[i]);

    by_value = is_whole (parts, g_strv_length (feed->key));
    if (by_value)
      hw_json_append (rows, g_steal_pointer (&parts));
  }
  if (by_value) {
    append_match_by_value (feed, query, alias, rows);
    return;
  }
  /* Where = cannot find a row, as with a NULL in its key, the text can, at the price of a scan. */
  literal = hw_feed_format_array (keys);
  hw_feed_append_key (feed, query, alias);
  hw_query_append (query, " = ANY (%V::text[])", literal);
}
