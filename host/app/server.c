/* A host's life: made, started, drained and freed. */
#include "app/server.h"
#include "app/daemon.h"
#include "app/services.h"
#include "base/layout.h"
#include "base/log.h"
#include "base/source.h"
#include "doors/people/people.h"
#include "pipeline/approvals.h"
#include "private/mask-private.h"
#include "private/runner-private.h"

/* All slow calls together may be this many times those of one project. */
#define SLOW_LANES 4
#define SUPERVISION_MILLISECONDS 1000
#define TRIM_MILLISECONDS 10000
#define IDLE_CONNECTION_SECONDS 30
#define DRAIN_CHECK_MILLISECONDS 5
/* How long cancelled calls' last replies may take to reach slow clients. */
#define FLUSH_ALLOWANCE (2 * G_TIME_SPAN_SECOND)

HwServer *
hw_server_new (const char *home, const char *const *features, GError **error)
{
  return hw_server_open (
      home, &(HwFeatureChoice){ .only = (GStrv) features, .occasion.may_listen = TRUE }, error);
}

static void
review_daemon (gpointer server)
{
  hw_daemon_review (server);
}

/* Bottom up. No part touches a file or a database before it is used. */
static void
make_parts (HwServer *server)
{
  server->secrets = hw_secrets_new (server->home);
  server->registry = hw_registry_new (&server->host, server->config);
  server->profiles = hw_profiles_new (server->config, &server->host, hw_daemon_follow_server);
  server->store = hw_store_new (&(HwStoreOptions){
      .config = server->config,
      .home = server->home,
      .secrets = server->secrets,
      .profiles = server->profiles,
      .plugins = server->registry->plugins,
      .on_opened = review_daemon,
      .data = server,
  });
  server->directory = hw_directory_new (&server->host, server->store);
  server->pipeline = hw_pipeline_new (server->registry, server->secrets, server->directory);
  server->people = hw_people_new (server->pipeline);
}

HwServer *
hw_server_open (const char *home, const HwFeatureChoice *choice, GError **error)
{
  g_autoptr (HwServer) server = g_new0 (HwServer, 1);
  HwHost *host = &server->host;
  g_auto (GStrv) features = NULL;

  hw_layout_bind_translations ();
  server->home = hw_home_new (home);
  server->config = hw_config_load (server->home->config_file, error);
  if (server->config == NULL)
    return NULL;
  hw_log_use_json (server->config->log_json);
  make_parts (server);

  host->services = &hw_host_services;
  host->people = server->people;
  host->configuration = server->config->source;
  host->allows_privileged_login =
      choice->allows_privileged_login || server->config->allow_privileged_login;
  host->operations =
      hw_operations_new (host, server->registry->plugins, server->config->store_profile, error);
  if (host->operations == NULL)
    return NULL;

  features = hw_features_choose (server->config, choice);
  if (!hw_registry_load (server->registry, (const char *const *) features, choice->occasion, error))
    return NULL;
  if (!hw_approvals_apply_policy (server->config, server->registry, error))
    return NULL;
  hw_features_narrow (server->registry, choice);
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

static gboolean
supervise (gpointer data, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  HwServer *server = data;

  hw_profiles_supervise (server->profiles, cancellable);
  if (!g_cancellable_is_cancelled (cancellable))
    hw_daemon_supervise (server);
  return TRUE;
}

/* Closing a connection never blocks, so this needs no worker. */
static gboolean
trim_pools (gpointer data)
{
  HwServer *server = data;

  hw_directory_trim (server->directory, IDLE_CONNECTION_SECONDS);
  hw_store_trim (server->store, IDLE_CONNECTION_SECONDS);
  return G_SOURCE_CONTINUE;
}

static void
start_housekeeping (HwServer *server)
{
  server->supervision = (HwTask){
    .name = "supervision",
    .interval_milliseconds = SUPERVISION_MILLISECONDS,
    .func = supervise,
    .data = server,
  };
  /* In a lane of its own, since the tasks may all be waiting for the server that it would start. */
  hw_background_add_task (server->background, "howdah", "supervision", &server->supervision);
  server->trim_timer = hw_source_start (g_timeout_source_new (TRIM_MILLISECONDS), server->context,
                                        trim_pools, server);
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
  server->mcp = hw_mcp_new (server->pipeline, server->scheduler, context);
  server->host.serving_since = g_get_real_time ();
  server->background = hw_background_start (server->registry, server->scheduler, context, error);
  if (server->background == NULL)
    return FALSE;
  start_housekeeping (server);
  masking->start (masking, server->host.only_project_id);
  hw_operations_serve (server->host.operations);
  return TRUE;
}

const char *
hw_server_listen (HwServer *server, const char *address, gboolean authenticate, GError **error)
{
  g_return_val_if_fail (server->background != NULL && server->http == NULL, NULL);

  server->http = hw_http_server_new (server->mcp, server->home, address ?: server->config->listen,
                                     authenticate, error);
  return server->http != NULL ? hw_http_server_get_url (server->http) : NULL;
}

static gboolean
check_drained (gpointer data)
{
  HwServer *server = data;
  gint64 overdue = g_get_monotonic_time () - server->drain_deadline;

  if (overdue >= 0)
    hw_scheduler_cancel_all (server->scheduler);
  if (overdue >= FLUSH_ALLOWANCE && server->http != NULL)
    hw_http_server_abort (server->http);
  if (!hw_scheduler_is_idle (server->scheduler) || !hw_operations_is_idle (server->host.operations)
      || (server->http != NULL && !hw_http_server_is_idle (server->http)))
    return G_SOURCE_CONTINUE;
  if (server->stdio != NULL && !hw_stdio_is_idle (server->stdio) && overdue < FLUSH_ALLOWANCE)
    return G_SOURCE_CONTINUE;

  g_clear_pointer (&server->background, hw_background_free);
  hw_source_clear (&server->trim_timer);
  hw_source_clear (&server->drain_check);
  server->stopped = TRUE;
  if (server->on_stopped != NULL)
    server->on_stopped (server, server->on_stopped_data);
  return G_SOURCE_REMOVE;
}

/* Like hw_server_stop(), but cancels what is still running after @seconds, if that is sooner. */
static void
stop_within (guint seconds, gpointer data)
{
  HwServer *server = data;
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
  hw_operations_wind_down (server->host.operations);
  hw_mcp_drain (server->mcp);
  if (server->http != NULL)
    hw_http_server_drain (server->http);
  if (server->stdio != NULL)
    hw_stdio_drain (server->stdio);
}

void
hw_server_stop (HwServer *server)
{
  stop_within (G_MAXUINT, server);
}

void
hw_server_serve_stdio (HwServer *server, const HwView *view, int input, int output)
{
  server->stdio = hw_stdio_new (server->mcp, view, input, output, stop_within, server);
}

void
hw_server_free (HwServer *server)
{
  /* First, since operations use plugins and the store, and wake calls. */
  if (server->host.operations != NULL)
    hw_operations_close (server->host.operations);
  hw_source_clear (&server->trim_timer);
  hw_source_clear (&server->drain_check);
  g_clear_pointer (&server->stdio, hw_stdio_free);
  g_clear_pointer (&server->http, hw_http_server_free);
  g_clear_pointer (&server->background, hw_background_free);
  g_clear_pointer (&server->mcp, hw_mcp_free);
  g_clear_pointer (&server->scheduler, hw_scheduler_free);
  g_clear_pointer (&server->context, g_main_context_unref);
  if (server->pipeline != NULL)
    hw_pipeline_close (server->pipeline);
  /* Plugins may still use the store, and each other's interfaces, as they shut down. */
  if (server->registry != NULL)
    hw_registry_free (server->registry);
  g_clear_pointer (&server->host.operations, hw_operations_free);
  g_clear_pointer (&server->people, hw_people_free);
  g_clear_pointer (&server->pipeline, hw_pipeline_free);
  g_clear_pointer (&server->directory, hw_directory_free);
  g_clear_pointer (&server->store, hw_store_free);
  g_clear_pointer (&server->profiles, hw_profiles_free);
  g_clear_pointer (&server->config, hw_config_free);
  g_clear_pointer (&server->secrets, hw_secrets_free);
  hw_home_free (server->home);
  g_free (server->host.only_project_id);
  g_free (server);
}
