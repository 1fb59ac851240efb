/* Has PostgreSQL read a step's values, since a preview's casts would cut a long one short. */
#include "../base/image.h"
#include "step.h"

/* Each text goes through the type's input function, with the column's modifier. */
static gboolean
read_texts (Session *session, const Column *column, const GPtrArray *texts, GError **error)
{
  const char *reading = hw_column_is (column->described, HW_COLUMN_JSON)
                            ? "SELECT pg_catalog.count (cell::%S)"
                            : "SELECT pg_catalog.count ((SELECT 1 FROM pg_catalog.json_to_record ("
                              "pg_catalog.json_build_object ('cell', cell)) AS probe (cell %S)))";
  g_autoptr (HwQuery) query = hw_query_new (reading, column->type_sql);

  hw_query_append (query, " FROM pg_catalog.unnest (%V::pg_catalog.text[]) AS cell",
                   image_join_array (session, texts));
  return session_run (session, query, error) != NULL;
}

/* PostgreSQL does not say which value it refused, so each is put to it alone. */
static gboolean
find_culprit (Session *session, const Value *value, GError **error)
{
  const HwColumn *column = value->column->described;

  hw_connection_rollback (session->connection);
  if (value->kind == VALUE_CONSTANT)
    return !hw_column_check_value (column, session->connection, value->text, "set.*", error);
  for (guint i = 0; i < value->cells->len; i++) {
    const char *text = value->cells->pdata[i];
    const char *field = session_format (session, "rows.%u.*", i);

    if (text != default_cell
        && !hw_column_check_value (column, session->connection, text, field, error)) {
      g_prefix_error (error, "row %u: ", i + 1);
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
check_value (Session *session, const Value *value, GError **error)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  g_autoptr (GError) refusal = NULL;

  if (!value->column->nameable)
    return hw_fail (error, "ROW_WRITE_PERMISSION_DENIED",
                    "Ask the database's owner for USAGE on the schema of that type.",
                    "the project's role may not name the type of column \"%s\"",
                    value->column->name);
  if (value->kind == VALUE_CONSTANT)
    g_ptr_array_add (texts, (gpointer) value->text);
  for (guint i = 0; value->kind == VALUE_CELLS && i < value->cells->len; i++)
    if (value->cells->pdata[i] != default_cell)
      g_ptr_array_add (texts, value->cells->pdata[i]);
  if (read_texts (session, value->column, texts, &refusal))
    return TRUE;
  if (!hw_error_is (refusal, HW_CODE_DATABASE) || !find_culprit (session, value, error))
    g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
}

gboolean
step_check_values (Session *session, const Step *step, GError **error)
{
  for (guint i = 0; i < step->n_given; i++)
    if (!check_value (session, step->effect->values->pdata[i], error))
      return FALSE;
  return TRUE;
}
