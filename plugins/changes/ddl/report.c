/* The preview. */
#include "report.h"
#include "session.h"

#define MEASURING_TIME (2 * G_TIME_SPAN_SECOND)
#define STATEMENT_MILLISECONDS 500
#define LOCK_MILLISECONDS 50

typedef struct {
  DdlForecast *forecast;
  gint64 deadline;
} Survey;

gboolean
ddl_report_add_ledger (DdlForecast *forecast, GError **error)
{
  g_autofree char *view = NULL;

  if (!ddl_target_check_writable (forecast->target, error))
    return FALSE;
  if (!ddl_ledger_locate (forecast->target, &view, error))
    return FALSE;
  if (view != NULL)
    ddl_forecast_note (forecast,
                       "It makes the view %s, which records the migrations that have run.", view);
  return TRUE;
}

gboolean
ddl_report_add_migration (DdlForecast *forecast, const DdlMigration *migration,
                          const DdlEntry *entry, GError **error)
{
  if (!ddl_forecast_add (forecast, migration, entry != NULL ? entry->done : 0, error))
    return FALSE;
  if (entry != NULL)
    ddl_forecast_note (forecast,
                       "An earlier run of \"%s\" stopped, so this goes on from its statement %u.",
                       entry->name, entry->done + 1);
  return ddl_session_check_pooler (forecast->target, migration, error);
}

void
ddl_report_add_lock (HwJson *locks, const char *table, DdlLockMode mode)
{
  static const char *const modes[][2] = {
    [DDL_LOCK_ROW_EXCLUSIVE] = { "ROW EXCLUSIVE", "writes to the rows that it changes" },
    [DDL_LOCK_SHARE_UPDATE_EXCLUSIVE] = { "SHARE UPDATE EXCLUSIVE",
                                          "only vacuum and other changes of the schema" },
    [DDL_LOCK_SHARE] = { "SHARE", "writes" },
    [DDL_LOCK_SHARE_ROW_EXCLUSIVE] = { "SHARE ROW EXCLUSIVE", "writes" },
    [DDL_LOCK_EXCLUSIVE] = { "EXCLUSIVE", "writes" },
    [DDL_LOCK_ACCESS_EXCLUSIVE] = { "ACCESS EXCLUSIVE", "reads and writes" },
  };
  HwJson *lock;

  if (hw_json_length (locks) >= DDL_MAX_ITEMS)
    return;
  lock = hw_json_append (locks, hw_json_new_object ());
  hw_json_set_string (lock, "table", table);
  hw_json_set_string (lock, "mode", modes[mode][0]);
  hw_json_set_string (lock, "blocks", modes[mode][1]);
}

/* Returns -1 if the figure cannot be had in time or without waiting, or if the login may not read
 * it. An estimate then serves, so the reason does not matter. */
static gint64
try_figure (const Survey *survey, const char *sql)
{
  HwConnection *connection = survey->forecast->target->connection;
  g_autoptr (HwQuery) query = hw_query_new ("%S", sql);
  g_autoptr (HwResult) row = NULL;

  if (g_get_monotonic_time () > survey->deadline)
    return -1;
  hw_connection_set_timeouts (connection, STATEMENT_MILLISECONDS, LOCK_MILLISECONDS);
  row = hw_connection_run (connection, query, NULL);
  ddl_target_reset_timeouts (survey->forecast->target);
  if (row == NULL || hw_result_count_rows (row) != 1)
    return -1;
  return g_ascii_strtoll (hw_result_get_text_at (row, 0, 0) ?: "-1", NULL, 10);
}

static HwResult *
estimate (const Survey *survey, const DdlRelation *table)
{
  return ddl_model_query (survey->forecast->model, "ddl-estimate-table.sql",
                          HW_PARAMETERS (HW_DIGITS (table->oid)));
}

static void
describe_size (const Survey *survey, const DdlRelation *table, HwJson *item)
{
  g_autofree char *sql =
      g_strdup_printf ("SELECT pg_total_relation_size (%" G_GINT64_FORMAT "::oid)", table->oid);
  gint64 bytes = try_figure (survey, sql);
  g_autoptr (HwResult) guess = bytes < 0 ? estimate (survey, table) : NULL;

  hw_json_set_string (item, "table", table->label);
  hw_json_set_integer (item, "bytes",
                       guess != NULL ? hw_result_get_integer (guess, 0, "bytes") : MAX (bytes, 0));
}

static void
set_count (HwJson *item, gint64 count, const char *quality)
{
  hw_json_set_integer (item, "row_count", count);
  hw_json_set_string (item, "count_is", quality);
}

static void
count_loss (const Survey *survey, const DdlLoss *loss, HwJson *item)
{
  g_autoptr (HwResult) guess = estimate (survey, loss->table);
  gboolean by_column =
      loss->column != NULL && !ddl_guard_masks (survey->forecast->guard, loss->table, loss->column);
  gboolean partial = loss->kind == DDL_LOSS_SOME_ROWS || loss->kind == DDL_LOSS_OVERWRITTEN
                     || (loss->column != NULL && !by_column);
  g_autofree char *column = by_column ? hw_quote_identifier (loss->column) : g_strdup ("*");
  g_autofree char *sql = g_strdup_printf ("SELECT count (%s) FROM %s", column, loss->table->label);
  gint64 count = -1;

  if (guess == NULL || loss->table->kind == 'c')
    return;
  /* Row security hides rows from a count, but not from DROP. */
  if (!hw_result_get_boolean (guess, 0, "hides_rows")) {
    count = loss->count_sql != NULL ? try_figure (survey, loss->count_sql) : -1;
    partial &= count < 0;
    if (count < 0)
      count = try_figure (survey, sql);
  }
  if (count >= 0)
    set_count (item, count, partial ? "at most" : "exact");
  else if (hw_result_get_integer (guess, 0, "rows") > 0)
    set_count (item, hw_result_get_integer (guess, 0, "rows"),
               partial || by_column ? "at most about" : "about");
}

static void
describe_loss (const Survey *survey, const DdlLoss *loss, HwJson *item)
{
  static const char *const kinds[] = {
    [DDL_LOSS_TABLE] = "table",
    [DDL_LOSS_COLUMN] = "column",
    [DDL_LOSS_ALL_ROWS] = "all_rows",
    [DDL_LOSS_SOME_ROWS] = "rows",
    [DDL_LOSS_OVERWRITTEN] = "overwritten",
    [DDL_LOSS_CONVERTED] = "converted",
  };

  hw_json_set_string (item, "kind", kinds[loss->kind]);
  hw_json_set_string (item, "table", loss->table->label);
  hw_json_set_string (item, "column", loss->column);
  hw_json_set_string (item, "conversion", loss->conversion);
  count_loss (survey, loss, item);
}

static void
note_omission (HwJson *preview, const char *key, guint total)
{
  if (total > DDL_MAX_ITEMS)
    hw_json_set_integer (hw_json_ensure_object (preview, "omitted"), key, total - DDL_MAX_ITEMS);
}

static void
add_locks (const DdlForecast *forecast, HwJson *preview)
{
  HwJson *locks = hw_json_set_array (preview, "locks");

  for (int mode = DDL_LOCK_ACCESS_EXCLUSIVE; mode >= DDL_LOCK_ROW_EXCLUSIVE; mode--)
    for (guint i = 0; i < hw_json_length (forecast->locks); i++)
      if (hw_json_as_integer (hw_json_at (forecast->locks, i), 0) == mode)
        ddl_report_add_lock (locks, hw_json_key_at (forecast->locks, i), (DdlLockMode) mode);
  note_omission (preview, "locks", hw_json_length (forecast->locks));
}

static void
add_tables (const Survey *survey, const GPtrArray *tables, const char *key, HwJson *preview)
{
  HwJson *items = hw_json_set_array (preview, key);

  for (guint i = 0; i < MIN (tables->len, DDL_MAX_ITEMS); i++)
    describe_size (survey, tables->pdata[i], hw_json_append (items, hw_json_new_object ()));
  note_omission (preview, key, tables->len);
}

static void
add_strings (const HwJson *strings, const char *key, HwJson *preview)
{
  for (guint i = 0; i < MIN (hw_json_length (strings), DDL_MAX_ITEMS); i++)
    hw_json_append_string (hw_json_ensure_array (preview, key), hw_json_string_at (strings, i));
  note_omission (preview, key, hw_json_length (strings));
}

HwJson *
ddl_report_make_preview (DdlForecast *forecast, GError **error)
{
  const Survey survey = { forecast, g_get_monotonic_time () + MEASURING_TIME };
  g_autoptr (HwJson) preview = hw_json_new_object ();
  HwJson *dropped;

  hw_json_set_integer (preview, "statements", forecast->n_statements);
  hw_json_set_boolean (preview, "atomic", forecast->atomic);
  hw_json_set_integer (preview, "lock_timeout_ms", forecast->target->settings.lock_milliseconds);
  add_locks (forecast, preview);
  for (guint i = 0; i < forecast->rewrites->len; i++)
    g_ptr_array_remove (forecast->scans, forecast->rewrites->pdata[i]);
  add_tables (&survey, forecast->rewrites, "rewrites", preview);
  add_tables (&survey, forecast->scans, "scans", preview);
  dropped = hw_json_set_array (preview, "dropped");
  for (guint i = 0; i < MIN (forecast->losses->len, DDL_MAX_ITEMS); i++)
    describe_loss (&survey, &g_array_index (forecast->losses, DdlLoss, i),
                   hw_json_append (dropped, hw_json_new_object ()));
  note_omission (preview, "dropped", forecast->losses->len);
  add_strings (forecast->objects, "dropped_objects", preview);
  add_strings (forecast->unknown, "unknown", preview);
  add_strings (forecast->notes, "notes", preview);
  return ddl_model_check (forecast->model, error) ? g_steal_pointer (&preview) : NULL;
}

char *
ddl_report_dup_pin (const DdlForecast *forecast)
{
  g_autofree char *objects = hw_json_join (forecast->objects, "\n");
  g_autoptr (GString) facts = g_string_new (objects);

  for (guint i = 0; i < forecast->losses->len; i++) {
    const DdlLoss *loss = &g_array_index (forecast->losses, DdlLoss, i);

    g_string_append_printf (facts, "\n%d %" G_GINT64_FORMAT " %s %s", (int) loss->kind,
                            loss->table->oid, loss->column ?: "", loss->conversion ?: "");
  }
  return facts->len > 0 ? hw_hash_text (facts->str) : g_strdup ("");
}
