/* The objects that the host fills in and plugins read through accessors.
 *
 * Plugins link only the SDK, so the host's services reach them through a table. None of this is
 * ABI: the host and the SDK are always built together. */
#pragma once

#include "private/pool-private.h"

#include <howdah/daemon.h>
#include <howdah/howdah.h>

/* The host's account of who is calling, and what they may see. */
typedef struct HwView HwView;
typedef struct HwOperations HwOperations;

/* Where a function takes a view, NULL stands for the host itself, which reaches every project. */
typedef struct {
  gconstpointer (*get_interface) (HwHost *host, const char *name, guint version);
  char *(*prepare_state_file) (HwHost *host, const char *name, GError **error);
  const char *(*get_folder) (HwHost *host, HwFolder folder);
  HwConfiguration *(*read_configuration) (HwHost *host, GError **error);
  char *(*dup_url) (HwHost *host, GError **error);
  char *(*sign) (HwHost *host, guint key, const char *text, GError **error);
  void (*audit) (HwHost *host, const HwAuditRecord *record);
  HwProject *(*find_project) (HwHost *host, const char *id, GCancellable *cancellable,
                              GError **error);
  HwProject *(*read_project) (HwHost *host, const char *id, GCancellable *cancellable,
                              GError **error);
  gboolean (*has_store) (HwHost *host);
  HwConnection *(*connect_store) (HwHost *host, GCancellable *cancellable, GError **error);
  HwJson *(*list_profiles) (HwHost *host);
  HwConnection *(*administer) (HwHost *host, const char *profile, const HwProject *project,
                               GCancellable *cancellable, GError **error);
  HwJson *(*describe_profile) (HwHost *host, const char *profile, GError **error);
  char *(*dup_profile_url) (HwHost *host, const char *profile, GError **error);
  gboolean (*wake_profile) (HwHost *host, const char *profile, GError **error);
  char *(*seal) (HwHost *host, const char *secret, GError **error);
  char *(*unseal) (HwHost *host, const char *sealed, GError **error);
  GPtrArray *(*list_projects) (HwHost *host, const HwView *view, const char *after, guint limit,
                               GCancellable *cancellable, GError **error);
  gint64 (*count_projects) (HwHost *host, const HwView *view, GCancellable *cancellable,
                            GError **error);
  gboolean (*start_daemon) (HwPlugin *plugin, GError **error);
  HwJson *(*describe_view) (HwHost *host, const HwView *view);
  const char *(*get_remote_caller) (const HwView *view);
  HwProject *(*reach_project) (HwHost *host, const HwView *view, const char *id,
                               GCancellable *cancellable, GError **error);
  gboolean (*require_scope) (const HwView *view, const char *tool, const char *scope,
                             GError **error);
  void (*mark_background_thread) (gboolean is_background);
  void (*wake) (HwHost *host, const char *topic);
  void (*announce) (HwHost *host, HwListing listing, const char *uri);
} HwHostServices;

struct HwHost {
  const HwHostServices *services;
  HwOperations *operations;
  const struct HwPersonServices *people;
  const HwConfiguration *configuration;

  /* What binds all of the process, as on stdio. They are set before it serves. */
  gboolean read_only;
  gboolean allows_privileged_login;
  char *only_project_id;
  gboolean is_daemon;
  gint64 serving_since; /* real time, or 0 for a command */
};

struct HwProject {
  char *id;
  char *name;
  HwProjectMode mode;
  HwProjectState state;
  char *status_reason;
  char *profile;
  char *created_at;
  HwPool *pool;
};

HW_API HwProject *hw_project_new (void);
/* These take the names that the store and the contract use. */
HW_API HwProjectMode hw_project_mode_parse (const char *name);
HW_API const char *hw_project_mode_get_name (HwProjectMode mode);
HW_API HwProjectState hw_project_state_parse (const char *name);
HW_API const char *hw_project_state_get_name (HwProjectState state);

/* A missing file has no groups. */
HW_API HwConfiguration *hw_configuration_load (const char *path, GError **error);

/* Returns the words of @text between commas, semicolons and white space. */
HW_API GStrv hw_split_list (const char *text);

struct HwHealth {
  HwJson *checks;
  GString *text;
  guint failures;
};

/* The code with which a handler returns in order to be run again. */
#define HW_CODE_PAUSED "CALL_PAUSED"
#define HW_CODE_CANNOT_ASK "CLIENT_CAPABILITY_MISSING"

/* What lasts through all the runs of one call's handler. All zero, it is a client that hears
 * nothing and can be asked nothing. */
typedef struct {
  void (*report) (gpointer client, double progress, double total, const char *message);
  void (*log) (gpointer client, HwLogLevel level, const char *message);
  gpointer client;
  HwQuestion can_ask;
  HwJson *answers;
  HwJson *memory;
  guint waited;

  /* What the last run asked for. */
  HwJson *questions; /* by key: {method, params} */
  HwQuestion cannot_ask;
  gboolean error_cancels;
  char *topic;
  guint wait_milliseconds;
} HwDialogue;

/* What a check leaves for the confirmation. */
typedef struct {
  HwJson *preview;
  GString *summary;
  GString *pins;
  gboolean is_replay; /* the call has run before, and the preview is its result */
} HwProposal;

struct HwCall {
  HwPlugin *plugin;
  const char *tool_name;
  GCancellable *cancellable;
  const HwView *view;
  const HwJson *arguments;
  HwJson *result;
  gsize page_bytes;
  const HwProject *project;
  HwConnection *connection;
  HwDialogue *dialogue;
  HwProposal *proposal; /* only in the check of a call that must be confirmed */
  const char *pins;     /* only in the handler of a call that was confirmed */
  HwJson *grounds;      /* the scopes and other projects that the handler has asked for, or NULL */
};

/* The handler of a tool that is only a statement: fills in `rows` and `truncated`. */
HW_API gboolean hw_call_answer_with_rows (HwCall *call, const char *file, GError **error);

/* What a plugin registers. Their strings are interned. */

typedef struct {
  const char *name;
  guint version;
  gconstpointer table;
} HwInterface;

typedef struct {
  const char *name;
  HwServiceStartFunc start;
  HwServiceStopFunc stop;
} HwService;

typedef gboolean (*HwTaskDataFunc) (gpointer data, GCancellable *cancellable, GError **error);

typedef struct {
  const char *name;
  guint interval_milliseconds;
  HwTaskDataFunc func;
  gpointer data;
  GDestroyNotify destroy;
  gboolean immediate;
} HwTask;

/* Like hw_plugin_add_task(). @destroy frees @data after the plugin's shutdown, before its state. */
void hw_plugin_add_task_full (HwPlugin *plugin, const char *name, guint interval_milliseconds,
                              HwTaskDataFunc func, gpointer data, GDestroyNotify destroy);

typedef struct {
  const char *method;
  const char *path;
  HwRouteAccess access;
  HwRouteFunc func;
} HwRoute;

typedef struct {
  const char *name;
  const char *arguments;
  const char *summary;
  const HwOption *options;
  HwCommandFunc func;
} HwCommandEntry;

#define HW_PLUGIN_STATE_FOLDER "plugin-state"

struct HwPlugin {
  HwHost *host;
  char *path;
  HwPluginDescriptor descriptor;
  GResource *resource;
  char *resource_root;
  GHashTable *sql;
  GHashTable *settings;

  gboolean is_support; /* it is no feature, and was loaded because it is needed */
  gboolean registering;
  gpointer data;
  GDestroyNotify destroy_data;
  HwRenderFunc render;
  gboolean shares_local_tools;
  HwJson *withheld_tools; /* the hint for each, by name */
  HwTaskFunc install;
  HwWorkCheckFunc check_work;
  HwWriteHookFunc write_hook;
  HwHealthCheckFunc check_health;
  const char *front_page;
  GArray *interfaces;
  GArray *services;
  GArray *tasks;
  GArray *routes;
  GArray *commands;
  GHashTable *command_roles; /* by name, the lowest HwRole that may run a shared one */
  GPtrArray *operation_kinds;
};

HW_API HwPlugin *hw_plugin_new (HwHost *host, const char *path,
                                const HwPluginDescriptor *descriptor);
HW_API void hw_plugin_free (HwPlugin *plugin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPlugin, hw_plugin_free)

struct HwCommand {
  HwPlugin *plugin;
  const HwView *view; /* of who runs it */
  char **arguments;
  GHashTable *options;
  GCancellable *cancellable;
  HwJson *(*call) (HwCommand *command, const char *tool, const char *project,
                   const HwJson *arguments, HwConfirm confirm, GError **error);
  gboolean printed;
  HwJson *output; /* if set, it gets `result` and `text`, and nothing is printed */
};

struct HwRequest {
  HwPlugin *plugin;
  const char *method;
  char *path;
  const char *query;
  GHashTable *parameters;
  GHashTable *headers; /* by lower-case name */
  GBytes *body;
  GCancellable *cancellable;
  HwJson *caller;
  const HwView *view;
  char *base;
  gboolean authenticates; /* the server does */

  guint status;
  GPtrArray *response_headers; /* names and values in turn */
  GBytes *response_body;
  HwStream *stream;
};

#define HW_STREAM_BACKLOG_BYTES ((gsize) 4 * 1024 * 1024)

typedef enum {
  HW_STREAM_OPEN,
  HW_STREAM_CLOSED,
  HW_STREAM_OVERFLOWED,
} HwStreamState;

/* From now on @source is made ready whenever there is something to take. */
HW_API void hw_stream_attach (HwStream *stream, GSource *source);
HW_API GBytes *hw_stream_take (HwStream *stream, HwStreamState *state);
/* Gives up the host's reference, after which writes fail. */
HW_API void hw_stream_abandon (HwStream *stream);
