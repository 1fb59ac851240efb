/* COPY stops at the first bad row. So the file is loaded once more, in batches under savepoints,
 * and a batch that fails is halved until its bad rows stand alone. Then all is rolled back. */
#include "diagnose.h"
#include "convert.h"
#include "sink.h"
#include "table.h"

#define MAX_BAD_ROWS 20
#define BATCH_ROWS 8192
#define BATCH_BYTES ((gsize) 2 * 1024 * 1024)
#define MAX_REASON_CHARACTERS 300

typedef struct {
  Plan *plan;
  HwConnection *connection;
  HwJson *bad_rows;

  GString *batch;
  guint count;
  gsize offsets[BATCH_ROWS + 1];
  guint64 lines[BATCH_ROWS];
} Diagnosis;

/* In words of our own, since PostgreSQL's quote the value. The first that matches is used. */
static const struct {
  const char *sqlstate, *reason;
} reasons[] = {
  { "22001", "the value is too long for %s" },
  { "22003", "the value is out of range for %s" },
  { "22", "the value is not a valid %s" },
  { "22", "a value does not suit its column's type" },
  { "23502", "the column needs a value" },
  { "23503", "the row refers to one that does not exist (%s)" },
  { "23505", "the value must be unique, and the table or an earlier row has it (%s)" },
  { "23P01", "the row conflicts with another (%s)" },
  { "23514", "the row breaks the rule %s" },
};

gboolean
diagnose_applies (const GError *failure)
{
  return hw_error_is (failure, CODE_BAD_ROWS) || hw_error_has_sqlstate (failure, "22")
         || hw_error_has_sqlstate (failure, "23") || hw_error_has_sqlstate (failure, "P0")
         || hw_error_has_sqlstate (failure, "54000");
}

static gboolean
has_enough (const Diagnosis *diagnosis)
{
  return hw_json_length (diagnosis->bad_rows) == MAX_BAD_ROWS;
}

static void
add_bad_row (Diagnosis *diagnosis, guint64 line, const char *column, const char *reason)
{
  HwJson *row = hw_json_append (diagnosis->bad_rows, hw_json_new_object ());

  hw_json_set_integer (row, "row_number", (gint64) line);
  hw_json_set_integer (row, "line", (gint64) line);
  hw_json_set_string (row, "column", column);
  hw_json_set_string (row, "message", reason);
}

static char *
dup_reason (const GError *refusal, const char *subject)
{
  for (gsize i = 0; i < G_N_ELEMENTS (reasons); i++)
    if (hw_error_has_sqlstate (refusal, reasons[i].sqlstate)
        && (subject != NULL || strchr (reasons[i].reason, '%') == NULL))
      return g_strdup_printf (reasons[i].reason, subject);
  return g_utf8_substring (refusal->message, 0,
                           MIN (g_utf8_strlen (refusal->message, -1), MAX_REASON_CHARACTERS));
}

static void
add_refused_row (Diagnosis *diagnosis, guint64 line, const GError *refusal)
{
  const Plan *plan = diagnosis->plan;
  const char *name = hw_json_get_string (hw_error_get_details (refusal), "column");
  const char *constraint = hw_json_get_string (hw_error_get_details (refusal), "constraint");
  const Column *column = name != NULL ? plan_find_name (plan, name) : NULL;
  const char *type = column != NULL ? column->type_sql : NULL;
  g_autofree char *reason = dup_reason (refusal, constraint ?: type);
  g_autoptr (HwResult) constrained = NULL;

  if (name == NULL && constraint != NULL)
    constrained = hw_connection_query (diagnosis->connection,
                                       hw_plugin_get_sql (plan->plugin, "name-constrained.sql"),
                                       HW_PARAMETERS (plan->table_sql, constraint), NULL);
  if (constrained != NULL)
    name = hw_result_get_text (constrained, 0, "columns");
  add_bad_row (diagnosis, line, name, reason);
}

static gboolean
copy_rows (const Diagnosis *diagnosis, guint first, guint end, GError **error)
{
  g_autoptr (Sink) sink = sink_open (diagnosis->plan, diagnosis->connection, FALSE, error);

  if (sink == NULL)
    return FALSE;
  if (!sink_write (sink, diagnosis->batch->str + diagnosis->offsets[first],
                   diagnosis->offsets[end] - diagnosis->offsets[first], error))
    return FALSE;
  return sink_finish (sink, error) >= 0;
}

/* Keeps the good rows, which later ones may collide with. Returns whether to go on. */
static gboolean
try_rows (Diagnosis *diagnosis, guint first, guint end)
{
  HwConnection *connection = diagnosis->connection;
  g_autoptr (GError) refusal = NULL;
  guint middle = first + (end - first) / 2;

  if (!hw_connection_execute (connection, NULL, "SAVEPOINT batch"))
    return FALSE;
  if (!copy_rows (diagnosis, first, end, &refusal)
      && !(diagnose_applies (refusal)
           && hw_connection_execute (connection, NULL, "ROLLBACK TO batch")))
    return FALSE;
  if (!hw_connection_execute (connection, NULL, "RELEASE batch"))
    return FALSE;
  if (refusal != NULL && middle > first)
    return try_rows (diagnosis, first, middle) && try_rows (diagnosis, middle, end);
  if (refusal != NULL)
    add_refused_row (diagnosis, diagnosis->lines[first], refusal);
  return !has_enough (diagnosis);
}

static gboolean
flush (Diagnosis *diagnosis, StorageMeter *meter)
{
  gboolean more = diagnosis->count == 0
                  || (try_rows (diagnosis, 0, diagnosis->count)
                      && storage_meter_add (meter, diagnosis->batch->len, NULL));

  diagnosis->count = 0;
  g_string_truncate (diagnosis->batch, 0);
  return more;
}

/* A row may refer to one further down the file, and so to one in a later batch. */
static gboolean
defer_own_references (const Plan *plan, HwConnection *connection)
{
  g_autoptr (HwResult) own =
      hw_connection_query (connection, hw_plugin_get_sql (plan->plugin, "list-own-references.sql"),
                           HW_PARAMETERS (plan->table_sql), NULL);
  gboolean deferred = own != NULL;

  for (guint i = 0; deferred && i < hw_result_count_rows (own); i++)
    deferred =
        hw_connection_execute (connection, NULL, "ALTER TABLE %S ALTER CONSTRAINT %I DEFERRABLE",
                               plan->table_sql, hw_result_get_text (own, i, "name"))
        && hw_connection_execute (connection, NULL, "SET CONSTRAINTS %I.%I DEFERRED",
                                  plan->options->schema, hw_result_get_text (own, i, "name"));
  return deferred;
}

static gboolean
prepare (const Plan *plan, HwConnection *connection)
{
  g_autoptr (GError) ignored = NULL;

  if (!table_prepare (plan, connection, &ignored))
    return FALSE;
  if (plan->table == NULL)
    return hw_json_length (plan->options->key) == 0 || table_add_key (plan, connection, NULL);
  return hw_connection_execute (connection, NULL, "SET CONSTRAINTS ALL IMMEDIATE")
         && defer_own_references (plan, connection);
}

/* If the database will not help, the rows that the file itself gives away are still found. */
static void
search (Diagnosis *diagnosis, StorageMeter *meter)
{
  g_auto (Converter) converter = { 0 };
  gboolean probing = prepare (diagnosis->plan, diagnosis->connection);

  if (!converter_open (&converter, diagnosis->plan, NULL))
    return;
  while (!has_enough (diagnosis) && converter_next (&converter, diagnosis->batch, NULL)) {
    const Rejection *rejection = &converter.rejection;

    if (!probing) {
      g_string_truncate (diagnosis->batch, 0);
    } else if (rejection->reason == NULL) {
      diagnosis->lines[diagnosis->count++] = converter.line;
      diagnosis->offsets[diagnosis->count] = diagnosis->batch->len;
    }
    if (probing
        && (rejection->reason != NULL || diagnosis->count == BATCH_ROWS
            || diagnosis->batch->len > BATCH_BYTES))
      probing = flush (diagnosis, meter);
    if (rejection->reason != NULL && !has_enough (diagnosis))
      add_bad_row (diagnosis, converter.line, rejection->column, rejection->reason);
  }
  if (probing && !has_enough (diagnosis))
    flush (diagnosis, meter);
}

static void
report (const Diagnosis *diagnosis, GError **failure)
{
  const HwJson *first = hw_json_at (diagnosis->bad_rows, 0);
  const char *column = hw_json_get_string (first, "column");
  guint count = hw_json_length (diagnosis->bad_rows);
  g_autofree char *place = column != NULL ? g_strdup_printf (", column \"%s\"", column) : NULL;

  g_clear_error (failure);
  hw_fail (failure, CODE_BAD_ROWS, converter_get_hint (hw_json_get_string (first, "message")),
           "nothing was imported, since %s%u %s bad; line %s%s: %s",
           has_enough (diagnosis) ? "at least " : "", count, count == 1 ? "row is" : "rows are",
           hw_json_as_digits (hw_json_get (first, "line")), place ?: "",
           hw_json_get_string (first, "message"));
  hw_error_set_detail (failure, "row_errors", hw_json_copy (diagnosis->bad_rows));
}

void
diagnose (Plan *plan, HwConnection *connection, StorageMeter *meter, GError **failure)
{
  g_autoptr (HwJson) bad_rows = hw_json_new_array ();
  g_autoptr (GString) batch = g_string_new (NULL);
  g_autofree Diagnosis *diagnosis = g_new0 (Diagnosis, 1);

  diagnosis->plan = plan;
  diagnosis->connection = connection;
  diagnosis->bad_rows = bad_rows;
  diagnosis->batch = batch;
  search (diagnosis, meter);
  hw_connection_rollback (connection);
  if (hw_json_length (bad_rows) > 0)
    report (diagnosis, failure);
  else
    hw_error_set_code (failure, CODE_BAD_ROWS);
}
