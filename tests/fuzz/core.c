/* The parsers of the SDK and of the host. */
#include "database/internal.h"
#include "fuzz.h"
#include "wire/incoming.h"

/* What is read is written so that it reads the same again. */
static void
fuzz_json (const char *text, gsize size)
{
  g_autoptr (HwJson) value = hw_json_parse (text, (gssize) size, NULL);

  for (HwJsonStyle style = 0; value != NULL && style <= HW_JSON_CANONICAL; style++) {
    g_autofree char *written = hw_json_to_string (value, style);
    g_autoptr (HwJson) again = hw_json_parse (written, -1, NULL);
    g_autofree char *rewritten = hw_json_to_string (again, style);

    g_assert_true (g_utf8_validate (written, -1, NULL));
    g_assert_cmpstr (rewritten, ==, written);
  }
}

/* A key's first letter chooses its column's type; a capital makes it an array. */
static const HwColumn *
invent_column (const char *key, G_GNUC_UNUSED const HwJson **path, gpointer data,
               G_GNUC_UNUSED GError **error)
{
  HwColumn *column = data;

  column->type.form = (HwForm) ((guchar) g_ascii_tolower (*key) % (HW_FORM_VECTOR + 1));
  column->type.array = g_ascii_isupper (*key);
  return column;
}

/* No operand may reach the statement's text. */
static void
fuzz_filter (const char *text, gsize size)
{
  g_autoptr (HwJson) filter = parse_argument (text, size);
  g_autoptr (HwQuery) query = hw_query_new ("SELECT WHERE ");
  g_autoptr (GError) error = NULL;
  HwColumn column = { (char *) "c",
                      (char *) "t",
                      (char *) "c",
                      .type.operator_schema = "pg_catalog",
                      .type.element_operator_schema = "pg_catalog",
                      .traits = HW_COLUMN_SORTABLE };

  if (filter == NULL)
    return;
  if (!hw_filter_append (query, filter, "filter", invent_column, &column, &error)) {
    g_assert_nonnull (error);
    return;
  }
  g_string_replace (query->sql, " @> ANY (", " ", 0);
  g_assert_null (strpbrk (query->sql->str, ";!@"));
}

static void
fuzz_cursor (const char *text, gsize size)
{
  g_autoptr (HwJson) position = hw_json_parse (text, (gssize) size, NULL);
  g_autofree char *cursor = position != NULL ? hw_cursor_encode ("scope", position) : NULL;
  g_autoptr (HwJson) decoded = hw_cursor_decode ("scope", cursor ?: text, NULL);

  g_assert_true (position == NULL || hw_json_equal (decoded, position));
  g_assert_null (hw_cursor_decode ("another scope", cursor ?: text, NULL));
}

static void
fuzz_script (const char *text, gsize size)
{
  if (g_utf8_validate (text, (gssize) size, NULL))
    hw_json_free (hw_script_split (text));
}

static char *
read_request (const char *text, gsize size, gsize step)
{
  g_autoptr (GString) input = g_string_new (NULL);
  HwIncoming request = { 0 };
  guint status = 0;
  gsize fed = 0;
  char *outcome;

  while (status == 0 && request.stage != HW_INCOMING_COMPLETE && fed < size) {
    g_string_append_len (input, text + fed, (gssize) MIN (step, size - fed));
    fed += MIN (step, size - fed);
    status = hw_incoming_feed (&request, input);
  }
  outcome =
      status == 0 && request.stage == HW_INCOMING_COMPLETE
          ? g_strdup_printf ("%s, %zu of %zu", request.method, request.body->len, fed - input->len)
          : g_strdup_printf ("%u", status);
  hw_incoming_clear (&request);
  return outcome;
}

/* However the bytes are cut, a request ends in the same place. */
static void
fuzz_http (const char *text, gsize size)
{
  g_autofree char *whole = read_request (text, size, size), *pieces = read_request (text, size, 7);

  g_assert_cmpstr (whole, ==, pieces);
}

const Target targets[] = {
  { "json", fuzz_json },     { "filter", fuzz_filter }, { "cursor", fuzz_cursor },
  { "script", fuzz_script }, { "http", fuzz_http },     { NULL, NULL },
};
