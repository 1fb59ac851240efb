/* /healthz, /readyz and /compatibility. They say nothing about projects or callers. */
#include "doors/http/status.h"
#include "doors/mcp/revision.h"
#include "loader/registry.h"
#include "store/store.h"

typedef struct {
  HwHttpExchange *exchange;
  gboolean ready;
} Probe;

static void
respond_status (HwHttpExchange *exchange, guint http_status, const char *status)
{
  HwJson *body = hw_json_new_object ();

  hw_json_set_string (body, "status", status);
  hw_exchange_respond_json (exchange, http_status, body);
}

static void
serve_health (HwHttpExchange *exchange)
{
  respond_status (exchange, SOUP_STATUS_OK, "ok");
}

/* A project that is down leaves the others working, so only the store counts. */
static void
probe_store (gpointer data)
{
  Probe *probe = data;
  HwStore *store = probe->exchange->http->pipeline->store;
  g_autoptr (HwResult) answer = NULL;

  if (!hw_store_exists (store)) {
    probe->ready = TRUE;
    return;
  }
  answer = hw_store_query (store, NULL, "SELECT", HW_NO_PARAMETERS, NULL);
  probe->ready = answer != NULL;
}

static void
report_probe (gpointer data)
{
  g_autofree Probe *probe = data;

  respond_status (probe->exchange, probe->ready ? SOUP_STATUS_OK : SOUP_STATUS_SERVICE_UNAVAILABLE,
                  probe->ready ? "ready" : "store_unavailable");
}

static void
serve_readiness (HwHttpExchange *exchange)
{
  Probe *probe = g_new0 (Probe, 1);

  probe->exchange = exchange;
  if (!hw_exchange_submit (exchange, "the store", probe_store, report_probe, probe))
    g_free (probe);
}

static void
serve_compatibility (HwHttpExchange *exchange)
{
  const HwRegistry *registry = exchange->http->pipeline->registry;
  HwJson *body = hw_json_new_object ();
  gint64 count = 0;

  for (guint i = 0; i < registry->tools->len; i++) {
    const HwTool *tool = registry->tools->pdata[i];

    count += !tool->operator_action && tool->missing_interface == NULL;
  }
  hw_json_set_string (body, "contract_version", "1.0");
  hw_json_set_string (body, "catalog_version", "1.0");
  hw_json_set_string (body, "server_version", HOWDAH_VERSION);
  hw_json_set_string (body, "skills_compatibility", "0.7.0");
  hw_json_set (body, "protocol_versions", hw_revision_list ());
  hw_json_set (body, "features", hw_registry_list_features (registry));
  hw_json_set_integer (body, "tool_count", count);
  hw_exchange_respond_json (exchange, SOUP_STATUS_OK, body);
}

static HwExchangeFunc
find_endpoint (const char *path)
{
  if (strcmp (path, HW_HEALTH_PATH) == 0)
    return serve_health;
  if (strcmp (path, HW_READINESS_PATH) == 0)
    return serve_readiness;
  return strcmp (path, HW_COMPATIBILITY_PATH) == 0 ? serve_compatibility : NULL;
}

gboolean
hw_status_serve (HwHttpExchange *exchange, const char *path)
{
  HwExchangeFunc serve = find_endpoint (path);

  if (serve != NULL
      && (hw_exchange_has_method (exchange, "GET") || hw_exchange_has_method (exchange, "HEAD")))
    serve (exchange);
  else if (serve != NULL)
    hw_exchange_refuse_method (exchange, "GET, HEAD");
  return serve != NULL;
}
