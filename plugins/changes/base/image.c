#include "image.h"
#include "relation.h"

#define BYTEA_TYPE 17
#define BIGINT_TYPE 20
#define TEXT_TYPE 25
#define XML_TYPE 142
#define VARCHAR_TYPE 1043
/* About what a number, a time or a UUID takes. */
#define SHORT_FIELD_BYTES 20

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

static gboolean
is_canonical (const Column *column)
{
  return hw_column_is (column->described, HW_COLUMN_CANONICAL);
}

/* Writing values out is most of what an undo record costs. So those whose equal values are
 * identical are hashed as they are, and only the others through their image. */
const char *
image_fingerprint_sql (Session *session, const GPtrArray *columns)
{
  g_autoptr (HwQuery) sql = hw_query_new ("pg_catalog.hash_record_extended (ROW(");
  g_autoptr (GPtrArray) others = g_ptr_array_new ();

  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];

    if (!is_canonical (column)) {
      g_ptr_array_add (others, (gpointer) column);
      continue;
    }
    hw_query_append (sql, "%I, ", column->name);
    /* Its own hash folds the two halves together, and would take 2^32 for 1. */
    if (hw_column_get_base_type (column->described) == BIGINT_TYPE)
      hw_query_append (sql, "%I >> 32, ", column->name);
  }
  hw_query_append (sql, "%S), 0)", others->len > 0 ? image_sql (session, others) : "0");
  return session_keep (session, hw_query_get_sql (sql));
}

const char *
image_size_sql (Session *session, const GPtrArray *columns)
{
  g_autoptr (HwQuery) sql = hw_query_new ("0::pg_catalog.int8");
  g_autoptr (GPtrArray) others = g_ptr_array_new ();

  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];
    guint32 type = hw_column_get_base_type (column->described);

    if (!is_canonical (column))
      g_ptr_array_add (others, (gpointer) column);
    else if (type == TEXT_TYPE || type == VARCHAR_TYPE || type == BYTEA_TYPE)
      hw_query_append (sql, " + coalesce (pg_catalog.octet_length (%I), 0) * %d", column->name,
                       type == BYTEA_TYPE ? 2 : 1);
    else
      hw_query_append (sql, " + %d", SHORT_FIELD_BYTES);
  }
  if (others->len > 0)
    hw_query_append (sql, " + pg_catalog.octet_length (%S)", image_sql (session, others));
  return session_keep (session, hw_query_get_sql (sql));
}

void
image_append_rows (Session *session, const GPtrArray *columns, const GPtrArray *images,
                   HwQuery *query)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new ();

  for (guint row = 0; row < images->len; row++)
    g_ptr_array_add (rows, image_split (session, images->pdata[row], columns->len));
  hw_query_append (query, "(SELECT ");
  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];
    g_autoptr (GPtrArray) cells = g_ptr_array_new ();

    for (guint row = 0; row < rows->len; row++)
      g_ptr_array_add (cells, ((char **) rows->pdata[row])[i]);
    hw_query_append (query, "%Spg_catalog.unnest (%V::pg_catalog.text[])::%S AS %I",
                     i > 0 ? ", " : "", image_join_array (session, cells), column->from_text_sql,
                     column->name);
  }
  hw_query_append (query, ")");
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
