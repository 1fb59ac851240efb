#include "forecast.h"

#define MAX_DOUBTS 100

DdlForecast *
ddl_forecast_new (const DdlTarget *target, DdlGuard *guard)
{
  DdlForecast *forecast = g_new0 (DdlForecast, 1);

  forecast->target = target;
  forecast->model = ddl_model_new (target);
  forecast->guard = guard;
  forecast->atomic = TRUE;
  forecast->locks = hw_json_new_object ();
  forecast->rewrites = g_ptr_array_new ();
  forecast->scans = g_ptr_array_new ();
  forecast->losses = g_array_new (FALSE, FALSE, sizeof (DdlLoss));
  forecast->emptied = hw_json_new_object ();
  forecast->objects = hw_json_new_array ();
  forecast->unknown = hw_json_new_array ();
  forecast->notes = hw_json_new_array ();
  return forecast;
}

void
ddl_forecast_free (DdlForecast *forecast)
{
  ddl_model_free (forecast->model);
  hw_json_free (forecast->locks);
  g_ptr_array_unref (forecast->rewrites);
  g_ptr_array_unref (forecast->scans);
  g_array_unref (forecast->losses);
  hw_json_free (forecast->emptied);
  hw_json_free (forecast->objects);
  hw_json_free (forecast->unknown);
  hw_json_free (forecast->notes);
  g_free (forecast);
}

void
ddl_forecast_doubt (DdlForecast *forecast, const char *format, ...)
{
  g_autoptr (GString) sentence = g_string_new (NULL);
  va_list arguments;

  forecast->statement->unforeseeable = TRUE;
  g_string_printf (sentence, "The statement on line %u ", forecast->statement->line);
  if (forecast->name != NULL)
    g_string_append_printf (sentence, "of %s ", forecast->name);
  va_start (arguments, format);
  g_string_append_vprintf (sentence, format, arguments);
  va_end (arguments);
  g_string_append_c (sentence, '.');
  if (hw_json_length (forecast->unknown) < MAX_DOUBTS
      && !hw_json_contains (forecast->unknown, sentence->str))
    hw_json_append_string (forecast->unknown, sentence->str);
}

void
ddl_forecast_note (DdlForecast *forecast, const char *format, ...)
{
  g_autofree char *sentence = NULL;
  va_list arguments;

  va_start (arguments, format);
  sentence = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (!hw_json_contains (forecast->notes, sentence))
    hw_json_append_string (forecast->notes, sentence);
}

DdlRelation *
ddl_forecast_find_named (DdlForecast *forecast, DdlName name, gboolean may_be_missing)
{
  DdlRelation *relation = ddl_model_find_relation (forecast->model, name);

  if (relation == NULL && name.name != NULL && !may_be_missing)
    ddl_forecast_doubt (forecast, "names \"%s\", which is not known to exist by then", name.name);
  return relation;
}

DdlRelation *
ddl_forecast_find (DdlForecast *forecast, const HwJson *range, gboolean may_be_missing)
{
  return ddl_forecast_find_named (forecast, ddl_name_from_range (range), may_be_missing);
}

GPtrArray *
ddl_forecast_list_family (DdlForecast *forecast, DdlRelation *table, gboolean descend)
{
  GPtrArray *family = table != NULL && descend
                          ? ddl_model_list_related (forecast->model, table, DDL_DESCENDANTS, NULL)
                          : g_ptr_array_new ();

  if (table != NULL)
    g_ptr_array_insert (family, 0, table);
  for (guint i = 0; descend && i < family->len; i++) {
    const DdlRelation *member = family->pdata[i];

    if (member->has_adopted)
      ddl_forecast_doubt (forecast, "also reaches the tables that were put under \"%s\"",
                          member->name);
  }
  return family;
}

void
ddl_locks_raise (HwJson *locks, const char *table, gint64 mode)
{
  if (hw_json_get_integer (locks, table) < mode)
    hw_json_set_integer (locks, table, mode);
}

void
ddl_forecast_lock (DdlForecast *forecast, const DdlRelation *relation, DdlLockMode mode)
{
  if (relation == NULL || relation->oid == 0 || strchr ("rpmvf", relation->kind) == NULL)
    return;
  ddl_locks_raise (forecast->locks, relation->label, mode);
  ddl_locks_raise (forecast->statement->locks, relation->label, mode);
}

void
ddl_forecast_lock_family (DdlForecast *forecast, DdlRelation *table, gboolean descend,
                          DdlLockMode mode)
{
  g_autoptr (GPtrArray) family = ddl_forecast_list_family (forecast, table, descend);

  for (guint i = 0; i < family->len; i++)
    ddl_forecast_lock (forecast, family->pdata[i], mode);
}

void
ddl_forecast_lock_partitions (DdlForecast *forecast, DdlRelation *table, DdlLockMode mode)
{
  ddl_forecast_lock_family (forecast, table, table != NULL && table->kind == 'p', mode);
}

void
ddl_forecast_lock_related (DdlForecast *forecast, const DdlRelation *table, DdlKinship kinship,
                           const char *name, DdlLockMode mode)
{
  g_autoptr (GPtrArray) related = NULL;

  if (table == NULL)
    return;
  related = ddl_model_list_related (forecast->model, table, kinship, name);
  for (guint i = 0; i < related->len; i++) {
    DdlRelation *other = related->pdata[i];

    ddl_forecast_lock_partitions (forecast, other, mode);
  }
}

static void
add_stored_table (GPtrArray *tables, DdlRelation *table)
{
  if (table == NULL || table->oid == 0 || strchr ("rm", table->kind) == NULL)
    return;
  if (!g_ptr_array_find (tables, table, NULL))
    g_ptr_array_add (tables, table);
}

void
ddl_forecast_rewrite (DdlForecast *forecast, DdlRelation *table)
{
  add_stored_table (forecast->rewrites, table);
}

void
ddl_forecast_scan (DdlForecast *forecast, DdlRelation *table)
{
  add_stored_table (forecast->scans, table);
}

void
ddl_forecast_lose (DdlForecast *forecast, DdlLoss loss)
{
  guint place = 0;

  if (loss.table == NULL || loss.table->oid == 0)
    return;
  for (guint i = 0; i < forecast->losses->len; i++) {
    DdlLoss *earlier = &g_array_index (forecast->losses, DdlLoss, i);

    if (earlier->kind == loss.kind && earlier->table == loss.table
        && g_strcmp0 (earlier->column, loss.column) == 0) {
      earlier->count_sql = NULL;
      return;
    }
    place += earlier->kind <= loss.kind;
  }
  g_array_insert_val (forecast->losses, place, loss);
}

gboolean
ddl_forecast_evaluate (DdlForecast *forecast, const HwJson *tree)
{
  g_autoptr (GPtrArray) calls = ddl_tree_find (tree, "funcname");
  gboolean is_volatile = FALSE;

  for (guint i = 0; i < calls->len; i++) {
    const char *name = ddl_name_from_list (hw_json_get (calls->pdata[i], "funcname"), 0).name;
    const DdlFunction *function = ddl_model_find_function (forecast->model, name);

    is_volatile |= function->is_volatile || !function->exists;
    if (function->acts || !function->exists || strcmp (name, "set_config") == 0)
      ddl_forecast_doubt (forecast, "calls %s(), whose effect is not known", name);
  }
  return is_volatile;
}

static GError *
provoke (const DdlForecast *forecast, const char *sql)
{
  GError *failure = NULL;

  hw_connection_execute (forecast->target->connection, &failure, "%S\n;SELECT", sql);
  return failure;
}

/* The server may know syntax that the parser does not. Two statements in one message never run: it
 * parses both, and then refuses them for being two. Any other complaint is about the first. */
static gboolean
check_syntax (const DdlForecast *forecast, const char *sql, GError **error)
{
  g_autoptr (GError) usual = provoke (forecast, "SELECT"), failure = provoke (forecast, sql);

  if (usual == NULL || failure == NULL || strcmp (usual->message, failure->message) == 0)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return hw_error_locate (error, sql, 0, "");
}

static void
foresee (DdlForecast *forecast, DdlStatement *statement)
{
  DdlForeseeFunc func = ddl_foresee_choose (statement->type);
  int word = (int) strspn (statement->sql, G_CSET_A_2_Z G_CSET_a_2_z);

  if (func != NULL) {
    func (forecast, statement->node);
    return;
  }
  forecast->rearranged = TRUE;
  if (statement->tree != NULL)
    ddl_forecast_doubt (forecast, "(%.*s) has an effect that is not known", word, statement->sql);
  else
    ddl_forecast_doubt (forecast, "is too %s for Howdah's parser, so its effect is not known",
                        statement->misparsed ? "new" : "long or too deep");
}

static gboolean
add_statement (DdlForecast *forecast, DdlStatement *statement, gboolean done, GError **error)
{
  if (statement->misparsed && !check_syntax (forecast, statement->sql, error))
    return FALSE;
  /* A setting is made again when a migration goes on. */
  statement->sets = ddl_foresee_setting (forecast, statement);
  if (done && !statement->sets)
    return TRUE;
  if (forecast->guard != NULL
      && !ddl_guard_check (forecast->guard, forecast->model, statement, error))
    return FALSE;
  forecast->n_statements += !done && statement->placement != DDL_SKIPPED;
  if (!statement->sets)
    foresee (forecast, statement);
  return ddl_model_check (forecast->model, error);
}

/* They run code of their own at any change of the schema. */
static void
foresee_event_triggers (DdlForecast *forecast)
{
  g_autoptr (HwResult) triggers =
      ddl_model_query (forecast->model, "ddl-list-event-triggers.sql", HW_NO_PARAMETERS);
  g_autofree char *sentence = NULL;

  if (triggers == NULL)
    return;
  sentence = g_strdup_printf ("The database has event triggers, whose effect is not known: %s.",
                              hw_result_get_text (triggers, 0, "names"));
  if (!hw_json_contains (forecast->unknown, sentence))
    hw_json_append_string (forecast->unknown, sentence);
}

gboolean
ddl_forecast_add (DdlForecast *forecast, const DdlMigration *migration, guint done, GError **error)
{
  ddl_model_set_path (forecast->model, NULL);
  for (guint i = 0; i < migration->statements->len; i++) {
    forecast->statement = ddl_migration_get (migration, i);
    if (!add_statement (forecast, forecast->statement, i < done, error))
      return ddl_statement_blame (forecast->statement, error);
    if (i + 1 < migration->statements->len
        && hw_json_has_string (forecast->statement->node, "kind", "TRANS_STMT_COMMIT"))
      ddl_forecast_note (forecast, "A COMMIT in the middle is skipped, so its locks stay held.");
  }
  forecast->statement = NULL;
  forecast->atomic &= ddl_migration_is_atomic (migration);
  foresee_event_triggers (forecast);
  return ddl_model_check (forecast->model, error);
}
