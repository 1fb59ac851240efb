/* What an import would do, without doing it. */
#include "imports.h"
#include "load/convert.h"

#define MAX_CELL_CHARACTERS 200
#define MAX_SAMPLE_BYTES ((gsize) 100 * 1024)

void
describe_plan (const Plan *plan, HwJson *result)
{
  const Input *input = plan->survey.input;

  hw_json_set (result, "file", hw_json_copy (input->findings));
  hw_json_set (result, "columns", plan_describe_columns (plan));
  if (plan->key->len > 0) {
    HwJson *key = hw_json_set_array (result, "primary_key");

    for (guint i = 0; i < plan->key->len; i++)
      hw_json_append_string (key, plan->key->pdata[i]);
  }
  hw_json_set (result, "notes", hw_json_copy (input->notes));
}

/* Returns roughly how many bytes that added. */
static gsize
add_row (const Plan *plan, const Record *record, HwJson *rows)
{
  HwJson *row = hw_json_append (rows, hw_json_new_array ());
  gsize size = 0;

  for (guint i = 0; i < plan->columns->len; i++) {
    guint source = plan_get (plan, i)->source;
    const Cell *cell = source < record->count ? &record->cells[source] : &empty_cell;
    g_autofree char *text =
        g_utf8_substring (cell->text, 0, MIN (g_utf8_strlen (cell->text, -1), MAX_CELL_CHARACTERS));
    gboolean known = cell_get_fault (cell) == NULL && (cell->length > 0 || cell->kind != CELL_BARE);

    hw_json_append_string (row, known ? text : NULL);
    size += strlen (text) + sizeof "null";
  }
  return size;
}

static gboolean
add_sample (const Plan *plan, guint count, HwJson *sample, GError **error)
{
  g_autoptr (Rows) rows = rows_open (plan->survey.input, plan->expected, error);
  gsize size = 0;

  if (rows == NULL)
    return FALSE;
  while (hw_json_length (sample) < count && size < MAX_SAMPLE_BYTES) {
    const Record *record = rows_next (rows, error);

    if (record == NULL)
      break;
    if (record->fault == NULL)
      size += add_row (plan, record, sample);
  }
  return *error == NULL;
}

/* A note and no error, since the columns help to choose the options that settle it. */
static gboolean
note_bad_row (Plan *plan, GError **error)
{
  g_autoptr (GString) row = g_string_new (NULL);
  g_auto (Converter) converter = { 0 };
  const Rejection *rejection = &converter.rejection;
  g_autofree char *place = NULL;

  if (!converter_open (&converter, plan, error))
    return FALSE;
  while (rejection->reason == NULL)
    if (!converter_next (&converter, g_string_truncate (row, 0), error))
      return *error == NULL;
  if (rejection->column != NULL)
    place = g_strdup_printf (", column \"%s\"", rejection->column);
  input_note (plan->survey.input,
              "The import would be refused at line %" G_GUINT64_FORMAT "%s: %s.", converter.line,
              place ?: "", rejection->reason);
  return TRUE;
}

gboolean
preview_import (HwCall *call, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  g_autoptr (HwJson) arguments = locate_file (call, error);
  g_auto (Input) input = { 0 };
  g_autoptr (Plan) plan = NULL;
  HwConnection *connection;
  Options options;

  if (arguments == NULL)
    return FALSE;
  if (!options_read (&options, arguments, error))
    return FALSE;
  if (!input_open (&input, hw_json_get_string (arguments, "path"), &options,
                   hw_call_get_cancellable (call), error))
    return FALSE;
  connection = hw_call_get_connection (call, error);
  if (connection == NULL)
    return FALSE;
  plan = plan_make (hw_call_get_plugin (call), &input, connection, error);
  if (plan == NULL)
    return FALSE;
  if (!plan_settle_by_whole_file (plan, error))
    return FALSE;
  if (!note_bad_row (plan, error))
    return FALSE;
  hw_json_set_integer (result, "row_count", (gint64) plan->survey.row_count);
  describe_plan (plan, result);
  return add_sample (plan, (guint) hw_call_get_integer (call, "sample_row_count"),
                     hw_json_set_array (result, "sample_rows"), error);
}
