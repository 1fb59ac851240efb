/* Copies the tables that pg_dump cannot. It cannot leave a masked column out, nor hold a partition
 * to the policies of the table above it. So such rows come through the source's own connection,
 * which selects no masked value in the first place. */
#include "copy.h"

#define BATCH_BYTES 65536

typedef struct {
  HwCopy *copy;
  GString *batch;
  GError *failure;
} RowWriter;

static gboolean
flush (RowWriter *writer)
{
  gboolean written =
      hw_copy_write (writer->copy, writer->batch->str, writer->batch->len, &writer->failure);

  g_string_truncate (writer->batch, 0);
  return written;
}

static void
append_quoted (GString *batch, const char *text)
{
  g_string_append_c (batch, '"');
  for (const char *quote = strchr (text, '"'); quote != NULL; quote = strchr (text, '"')) {
    g_string_append_len (batch, text, quote - text + 1);
    g_string_append_c (batch, '"');
    text = quote + 1;
  }
  g_string_append (batch, text);
  g_string_append_c (batch, '"');
}

/* In COPY's CSV, only a cell without quotes is NULL. */
static gboolean
write_row (const HwResult *result, guint row, gpointer data)
{
  RowWriter *writer = data;

  for (guint i = 0; i < hw_result_count_columns (result); i++) {
    const char *text = hw_result_get_text_at (result, row, i);

    if (i > 0)
      g_string_append_c (writer->batch, ',');
    if (text != NULL)
      append_quoted (writer->batch, text);
  }
  g_string_append_c (writer->batch, '\n');
  if (writer->batch->len < BATCH_BYTES)
    return TRUE;
  return flush (writer);
}

static gboolean
stream_rows (HwConnection *source, const HwQuery *query, HwCopy *copy, GError **error)
{
  g_autoptr (GString) batch = g_string_new (NULL);
  RowWriter writer = { copy, batch, NULL };

  if (!hw_connection_stream (source, query, write_row, &writer, error)) {
    g_clear_error (&writer.failure);
    return FALSE;
  }
  if (writer.failure != NULL || !flush (&writer)) {
    g_propagate_error (error, writer.failure);
    return FALSE;
  }
  return hw_copy_finish (copy, error) >= 0;
}

static gboolean
copy_rows (const Source *source, HwConnection *target, const HwJson *table, GError **error)
{
  const HwJson *columns = hw_json_get (table, "columns");
  const char *name = hw_json_get_string (table, "sql");
  g_autoptr (GPtrArray) filled = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  g_autoptr (HwQuery) query = hw_query_new ("SELECT ");
  g_autoptr (HwCopy) copy = NULL;

  for (guint i = 0; i < hw_json_length (columns); i++) {
    const HwJson *column = hw_json_at (columns, i);
    gboolean masked = hw_json_get_boolean (column, "masked");

    /* An identity cannot be NULL, so a masked one is numbered anew. */
    if (hw_json_get_boolean (column, "generated")
        || (masked && hw_json_get_boolean (column, "identity")))
      continue;
    hw_query_append (query, masked ? "%SNULL" : "%S%I", filled->len > 0 ? ", " : "",
                     hw_json_get_string (column, "name"));
    g_ptr_array_add (filled, (char *) hw_json_get_string (column, "name"));
  }
  if (filled->len == 0)
    return TRUE;
  if (hw_json_get_string (table, "through") != NULL)
    hw_query_append (query, " FROM %S WHERE tableoid = %V", hw_json_get_string (table, "through"),
                     hw_json_get_string (table, "id"));
  else
    hw_query_append (query, " FROM ONLY %S", name);
  copy = hw_copy_begin (target, name, (const char *const *) filled->pdata, "FORMAT csv", error);
  if (copy == NULL)
    return FALSE;
  return stream_rows (source->connection, query, copy, error);
}

static gboolean
allow_nulls (HwConnection *target, const HwJson *table, GError **error)
{
  const HwJson *columns = hw_json_get (table, "columns");

  for (guint i = 0; i < hw_json_length (columns); i++) {
    const HwJson *column = hw_json_at (columns, i);

    if (hw_json_get_boolean (column, "masked") && !hw_json_get_boolean (column, "identity")
        && !hw_connection_execute (target, error, "ALTER TABLE %S ALTER %I DROP NOT NULL",
                                   hw_json_get_string (table, "sql"),
                                   hw_json_get_string (column, "name")))
      return FALSE;
  }
  return TRUE;
}

static gboolean
copy_table (const Source *source, HwConnection *target, const HwJson *table, GError **error)
{
  if (!allow_nulls (target, table, error))
    return FALSE;
  if (!hw_json_get_boolean (table, "copied"))
    return TRUE;
  return copy_rows (source, target, table, error);
}

gboolean
copy_masked_tables (const Source *source, const Sandbox *sandbox, GCancellable *cancellable,
                    GError **error)
{
  const HwJson *tables = hw_json_get (source->plan, "tables");
  g_autoptr (HwConnection) target = sandbox_connect (sandbox, cancellable, error);

  if (target == NULL)
    return FALSE;
  hw_connection_set_timeouts (target, MAX_TIMEOUT_SECONDS * 1000, 0);
  if (!hw_connection_begin (target, HW_ACCESS_WRITE, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (tables); i++) {
    const HwJson *table = hw_json_at (tables, i);

    if (copy_table (source, target, table, error))
      continue;
    if (hw_error_has_sqlstate (*error, "23")) {
      g_prefix_error (
          error, "%s cannot do without its masked columns: ", hw_json_get_string (table, "sql"));
      hw_error_set_hint (error, "Leave it out with excludeTables, or use schemaOnly.");
    }
    return FALSE;
  }
  return hw_connection_commit (target, error);
}
