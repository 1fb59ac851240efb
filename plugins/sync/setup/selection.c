/* The source's tables, read anew for each call, and the choice among them. */
#include "setup.h"

#define FIRST_VERSION_WITH_COLUMN_LISTS 15

static HwJson *
present_table (const HwJson *table)
{
  const HwJson *columns = hw_json_get (table, "columns");
  g_autoptr (HwJson) included = list_column_names (table);
  HwJson *shown = hw_json_new_object (), *listed, *partial;

  hw_json_carry (shown, table, "schema_name table_name");
  hw_json_set_boolean (shown, "eligible", hw_json_get (table, "ineligible_code") == NULL);
  hw_json_carry (
      shown, table,
      "ineligible_code ineligible_reason fix estimated_rows estimated_total_bytes sync_key "
      "sync_key_candidates");
  listed = hw_json_set_array (shown, "columns");
  for (guint i = 0; i < hw_json_length (columns); i++)
    hw_json_carry (hw_json_append (listed, hw_json_new_object ()), hw_json_at (columns, i),
                   "name type");
  if (hw_json_length (included) < hw_json_length (columns)) {
    partial = hw_json_set_object (shown, "partial_sync");
    hw_json_set_string (partial, "code", "PARTIAL_TABLE_COLUMNS_OMITTED");
    hw_json_set (partial, "included_columns", g_steal_pointer (&included));
  }
  return shown;
}

static gboolean
read_position (HwCall *call, HwJson **position, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");

  if (cursor == NULL)
    return TRUE;
  *position = hw_cursor_decode (hw_call_get_string (call, "attempt_id"), cursor, error);
  if (*position == NULL)
    return FALSE;
  if (hw_json_get_string (*position, "schema_name") == NULL
      || hw_json_get_string (*position, "table_name") == NULL)
    return hw_cursor_refuse (error);
  return TRUE;
}

static HwConnection *
connect_to_source (HwCall *call, const HwJson *attempt, GError **error)
{
  return source_connect_sealed (hw_call_get_plugin (call), hw_json_get_string (attempt, "secret"),
                                hw_call_get_cancellable (call), error);
}

static const HwJson *
get_accepted_tables (const HwJson *attempt)
{
  return hw_json_get (hw_json_get (attempt, "accepted"), "row_security");
}

gboolean
list_synchronized_source_tables (HwCall *call, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  const char *id = hw_call_get_string (call, "attempt_id");
  gint64 limit = hw_call_get_integer (call, "limit");
  g_autoptr (HwJson) attempt = attempt_load_ready (call, id, error), after = NULL, tables = NULL,
                     last = hw_json_new_object ();
  g_autoptr (HwPage) page = hw_page_new ((guint) limit, hw_call_get_page_bytes (call));
  g_autoptr (HwConnection) source = NULL;
  g_autofree char *next = NULL;

  if (attempt == NULL)
    return FALSE;
  if (!read_position (call, &after, error))
    return FALSE;
  source = connect_to_source (call, attempt, error);
  if (source == NULL)
    return FALSE;
  tables = source_list (plugin, source, after, HW_DIGITS (limit + 1), get_accepted_tables (attempt),
                        error);
  if (tables == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (tables); i++) {
    if (!hw_page_add (page, present_table (hw_json_at (tables, i))))
      break;
    hw_json_carry (last, hw_json_at (tables, i), "schema_name table_name");
  }
  next = hw_cursor_encode (id, last);
  hw_page_finish (page, hw_call_get_result (call), "tables", next);
  return TRUE;
}

static gboolean
check_choice (const HwJson *attempt, const HwJson *mirror, const HwJson *choice,
              const HwJson *table, GError **error)
{
  if (table == NULL)
    return hw_fail (error, CODE_SELECTION_INVALID, SEE_TABLES, "the source has no table %s.%s",
                    NAME_OF (choice));
  if (find_table (mirror, choice) != NULL)
    return hw_fail (error, CODE_SELECTION_INVALID, "Name each table once.",
                    "%s.%s is selected twice", NAME_OF (choice));
  if (hw_json_get (choice, "included_columns") != NULL
      && hw_json_get_integer (hw_json_get (attempt, "source"), "version")
             < FIRST_VERSION_WITH_COLUMN_LISTS)
    return hw_fail (error, CODE_SELECTION_INVALID,
                    "Leave included_columns out, or upgrade the source.",
                    "only PostgreSQL %d and later can publish a choice of columns",
                    FIRST_VERSION_WITH_COLUMN_LISTS);
  return check_eligible (table, error);
}

static gboolean
check_size (HwCall *call, gint64 bytes, GError **error)
{
  g_autoptr (HwJson) offer = hw_host_describe_plans (hw_call_get_host (call));
  const HwJson *plan =
      find_item (hw_json_get (offer, "plans"), "id", hw_json_get (offer, "default_plan"));
  gint64 limit = hw_json_get_integer (hw_json_get (plan, "storage_mib"), "included");

  if (limit == 0 || bytes <= limit * MEBIBYTE)
    return TRUE;
  return hw_fail (error, "SYNC_SELECTION_OVER_TIER_LIMIT",
                  "Select fewer tables, or have an operator enlarge the default plan.",
                  "the tables take about %s MiB, and a new project may hold %s MiB",
                  HW_DIGITS (bytes / MEBIBYTE), HW_DIGITS (limit));
}

HwJson *
plan_mirror (HwCall *call, const HwJson *attempt, const HwJson *choices, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  g_autoptr (HwJson) mirror = hw_json_new_array (), tables = NULL;
  g_autoptr (HwConnection) source = NULL;
  gint64 bytes = 0;

  if (hw_json_length (choices) == 0) {
    hw_fail (error, "SYNC_SELECTION_EMPTY", "Give select_synchronized_tables at least one table.",
             "no table is selected");
    return NULL;
  }
  source = connect_to_source (call, attempt, error);
  if (source == NULL)
    return NULL;
  tables = source_describe (plugin, source, choices, NULL, get_accepted_tables (attempt), error);
  if (tables == NULL)
    return NULL;
  for (guint i = 0; i < hw_json_length (choices); i++) {
    const HwJson *choice = hw_json_at (choices, i), *table = find_table (tables, choice);
    HwJson *entry;

    if (!check_choice (attempt, mirror, choice, table, error))
      return NULL;
    entry = mirror_table (table, choice, error);
    if (entry == NULL)
      return NULL;
    hw_json_carry (entry, table, "estimated_rows row_security column_grants");
    hw_json_append (mirror, entry);
    /* How much a choice of columns takes is not known. */
    if (hw_json_get (choice, "included_columns") == NULL)
      bytes += hw_json_get_integer (table, "estimated_total_bytes");
  }
  return check_size (call, bytes, error) ? g_steal_pointer (&mirror) : NULL;
}

static void
summarize_flagged (HwCall *call, const HwJson *mirror, const char *flag, const char *sentence)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autofree char *listed = NULL;

  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (hw_json_get_boolean (hw_json_at (mirror, i), flag))
      add_name (names, hw_json_at (mirror, i), NULL);
  if (hw_json_length (names) == 0)
    return;
  listed = dup_enumeration (names);
  hw_call_summarize (call, "%s: %s.", sentence, listed);
}

void
summarize_selection (HwCall *call, const HwJson *attempt, const HwJson *mirror)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autofree char *source = dup_source_name (hw_json_get (attempt, "source"));
  g_autofree char *tables = NULL, *rows = NULL;
  gint64 estimate = 0;

  pin_json (call, hw_json_get (attempt, "source"));
  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i);
    g_autoptr (HwJson) facts = hw_json_new_object ();
    const HwJson *columns = hw_json_set (facts, "columns", list_column_names (entry));
    gboolean partial = hw_json_get (hw_json_get (entry, "choice"), "included_columns") != NULL;
    g_autofree char *listed = dup_enumeration (columns);
    g_autofree char *name = g_strdup_printf ("%s.%s%s%s", NAME_OF (entry),
                                             partial ? " with only " : "", partial ? listed : "");

    hw_json_append_string (names, name);
    estimate += hw_json_get_integer (entry, "estimated_rows");
    hw_json_carry (facts, entry, "schema_name table_name oid row_security");
    pin_json (call, facts);
  }
  tables = dup_counted (names, "table", "tables");
  rows = hw_format_count (estimate, "row", "rows");
  hw_call_summarize (call, "The selection is %s of %s, with about %s by its statistics.", tables,
                     source, rows);
  summarize_flagged (call, mirror, "row_security",
                     "The copy will show the rows that row-level security hides in");
  summarize_flagged (call, mirror, "column_grants",
                     "The copy will lack the privileges on single columns of");
}

gboolean
check_selection (HwCall *call, GError **error)
{
  g_autoptr (HwJson) attempt =
      attempt_load_ready (call, hw_call_get_string (call, "attempt_id"), error);
  g_autoptr (HwJson) mirror = NULL;

  if (attempt == NULL)
    return FALSE;
  mirror = plan_mirror (call, attempt, hw_call_get (call, "tables"), error);
  if (mirror == NULL)
    return FALSE;
  hw_call_summarize (call, "Choose what a new synced project will copy, in place of any earlier "
                           "choice. Nothing is copied yet.");
  summarize_selection (call, attempt, mirror);
  return TRUE;
}

gboolean
select_synchronized_tables (HwCall *call, GError **error)
{
  const char *id = hw_call_get_string (call, "attempt_id");
  g_autofree char *choices = hw_json_to_string (hw_call_get (call, "tables"), HW_JSON_COMPACT);
  g_autoptr (HwJson) saved = query_store (
      hw_call_get_plugin (call),
      "UPDATE howdah.sync_attempts SET selection = $3, selection_generation = $2::bigint + 1 WHERE "
      "id = $1 "
      "AND selection_generation = $2 AND status = 'source_ready' RETURNING '[1]'",
      HW_PARAMETERS (id, HW_DIGITS (hw_call_get_integer (call, "expected_selection_generation")),
                     choices),
      error);

  if (saved == NULL)
    return FALSE;
  if (hw_json_length (saved) == 0)
    return hw_fail (error, CODE_SELECTION_CONFLICT, SEE_PREFLIGHT,
                    "the attempt was changed meanwhile");
  return answer_with_attempt (call, id, error);
}
