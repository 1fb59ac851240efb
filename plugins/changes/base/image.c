#include "image.h"
#include "relation.h"

#define XML_TYPE 142

const char *
image_sql (Session *session, const GPtrArray *columns)
{
  g_autoptr (HwQuery) sql = hw_query_new ("(ROW(");

  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];

    hw_query_append (sql, "%S%I", i > 0 ? ", " : "", column->name);
    /* The one output function that loses something: it drops an XML declaration. */
    if (hw_column_get_base_type (column->described) == XML_TYPE)
      hw_query_append (sql, "::pg_catalog.text%S",
                       hw_column_is (column->described, HW_COLUMN_ARRAY) ? "[]" : "");
  }
  hw_query_append (sql, ")::pg_catalog.text COLLATE pg_catalog.\"C\")");
  return session_keep (session, hw_query_get_sql (sql));
}

const char *
image_fingerprint_sql (Session *session, const GPtrArray *columns)
{
  return session_format (session, "pg_catalog.hashtextextended (%s, 0)",
                         image_sql (session, columns));
}

/* A field with a parenthesis is quoted, and a quote within it is doubled. */
const char *
image_skip (const char *text)
{
  gboolean quoted = FALSE;

  for (; *text != '\0'; text++) {
    if (*text == '"')
      quoted = !quoted;
    else if (*text == ')' && !quoted)
      return text + 1;
  }
  return text;
}

/* Copies the field at @text to *output, and returns the comma or parenthesis that ends it. */
static const char *
unquote_field (const char *text, char **output)
{
  gboolean quoted = FALSE;

  for (; *text != '\0' && (quoted || (*text != ',' && *text != ')')); text++) {
    gboolean doubled = quoted && (*text == '"' || *text == '\\') && text[1] == *text;

    if (doubled)
      text++;
    if (*text == '"' && !doubled)
      quoted = !quoted;
    else
      *(*output)++ = *text;
  }
  *(*output)++ = '\0';
  return text;
}

const char **
image_split (Session *session, const char *image, guint n_fields)
{
  const char **fields = g_malloc0 (n_fields * sizeof (char *) + strlen (image) + 1);
  char *output = (char *) (fields + n_fields);

  for (guint i = 0; i < n_fields && (*image == '(' || *image == ','); i++) {
    image++;
    if (*image == ',' || *image == ')')
      continue;
    fields[i] = output;
    image = unquote_field (image, &output);
  }
  return session_own (session, fields, g_free);
}

const char *
image_join_array (Session *session, const GPtrArray *texts)
{
  GString *literal = g_string_new ("{");

  for (guint i = 0; i < texts->len; i++) {
    const char *text = texts->pdata[i];

    if (i > 0)
      g_string_append_c (literal, ',');
    if (text == NULL) {
      g_string_append (literal, "NULL");
      continue;
    }
    g_string_append_c (literal, '"');
    for (; *text != '\0'; text++) {
      if (*text == '"' || *text == '\\')
        g_string_append_c (literal, '\\');
      g_string_append_c (literal, *text);
    }
    g_string_append_c (literal, '"');
  }
  g_string_append_c (literal, '}');
  return session_own (session, g_string_free (literal, FALSE), g_free);
}
