/* The operator action that settles requests whose outcome is unknown. */
#include "configuration.h"
#include "handlers.h"
#include "usage.h"

/* The rows come first. If the charge then stays held, repeating the action does no harm. */
static gboolean
release_rows (HwCall *call, const HwJson *charge, gboolean charged, GError **error)
{
  g_auto (Configuration) configuration = { 0 };
  HwConnection *connection = hw_call_get_connection (call, error);

  if (connection == NULL)
    return FALSE;
  if (!configuration_load (&configuration, hw_call_get_plugin (call), connection,
                           hw_json_get_string (charge, "configuration_id"), error))
    return FALSE;
  if (configuration.removed)
    return TRUE;
  return WRITE (connection, error,
                "WITH released AS (UPDATE %S SET state = 'pending', error_code = NULL, "
                "charge_id = NULL, "
                "prepaid = prepaid OR %V WHERE charge_id = %V) UPDATE " CONFIGURATIONS
                " SET run_requested = true, "
                "last_error = NULL, next_retry_at = NULL, updated_at = now () WHERE id = %V",
                configuration.queue, charged ? "true" : "false", hw_json_get_string (charge, "id"),
                configuration.id);
}

/* Those that the call is about. */
static HwJson *
list_held (HwCall *call, GError **error)
{
  g_autoptr (HwConnection) store =
      hw_host_connect_store (hw_call_get_host (call), hw_call_get_cancellable (call), error);

  if (store == NULL)
    return NULL;
  return list_objects (hw_call_get_plugin (call), store, "list-held.sql",
                       HW_PARAMETERS (hw_project_get_id (hw_call_get_project (call)),
                                      hw_call_get_string (call, "charge_id")),
                       error);
}

gboolean
check_usage_reconciliation (HwCall *call, GError **error)
{
  const char *outcome = hw_call_get_string (call, "outcome");
  g_autoptr (HwJson) held = NULL;
  g_autofree char *requests = NULL, *amount = NULL;
  gint64 microcredits = 0;

  if (!hw_call_needs_summary (call))
    return TRUE;
  held = list_held (call, error);
  if (held == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (held); i++) {
    const HwJson *charge = hw_json_at (held, i);

    hw_call_pin (call, "charge %s", hw_json_get_string (charge, "id"));
    microcredits += g_ascii_strtoll (hw_json_get_string (charge, "microcredits"), NULL, 10);
  }
  requests = hw_format_count (hw_json_length (held), "held request", "held requests");
  amount = hw_format_count (microcredits, "microcredit", "microcredits");
  if (outcome == NULL)
    hw_call_summarize (call, "List %s to a model, and change nothing.", requests);
  else
    hw_call_summarize (call, "Settle %s to a model: %s will be %s.", requests, amount,
                       strcmp (outcome, "charged") == 0 ? "charged" : "given back");
  return TRUE;
}

gboolean
reconcile_embedding_usage (HwCall *call, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  const char *id = hw_call_get_string (call, "charge_id"),
             *outcome = hw_call_get_string (call, "outcome");
  gboolean charged = g_strcmp0 (outcome, "charged") == 0;
  HwJson *held = list_held (call, error);

  if (held == NULL)
    return FALSE;
  hw_json_set (hw_call_get_result (call), "charges", held);
  if (id != NULL && hw_json_length (held) == 0)
    return hw_fail_field (error, "EMBEDDING_USAGE_CONFLICT", "charge_id",
                          "`howdah embeddings reconcile` lists those that are.",
                          "no such request is held");
  for (guint i = 0; outcome != NULL && i < hw_json_length (held); i++) {
    const HwJson *charge = hw_json_at (held, i);

    if (hw_json_get (charge, "configuration_id") != NULL
        && !release_rows (call, charge, charged, error))
      return FALSE;
    if (!usage_settle (plugin, hw_json_get_string (charge, "id"), charged ? USAGE_AS_RESERVED : 0,
                       NULL, error))
      return FALSE;
    hw_json_set_string ((HwJson *) charge, "outcome", outcome);
  }
  return TRUE;
}
