/* apply_migration and list_migrations. */
#include "ddl.h"
#include "report.h"
#include "run.h"

#define CURSOR_SCOPE "migrations"

static DdlTarget *
open_target (HwCall *call, GError **error)
{
  return ddl_target_open (hw_call_get_plugin (call), hw_call_get_project (call), NULL,
                          hw_call_get_cancellable (call), error);
}

static DdlMigration *
read_migration (HwCall *call, GError **error)
{
  g_autofree char *name = g_strstrip (g_strdup (hw_call_get_string (call, "name")));
  g_autofree char *text = ddl_text_normalize (hw_call_get_string (call, "sql"));
  g_autoptr (DdlMigration) migration = NULL;

  if (*name == '\0' || ddl_matches (name, "\\p{C}")) {
    hw_fail_field (error, HW_CODE_VALIDATION, "name", "Use a name such as 0007_add_phone.",
                   "the name is blank, or has a control character");
    return NULL;
  }
  migration = ddl_migration_new (name, text, error);
  if (migration == NULL || migration->statements->len > 0)
    return g_steal_pointer (&migration);
  hw_fail_field (error, HW_CODE_VALIDATION, "sql", "Give at least one SQL statement.",
                 "the migration has no statement to run");
  return NULL;
}

/* An agent that is unsure of an outcome may try again under a new name. */
static void
note_repeats (DdlForecast *forecast, const GPtrArray *ledger, const DdlMigration *migration,
              const DdlEntry *entry)
{
  for (guint i = 0; i < ledger->len; i++) {
    const DdlEntry *other = ledger->pdata[i];

    if (other != entry && strcmp (other->checksum, migration->checksum) == 0)
      ddl_forecast_note (forecast, "The same SQL has %s as \"%s\", and would run again.",
                         other->applied ? "run" : "begun", other->name);
  }
}

static gboolean
propose (HwCall *call, const DdlTarget *target, const DdlMigration *migration,
         const GPtrArray *ledger, const DdlEntry *entry, GError **error)
{
  g_autoptr (DdlGuard) guard = ddl_guard_new (call, target, error);
  g_autoptr (DdlForecast) forecast = NULL;
  g_autoptr (HwJson) preview = NULL;
  g_autofree char *count = NULL, *summary = NULL, *pin = NULL;

  if (guard == NULL)
    return FALSE;
  forecast = ddl_forecast_new (target, guard);
  forecast->may_filter = hw_call_require_scope (call, "mcp:rows:read", NULL);
  note_repeats (forecast, ledger, migration, entry);
  if (!ddl_report_add_ledger (forecast, error))
    return FALSE;
  if (!ddl_report_add_migration (forecast, migration, entry, error))
    return FALSE;
  preview = ddl_report_make_preview (forecast, error);
  if (preview == NULL)
    return FALSE;
  count = hw_format_count (forecast->n_statements, "statement", "statements");
  summary = ddl_report_summarize (preview, FALSE);
  hw_call_summarize (call, "Apply the migration \"%s\" (%s). %s", migration->name, count, summary);
  hw_json_merge (hw_call_get_result (call), preview);
  pin = ddl_report_dup_pin (forecast);
  if (*pin != '\0')
    hw_call_pin (call, "%s", pin);
  if (*pin != '\0' || guard->masks != NULL || hw_json_length (forecast->unknown) > 0)
    hw_call_pin (call, "rests on the schema");
  return TRUE;
}

gboolean
ddl_check_migration (HwCall *call, GError **error)
{
  g_autoptr (DdlMigration) migration = read_migration (call, error);
  g_autoptr (DdlTarget) target = migration != NULL ? open_target (call, error) : NULL;
  g_autoptr (GPtrArray) ledger = target != NULL ? ddl_ledger_read (target, error) : NULL;
  const DdlEntry *entry;

  if (ledger == NULL)
    return FALSE;
  entry = ddl_ledger_find (ledger, migration->name);
  if (!ddl_ledger_check (entry, migration, error))
    return FALSE;
  if (entry == NULL || !entry->applied)
    return propose (call, target, migration, ledger, entry, error);
  hw_json_set_string (hw_call_get_result (call), "name", migration->name);
  hw_json_set_string (hw_call_get_result (call), "status", "already_applied");
  hw_call_answer_as_before (call);
  return TRUE;
}

gboolean
ddl_apply_migration (HwCall *call, GError **error)
{
  g_autoptr (DdlMigration) migration = read_migration (call, error);
  g_autoptr (DdlTarget) target = migration != NULL ? open_target (call, error) : NULL;
  g_autoptr (HwJson) caller = hw_call_describe_caller (call), outcome = NULL;
  const DdlRequest request = {
    .caller_id = hw_json_get_string (caller, "id"),
    .caller_name = hw_json_get_string (caller, "name") ?: hw_json_get_string (caller, "id"),
    .minds_others = hw_call_was_pinned (call, "rests on the schema"),
  };

  if (target == NULL)
    return FALSE;
  outcome = ddl_run (target, migration, &request, error);
  if (outcome == NULL)
    return FALSE;
  hw_json_merge (hw_call_get_result (call), outcome);
  return TRUE;
}

/* Entries are added at the end, so a count from the start stays true between pages. */
static gboolean
read_cursor (HwCall *call, guint *count, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");
  g_autoptr (HwJson) position = NULL;

  if (cursor == NULL)
    return TRUE;
  position = hw_cursor_decode (CURSOR_SCOPE, cursor, error);
  if (position == NULL)
    return FALSE;
  *count = (guint) CLAMP (hw_json_as_integer (position, 0), 0, *count);
  return TRUE;
}

gboolean
ddl_list_migrations (HwCall *call, GError **error)
{
  g_autoptr (DdlTarget) target = open_target (call, error);
  g_autoptr (GPtrArray) ledger = target != NULL ? ddl_ledger_read (target, error) : NULL;
  g_autoptr (HwPage) page =
      hw_page_new ((guint) hw_call_get_integer (call, "limit"), hw_call_get_page_bytes (call));
  g_autoptr (HwJson) position = NULL;
  g_autofree char *cursor = NULL;
  guint count;

  if (ledger == NULL)
    return FALSE;
  count = ledger->len;
  if (!read_cursor (call, &count, error))
    return FALSE;
  while (count > 0 && hw_page_add (page, ddl_entry_describe (ledger->pdata[count - 1])))
    count--;
  position = hw_json_new_integer (count);
  cursor = hw_cursor_encode (CURSOR_SCOPE, position);
  hw_page_finish (page, hw_call_get_result (call), "migrations", cursor);
  return TRUE;
}
