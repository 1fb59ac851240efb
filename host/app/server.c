/* A host's life: made, started, drained and freed. */
#include "app/server.h"
#include "app/daemon.h"
#include "app/services.h"
#include "base/layout.h"
#include "base/log.h"
#include "base/source.h"
#include "doors/http/http.h"
#include "doors/mcp/protocol.h"
#include "doors/mcp/stdio.h"
#include "doors/people/people.h"
#include "host-resources.h"
#include "loader/background.h"
#include "loader/loader.h"
#include "loader/registry.h"
#include "operations/operations.h"
#include "pipeline/executions.h"
#include "pipeline/waiters.h"
#include "postgres/profile.h"
#include "private/mask-private.h"
#include "private/resource-private.h"
#include "store/directory.h"
#include "store/store.h"

/* All slow calls together may be this many times those of one project. */
#define SLOW_LANES 4
#define DRAIN_CHECK_MILLISECONDS 5
/* How long cancelled calls' last replies may take to reach slow clients. */
#define FLUSH_ALLOWANCE (2 * G_TIME_SPAN_SECOND)

const char *
hw_server_sql (const char *file)
{
  return hw_resource_get_text (host_get_resource (), "/org/howdah/host/sql", file);
}

static GStrv
choose_features (const HwConfig *config, const HwFeatureChoice *choice)
{
  g_auto (GStrv) defaults = hw_loader_list_defaults (choice->serving);
  g_autoptr (GStrvBuilder) features = g_strv_builder_new ();

  g_strv_builder_addv (features, (const char **) (choice->only ?: config->features ?: defaults));
  if (choice->also != NULL)
    g_strv_builder_addv (features, (const char **) choice->also);
  return g_strv_builder_end (features);
}

HwServer *
hw_server_new (const char *home, const char *const *features, GError **error)
{
  return hw_server_open (
      home, &(HwFeatureChoice){ .only = (GStrv) features, .occasion.may_listen = TRUE }, error);
}

HwServer *
hw_server_open (const char *home, const HwFeatureChoice *choice, GError **error)
{
  g_auto (GStrv) features = NULL;
  g_autoptr (HwServer) server = g_new0 (HwServer, 1);

  hw_layout_bind_translations ();
  server->host.services = &hw_host_services;
  server->host.people = &hw_person_services;
  server->home = hw_home_new (home);
  server->secrets = hw_secrets_new (server->home);
  server->registry = hw_registry_new ();
  server->waiters = hw_waiters_new ();
  server->config = hw_config_load (server->home->config_file, error);
  if (server->config == NULL)
    return NULL;
  server->host.configuration = server->config->source;
  server->registry->declarations = hw_declarations_read (error);
  if (server->registry->declarations == NULL)
    return NULL;
  hw_log_use_json (server->config->log_json);
  server->profiles = hw_profiles_new (server->config, &server->host, hw_daemon_follow_server);
  server->store = hw_store_new (server);
  server->directory = hw_directory_new (server);
  server->executions = hw_executions_new (server);
  features = choose_features (server->config, choice);
  server->operations = hw_operations_new (&server->host, server->config, server->store,
                                          server->directory, server->registry, error);
  if (server->operations == NULL)
    return NULL;
  if (!hw_registry_load (server, (const char *const *) features, choice->occasion, error))
    return NULL;
  return g_steal_pointer (&server);
}

HwHost *
hw_server_get_host (HwServer *server)
{
  return &server->host;
}

/* Slow calls leave half of the connections to the others. */
static HwSchedulerLimits
choose_limits (const HwConfig *config)
{
  return (HwSchedulerLimits){
    .workers = config->workers,
    .workers_per_lane = config->pool_size,
    .slow = MIN (SLOW_LANES * config->slow_calls, config->total_connections / 2),
    .slow_per_lane = config->slow_calls,
  };
}

gboolean
hw_server_start (HwServer *server, GMainContext *context, HwServerFunc on_stopped, gpointer data,
                 GError **error)
{
  const HwMaskingInterface *masking = hw_host_get_masking (&server->host);

  g_return_val_if_fail (server->context == NULL && context != NULL, FALSE);

  server->context = g_main_context_ref (context);
  server->on_stopped = on_stopped;
  server->on_stopped_data = data;
  server->scheduler = hw_scheduler_new (context, choose_limits (server->config));
  server->mcp = hw_mcp_new (server);
  server->background = hw_background_start (server, error);
  if (server->background == NULL)
    return FALSE;
  masking->start (masking, server->host.only_project_id);
  hw_operations_serve (server->operations);
  return TRUE;
}

const char *
hw_server_listen (HwServer *server, const char *address, gboolean authenticate, GError **error)
{
  g_return_val_if_fail (server->background != NULL && server->http == NULL, NULL);

  server->http =
      hw_http_new (server, address != NULL ? address : server->config->listen, authenticate, error);
  return server->http != NULL ? hw_http_get_url (server->http) : NULL;
}

static gboolean
check_drained (gpointer data)
{
  HwServer *server = data;
  gint64 overdue = g_get_monotonic_time () - server->drain_deadline;

  if (overdue >= 0)
    hw_scheduler_cancel_all (server->scheduler);
  if (overdue >= FLUSH_ALLOWANCE && server->http != NULL)
    hw_http_abort (server->http);
  if (!hw_scheduler_is_idle (server->scheduler) || !hw_operations_is_idle (server->operations)
      || (server->http != NULL && !hw_http_is_idle (server->http)))
    return G_SOURCE_CONTINUE;
  if (server->stdio != NULL && !hw_stdio_is_idle (server->stdio) && overdue < FLUSH_ALLOWANCE)
    return G_SOURCE_CONTINUE;

  g_clear_pointer (&server->background, hw_background_free);
  hw_source_clear (&server->drain_check);
  server->stopped = TRUE;
  if (server->on_stopped != NULL)
    server->on_stopped (server, server->on_stopped_data);
  return G_SOURCE_REMOVE;
}

void
hw_server_stop_within (HwServer *server, guint seconds)
{
  gint64 deadline =
      g_get_monotonic_time () + MIN (seconds, server->config->drain_timeout) * G_TIME_SPAN_SECOND;

  g_return_if_fail (server->context != NULL);

  if (server->drain_check != NULL || server->stopped) {
    server->drain_deadline = MIN (server->drain_deadline, deadline);
    return;
  }
  server->drain_deadline = deadline;
  server->drain_check = hw_source_start (g_timeout_source_new (DRAIN_CHECK_MILLISECONDS),
                                         server->context, check_drained, server);
  if (server->background != NULL)
    hw_background_wind_down (server->background);
  hw_operations_wind_down (server->operations);
  hw_mcp_drain (server->mcp);
  if (server->http != NULL)
    hw_http_drain (server->http);
  if (server->stdio != NULL)
    hw_stdio_drain (server->stdio);
}

void
hw_server_stop (HwServer *server)
{
  hw_server_stop_within (server, G_MAXUINT);
}

void
hw_server_free (HwServer *server)
{
  /* First, since operations use plugins and the store, and wake calls. */
  if (server->operations != NULL)
    hw_operations_close (server->operations);
  hw_source_clear (&server->drain_check);
  g_clear_pointer (&server->stdio, hw_stdio_free);
  g_clear_pointer (&server->http, hw_http_free);
  g_clear_pointer (&server->background, hw_background_free);
  g_clear_pointer (&server->mcp, hw_mcp_free);
  g_clear_pointer (&server->scheduler, hw_scheduler_free);
  g_clear_pointer (&server->context, g_main_context_unref);
  g_clear_pointer (&server->executions, hw_executions_free);
  /* Plugins may still use the store as they shut down. */
  hw_registry_free (server->registry);
  g_clear_pointer (&server->operations, hw_operations_free);
  g_clear_pointer (&server->directory, hw_directory_free);
  g_clear_pointer (&server->store, hw_store_free);
  hw_waiters_free (server->waiters);
  g_clear_pointer (&server->profiles, hw_profiles_free);
  g_clear_pointer (&server->config, hw_config_free);
  hw_secrets_free (server->secrets);
  hw_home_free (server->home);
  g_free (server->host.only_project_id);
  g_free (server);
}
