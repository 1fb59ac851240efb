/* Reads `rows`, `set` and `returning`. */
#include "reader.h"

static gboolean
refuse_column (const char *code, const char *field, const char *name, const char *hint,
               const char *problem, GError **error)
{
  hw_fail_field (error, code, field, hint, "column \"%s\" %s", name, problem);
  hw_error_set_detail (error, "column", hw_json_new_string (name));
  return FALSE;
}

static Value *
add_value (const Reader *reader, const char *name, const char *field, GError **error)
{
  Effect *effect = reader->step->effect;
  const HwColumn *column = hw_table_require_column (effect->relation->table, name, field, error);
  gboolean inserts = reader->action == HW_WRITE_INSERT;

  if (column == NULL)
    return NULL;
  if (hw_column_is (column, HW_COLUMN_GENERATED)) {
    refuse_column ("ROW_COLUMN_NOT_WRITABLE", field, name, "Leave it out; PostgreSQL fills it in.",
                   "is generated, and cannot be written", error);
    return NULL;
  }
  if (!hw_column_is (column, inserts ? HW_COLUMN_INSERTABLE : HW_COLUMN_UPDATABLE)) {
    refuse_column (CODE_DENIED, field, name,
                   inserts ? "Ask the database's owner for INSERT on it."
                           : "Ask the database's owner for UPDATE on it.",
                   "may not be written by the project's role", error);
    return NULL;
  }
  return effect_add_value (reader->session, effect, relation_find_column (effect->relation, name),
                           inserts ? VALUE_CELLS : VALUE_CONSTANT);
}

/* Reads `set`, or else row @index of `rows`. */
static gboolean
read_row (const Reader *reader, const HwJson *row, guint index, const char *field, GError **error)
{
  gboolean may_round = hw_json_get_boolean (reader->arguments, "allow_rounding");

  for (guint i = 0; i < hw_json_length (row); i++) {
    const char *name = hw_json_key_at (row, i);
    Value *value = (Value *) effect_find_value (reader->step->effect, name);
    char *text;

    if (value == NULL)
      value = add_value (reader, name, field, error);
    if (value == NULL)
      return FALSE;
    if (!hw_column_encode_value (value->column->described, hw_json_at (row, i), may_round, field,
                                 &text, error))
      return FALSE;
    session_own (reader->session, text, g_free);
    if (value->kind == VALUE_CONSTANT) {
      value->text = text;
      continue;
    }
    while (value->cells->len < reader->step->n_rows)
      g_ptr_array_add (value->cells, (gpointer) default_cell);
    value->cells->pdata[index] = text;
  }
  return TRUE;
}

static gboolean
read_returning (const Reader *reader, GError **error)
{
  const HwJson *names = hw_json_get (reader->arguments, "returning");
  const Relation *relation = reader->step->effect->relation;

  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    const Column *column = relation_find_column (relation, name);

    if (hw_table_require_column (relation->table, name, "returning", error) == NULL)
      return FALSE;
    if (!column->readable)
      return refuse_column (CODE_DENIED, "returning", name, "Take it out of returning.",
                            "may not be read by the project's role", error);
    if (!g_ptr_array_find (reader->step->returning, column, NULL))
      g_ptr_array_add (reader->step->returning, (gpointer) column);
  }
  return TRUE;
}

gboolean
reader_read_values (const Reader *reader, GError **error)
{
  const HwJson *rows = hw_json_get (reader->arguments, "rows");

  if (reader->action == HW_WRITE_UPDATE)
    return read_row (reader, hw_json_get (reader->arguments, "set"), 0, "set.*", error);
  reader->step->n_rows = hw_json_length (rows);
  for (guint i = 0; i < reader->step->n_rows; i++) {
    const char *field = session_format (reader->session, "rows.%u.*", i);

    if (!read_row (reader, hw_json_at (rows, i), i, field, error)) {
      g_prefix_error (error, "row %u: ", i + 1);
      return FALSE;
    }
  }
  return read_returning (reader, error);
}
