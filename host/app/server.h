/* One host: its configuration, plugins and store, and while it serves, its transports. */
#pragma once

#include "app/features.h"
#include "doors/http/http-server.h"
#include "doors/mcp/stdio.h"
#include "howdah-host.h"
#include "loader/background.h"
#include "private/person-private.h"

/* When the daemon was last started again, and how long to wait before the next time. */
typedef struct {
  gint64 last_try;
  gint64 pause;
} HwDaemonBackoff;

struct HwServer {
  HwHost host; /* first, so that a plugin's HwHost is its HwServer */
  HwHome *home;
  HwConfig *config;
  HwSecrets *secrets;
  HwRegistry *registry;
  HwProfiles *profiles;
  HwStore *store;
  HwDirectory *directory;
  HwPipeline *pipeline;
  HwPersonServices *people;

  /* From hw_server_start() on. */
  GMainContext *context;
  HwScheduler *scheduler;
  HwBackground *background;
  HwTask supervision;
  HwDaemonBackoff daemon_backoff;
  GSource *trim_timer;
  HwMcp *mcp;
  HwHttpServer *http;
  HwStdio *stdio;

  /* From hw_server_stop() on. */
  GSource *drain_check;
  gint64 drain_deadline;
  gboolean stopped;
  HwServerFunc on_stopped;
  gpointer on_stopped_data;
};

#define HW_SERVER(host) ((HwServer *) (host))

HwServer *hw_server_open (const char *home, const HwFeatureChoice *choice, GError **error);
/* Serves MCP on two descriptors, and stops when the client goes away. */
void hw_server_serve_stdio (HwServer *server, const HwView *view, int input, int output);
