#include "ledger.h"

/* Also the name of its schema, unless the login may not create one. */
#define VIEW "howdah_migrations"
#define CODE_LEDGER "MIGRATION_LEDGER_UNUSABLE"

static void
free_entry (gpointer data)
{
  DdlEntry *entry = data;

  g_free (entry->name);
  g_free (entry->checksum);
  g_free (entry->applied_at);
  g_free (entry->applied_by);
  g_free (entry->done_hash);
  g_free (entry->doubt_hash);
  g_free (entry->indexes);
  g_free (entry);
}

static DdlEntry *
read_entry (const HwResult *rows, guint row)
{
  DdlEntry *entry = g_new (DdlEntry, 1);

  entry->name = g_strdup (hw_result_get_text (rows, row, "name"));
  entry->checksum = g_strdup (hw_result_get_text (rows, row, "checksum"));
  entry->applied = hw_result_get_boolean (rows, row, "applied");
  entry->applied_at = g_strdup (hw_result_get_text (rows, row, "applied_at"));
  entry->applied_by = g_strdup (hw_result_get_text (rows, row, "applied_by"));
  entry->done = (guint) hw_result_get_integer (rows, row, "done");
  entry->done_hash = g_strdup (hw_result_get_text (rows, row, "done_hash"));
  entry->doubt_hash = g_strdup (hw_result_get_text (rows, row, "doubt_hash"));
  entry->indexes = g_strdup (hw_result_get_text (rows, row, "indexes"));
  return entry;
}

/* Only a view's owner can replace it, so each login that migrates a database may have its own. */
GPtrArray *
ddl_ledger_read (const DdlTarget *target, GError **error)
{
  g_autoptr (GPtrArray) ledger = g_ptr_array_new_with_free_func (free_entry);
  g_autoptr (HwQuery) query = hw_query_new ("WITH entry AS (");
  g_autoptr (HwResult) views =
      ddl_target_query (target, "ddl-find-ledgers.sql", HW_NO_PARAMETERS, error);
  g_autoptr (HwResult) rows = NULL;

  if (views == NULL)
    return NULL;
  if (hw_result_count_rows (views) == 0)
    return g_steal_pointer (&ledger);
  for (guint i = 0; i < hw_result_count_rows (views); i++) {
    const char *schema = hw_result_get_text (views, i, "schema");

    if (!hw_result_get_boolean (views, i, "constant")) {
      hw_fail (error, CODE_LEDGER, "Restore that view from a dump, or give it another name.",
               "the view %s." VIEW " is not a list of migrations as Howdah writes it", schema);
      return NULL;
    }
    hw_query_append (query, "%STABLE %I." VIEW, i > 0 ? " UNION ALL " : "", schema);
  }
  hw_query_append (query, ")\n%S", hw_plugin_get_sql (target->plugin, "ddl-read-ledger.sql"));
  rows = hw_connection_run (target->connection, query, error);
  if (rows == NULL)
    return NULL;
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    g_ptr_array_add (ledger, read_entry (rows, row));
  return g_steal_pointer (&ledger);
}

gsize
ddl_name_measure_stem (const char *name)
{
  static const char *const endings[] = { ".up.sql", ".sql" };
  gsize length = strlen (name);

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++) {
    gsize ending = strlen (endings[i]);

    if (length > ending && g_ascii_strcasecmp (name + length - ending, endings[i]) == 0)
      return length - ending;
  }
  return length;
}

const DdlEntry *
ddl_ledger_find (const GPtrArray *ledger, const char *name)
{
  gsize length = ddl_name_measure_stem (name);

  for (guint i = 0; i < ledger->len; i++) {
    const DdlEntry *entry = g_ptr_array_index (ledger, i);

    if (ddl_name_measure_stem (entry->name) == length && strncmp (entry->name, name, length) == 0)
      return entry;
  }
  return NULL;
}

gboolean
ddl_ledger_check (const DdlEntry *entry, const DdlMigration *migration, GError **error)
{
  g_autofree char *done_hash = NULL;

  if (entry == NULL || strcmp (entry->checksum, migration->checksum) == 0)
    return TRUE;
  if (entry->applied)
    return hw_fail (error, DDL_CODE_CHANGED,
                    "Nothing has run. Put the change into a migration with a new name.",
                    "the migration \"%s\" was already applied at %s, with other SQL", entry->name,
                    entry->applied_at);
  done_hash = ddl_migration_hash_start (migration, entry->done);
  if (g_strcmp0 (done_hash, entry->done_hash) == 0)
    return TRUE;
  return hw_fail (error, DDL_CODE_CHANGED,
                  "Nothing has run. Put those statements back; the later ones may change.",
                  "the migration \"%s\" has run up to its statement %u, and that part was edited",
                  entry->name, entry->done);
}

static HwResult *
find_place (const DdlTarget *target, GError **error)
{
  g_autoptr (HwResult) place =
      ddl_target_query (target, "ddl-place-ledger.sql", HW_NO_PARAMETERS, error);

  if (place == NULL || hw_result_count_rows (place) > 0)
    return g_steal_pointer (&place);
  hw_fail (error, CODE_LEDGER,
           "Use the login that owns the schema, or grant this one CREATE on its current schema.",
           "this login may neither replace nor create the view " VIEW
           ", which records the migrations that have run");
  return NULL;
}

gboolean
ddl_ledger_locate (const DdlTarget *target, char **new_view, GError **error)
{
  g_autoptr (HwResult) place = find_place (target, error);

  if (place == NULL)
    return FALSE;
  if (!hw_result_get_boolean (place, 0, "has_view"))
    *new_view = g_strconcat (hw_result_get_text (place, 0, "schema"), "." VIEW, NULL);
  return TRUE;
}

static const char *
name_state (const DdlEntry *entry)
{
  return entry->applied ? "applied" : "incomplete";
}

static void
append_entry (HwQuery *query, const DdlEntry *entry, const char *time)
{
  g_autoptr (HwJson) progress = hw_json_new_object ();
  g_autofree char *text = NULL;

  if (!entry->applied) {
    hw_json_set_integer (progress, "done", entry->done);
    hw_json_set_string (progress, "done_hash", entry->done_hash);
    hw_json_set_string (progress, "doubt_hash", entry->doubt_hash);
    hw_json_set_string (progress, "indexes", entry->indexes);
  }
  text = hw_json_to_string (progress, HW_JSON_COMPACT);
  hw_query_append (query, ", (%L, %L, %L, %L, %L, %L)", entry->name, entry->checksum,
                   name_state (entry), time, entry->applied_by, text);
}

static gboolean
replace_view (HwConnection *connection, const HwResult *place, const GPtrArray *ledger,
              const DdlEntry *entries, guint n_entries, GError **error)
{
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  g_autoptr (GDateTime) now =
      g_date_time_new_from_iso8601 (hw_result_get_text (place, 0, "now"), NULL);
  /* The first row gives the columns their types, and is there even if no other is. */
  g_autoptr (HwQuery) query = hw_query_new (
      "CREATE OR REPLACE VIEW %I." VIEW " AS SELECT * FROM (VALUES (NULL::text, NULL::text,"
      " NULL::text, NULL::timestamptz, NULL::text, NULL::jsonb)",
      hw_result_get_text (place, 0, "schema"));

  g_ptr_array_extend (others, (GPtrArray *) ledger, NULL, NULL);
  for (guint i = 0; i < n_entries; i++) {
    const DdlEntry *entry = &entries[i];
    /* The times give the order. */
    g_autoptr (GDateTime) later = g_date_time_add (now, i);
    g_autofree char *time = g_date_time_format_iso8601 (later);

    g_ptr_array_remove (others, (gpointer) ddl_ledger_find (ledger, entry->name));
    if (entry->applied || entry->done > 0 || entry->doubt_hash != NULL)
      append_entry (query, entry, time);
  }
  for (guint i = 0; i < others->len; i++) {
    const DdlEntry *other = others->pdata[i];

    append_entry (query, other, other->applied_at);
  }
  return hw_connection_execute (connection, error,
                                "%S) AS entry (name, checksum, state, applied_at, applied_by,"
                                " progress) WHERE name IS NOT NULL",
                                hw_query_get_sql (query));
}

gboolean
ddl_ledger_write (const DdlTarget *target, const GPtrArray *ledger, const DdlEntry *entries,
                  guint n_entries, GError **error)
{
  HwConnection *connection = target->connection;
  g_autoptr (HwResult) place = find_place (target, error);

  if (place == NULL)
    return FALSE;
  if (!hw_result_get_boolean (place, 0, "has_schema")) {
    if (!hw_connection_execute (connection, error, "CREATE SCHEMA " VIEW))
      return FALSE;
    if (!hw_connection_execute (connection, error, "GRANT USAGE ON SCHEMA " VIEW " TO PUBLIC"))
      return FALSE;
  }
  if (!replace_view (connection, place, ledger, entries, n_entries, error))
    return FALSE;
  return hw_connection_execute (connection, error, "GRANT SELECT ON %I." VIEW " TO PUBLIC",
                                hw_result_get_text (place, 0, "schema"));
}

HwJson *
ddl_entry_describe (const DdlEntry *entry)
{
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "name", entry->name);
  hw_json_set_string (description, "state", name_state (entry));
  hw_json_set_string (description, "checksum", entry->checksum);
  hw_json_set_string (description, "applied_at", entry->applied_at);
  hw_json_set_string (description, "applied_by", entry->applied_by);
  if (!entry->applied)
    hw_json_set_integer (description, "statements_done", entry->done);
  if (entry->doubt_hash != NULL)
    hw_json_set_integer (description, "statement_in_doubt", entry->done + 1);
  return description;
}
