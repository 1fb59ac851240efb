/* The settings of PgBouncer and of PostgreSQL. The API server stores any of them unchecked. */
#include "actions.h"

#define OPERATOR_PARAMETER                                                                         \
  "\\A(ssl|ssl_(cert|key|ca)_file|unix_socket_directories|archive_(mode|command)|restore_command)" \
  "\\z"
#define COUNTING_SETTING "(_pool_size|^max_\\w+_(conn|connections|statements))\\z"

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text ?: "", 0, 0);
}

/* Both end up as lines of a configuration file. */
static gboolean
check_entry (const char *argument, const char *key, const HwJson *value, GError **error)
{
  if (!matches ("\\A[A-Za-z_][A-Za-z0-9_.]{0,127}\\z", key))
    return hw_fail (error, HW_CODE_VALIDATION,
                    "Names have only letters, digits, underscores and dots.",
                    "%s has a name that no setting has", argument);
  if (hw_json_kind (value) < HW_JSON_ARRAY && !matches ("[\\x01-\\x1F]", hw_json_as_string (value)))
    return TRUE;
  return hw_fail (error, HW_CODE_VALIDATION, "Give null to remove it.",
                  "%s.%s must be a number, a boolean or one line of text", argument, key);
}

static const char *
format_pool_value (const HwJson *value)
{
  if (hw_json_kind (value) == HW_JSON_BOOLEAN)
    return hw_json_as_boolean (value) ? "1" : "0";
  return hw_json_as_string (value) ?: hw_json_as_digits (value);
}

static gboolean
add_pool_setting (HwJson *global, const char *name, const HwJson *value, GError **error)
{
  g_autofree char *key = g_ascii_strdown (name, -1);
  const char *text = format_pool_value (value);

  if (!check_entry ("settings", name, value, error))
    return FALSE;
  if (text != NULL && strcmp (key, "pool_mode") == 0
      && !matches ("\\A(session|transaction|statement)\\z", text))
    return hw_fail (error, CODE_REFUSED, "Use session, transaction or statement.",
                    "PgBouncer would not start with that pool_mode");
  if (text != NULL && matches (COUNTING_SETTING, key) && !matches ("\\A[0-9]{1,9}\\z", text))
    return hw_fail (error, CODE_REFUSED, "Give a whole number.",
                    "PgBouncer would not start with that %s", key);
  hw_json_set_nullable (global, text != NULL ? key : name, text);
  return TRUE;
}

static gboolean
patch_pooler (Job *job, const HwJson *cluster, HwJson *patch, gconstpointer global, GError **error)
{
  g_autofree char *settings = dup_settings_phrase (global);

  job_summarize (job, "For PgBouncer in the cluster %s/%s, set %s.", job->namespace, job->name,
                 settings);
  hw_json_set_copy (ensure_path (patch, POOLER ".config"), "global", global);
  if (get_path (cluster, POOLER) == NULL)
    return hw_fail (error, CODE_REFUSED, "Add spec.proxy.pgBouncer to its manifest first.",
                    "cluster '%s' has no PgBouncer pooler", job->name);
  return TRUE;
}

gboolean
set_pgbouncer_config (Job *job, GError **error)
{
  const HwJson *settings = hw_call_get (job->call, "settings");
  const char *mode = hw_call_get_string (job->call, "poolMode");
  HwJson *global;

  hw_json_set_boolean (job->result, "updated", TRUE);
  job_set_result_name (job);
  global = hw_json_set_object (job->result, "global");
  for (guint i = 0; i < hw_json_length (settings); i++)
    if ((mode == NULL || strcmp (hw_json_key_at (settings, i), "pool_mode") != 0)
        && !add_pool_setting (global, hw_json_key_at (settings, i), hw_json_at (settings, i),
                              error))
      return FALSE;
  hw_json_set_string (global, "pool_mode", mode);
  if (hw_json_length (global) > 0)
    return patch_cluster (job, patch_pooler, global, error);
  job->message = g_strdup ("Nothing to do: give poolMode or settings.");
  return TRUE;
}

static gboolean
check_parameter (Job *job, const char *name, const HwJson *value, GError **error)
{
  g_autofree char *key = g_ascii_strdown (name, -1);

  if (!check_entry ("parameters", name, value, error))
    return FALSE;
  if (hw_json_kind (value) == HW_JSON_NULL)
    return TRUE;
  if (matches (OPERATOR_PARAMETER, key))
    return hw_fail (error, CODE_REFUSED, "Leave it out.",
                    "the operator sets %s itself, and would override it", key);
  if (strcmp (key, "wal_level") == 0
      && !matches ("\\A(replica|logical)\\z", hw_json_as_string (value)))
    return hw_fail (error, CODE_REFUSED, "Use replica or logical.",
                    "with that wal_level the operator would stop reconciling the cluster");
  if (strcmp (key, "shared_preload_libraries") == 0)
    job_warn (job, "The operator adds its own extensions to shared_preload_libraries. A library "
                   "that the image lacks keeps PostgreSQL from starting.");
  return TRUE;
}

static gboolean
patch_parameters (Job *job, G_GNUC_UNUSED const HwJson *cluster, HwJson *patch,
                  gconstpointer parameters, G_GNUC_UNUSED GError **error)
{
  g_autofree char *settings = dup_settings_phrase (parameters);

  job_summarize (job,
                 "For PostgreSQL in the cluster %s/%s, set %s. If a parameter needs that, the "
                 "operator restarts its instances.",
                 job->namespace, job->name, settings);
  hw_json_merge (ensure_path (patch, PARAMETERS), parameters);
  return TRUE;
}

gboolean
set_pg_parameters (Job *job, GError **error)
{
  const HwJson *parameters = hw_call_get (job->call, "parameters");

  for (guint i = 0; i < hw_json_length (parameters); i++)
    if (!check_parameter (job, hw_json_key_at (parameters, i), hw_json_at (parameters, i), error))
      return FALSE;
  hw_json_set_boolean (job->result, "updated", TRUE);
  job_set_result_name (job);
  hw_json_set_copy (job->result, "parameters", parameters);
  if (hw_json_length (parameters) > 0)
    return patch_cluster (job, patch_parameters, parameters, error);
  job->message = g_strdup ("Nothing to do: give parameters.");
  return TRUE;
}
