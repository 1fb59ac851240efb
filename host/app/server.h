/* One host: its configuration, plugins and store, and while it serves, its transports. */
#pragma once

#include "base/config.h"
#include "base/scheduler.h"
#include "base/secrets.h"
#include "howdah-host.h"
#include "loader/needs.h"
#include "private/extension-private.h"

typedef struct HwBackground HwBackground;
typedef struct HwDirectory HwDirectory;
typedef struct HwExecutions HwExecutions;
typedef struct HwHttp HwHttp;
typedef struct HwMcp HwMcp;
typedef struct HwOperations HwOperations;
typedef struct HwProfiles HwProfiles;
typedef struct HwRegistry HwRegistry;
typedef struct HwStdio HwStdio;
typedef struct HwStore HwStore;
typedef struct HwWaiters HwWaiters;

struct HwServer {
  HwHost host; /* first, so that a plugin's HwHost is its HwServer */
  HwHome *home;
  HwConfig *config;
  HwSecrets *secrets;
  HwRegistry *registry;
  HwProfiles *profiles;
  HwStore *store;
  HwDirectory *directory;
  HwExecutions *executions;
  HwWaiters *waiters;
  HwOperations *operations;

  /* From hw_server_start() on. */
  GMainContext *context;
  HwScheduler *scheduler;
  HwBackground *background;
  HwMcp *mcp;
  HwHttp *http;
  HwStdio *stdio;

  /* From hw_server_stop() on. */
  GSource *drain_check;
  gint64 drain_deadline;
  gboolean stopped;
  HwServerFunc on_stopped;
  gpointer on_stopped_data;
};

#define HW_SERVER(host) ((HwServer *) (host))

typedef struct {
  GStrv only; /* NULL for the configured ones, or else the defaults */
  GStrv also;
  gboolean serving; /* over HTTP, which has more defaults */
  HwOccasion occasion;
} HwFeatureChoice;

HwServer *hw_server_open (const char *home, const HwFeatureChoice *choice, GError **error);
/* Like hw_server_stop(), but cancels what is still running after @seconds, if that is sooner. */
void hw_server_stop_within (HwServer *server, guint seconds);
/* A statement from the host's own resource. */
const char *hw_server_sql (const char *file);
