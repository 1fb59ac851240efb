/* What a plugin exports, and what it can register. Its GResource holds `tools`, `fragments`,
 * `sql` and `migrations/store` under /org/howdah/plugins/NAME. The hw_plugin_add and
 * hw_plugin_set functions may be called only from the descriptor's init function.
 *
 * `sql/after-restore.sql`, if there is one, is a statement that runs on the store once after each
 * `howdah restore`, before anything else uses it. It is for records of things outside the backup,
 * which have moved on since. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwHandlerFunc:
 *
 * Runs on a worker and may block. It fills in hw_call_get_result().
 *
 * Returns: whether the call succeeded
 * Since: 1.0
 */
typedef gboolean (*HwHandlerFunc) (HwCall *call, GError **error);

/**
 * HwHandler:
 * @name: what a manifest gives as `handler`; by default the tool's own name
 *
 * This structure will never grow. An array of them ends with a NULL name.
 *
 * Since: 1.0
 */
typedef struct {
  const char *name;
  HwHandlerFunc func;
} HwHandler;

/**
 * HwPluginDescriptor:
 * @size: set by %HW_PLUGIN_ABI; later versions only add members at the end
 * @name: the feature's name, and the file's without ".so"
 * @get_resource: (nullable): the function that glib-compile-resources wrote
 * @handlers: (nullable): the handlers of its tools and operator actions
 * @init: (nullable): registers everything else; it must not need a database
 * @shutdown: (nullable): runs after the last call
 *
 * Since: 1.0
 */
typedef struct {
  guint32 size;
  guint16 abi_major;
  guint16 abi_minor;
  const char *name;
  const char *summary;
  GResource *(*get_resource) (void);
  const HwHandler *handlers;
  gboolean (*init) (HwPlugin *plugin, GError **error);
  void (*shutdown) (HwPlugin *plugin);
} HwPluginDescriptor;

#define HW_PLUGIN_ABI                                                                              \
  .size = sizeof (HwPluginDescriptor), .abi_major = HW_ABI_MAJOR, .abi_minor = HW_ABI_MINOR

/* Defines the one symbol that a plugin exports, from designated initializers of the descriptor. */
#define HW_DEFINE_PLUGIN(...)                                                                      \
  G_BEGIN_DECLS                                                                                    \
  HW_API const HwPluginDescriptor *howdah_plugin_describe (void);                                  \
  G_END_DECLS                                                                                      \
  const HwPluginDescriptor *howdah_plugin_describe (void)                                          \
  {                                                                                                \
    static const HwPluginDescriptor descriptor = { HW_PLUGIN_ABI, __VA_ARGS__ };                   \
    return &descriptor;                                                                            \
  }

/**
 * HwServiceStartFunc:
 *
 * Runs on the host's main context, which is the thread's default meanwhile, and must not block.
 *
 * Returns: whether the service started; if not, the host does not start
 * Since: 1.0
 */
typedef gboolean (*HwServiceStartFunc) (HwPlugin *plugin, GError **error);

/**
 * HwServiceStopFunc:
 *
 * Runs on the host's main context once calls have drained.
 *
 * Since: 1.0
 */
typedef void (*HwServiceStopFunc) (HwPlugin *plugin);

/**
 * HwTaskFunc:
 *
 * Runs on a worker and may block.
 *
 * Returns: whether this round succeeded; a failure is logged, and the next round still comes
 * Since: 1.0
 */
typedef gboolean (*HwTaskFunc) (HwPlugin *plugin, GCancellable *cancellable, GError **error);

/**
 * HwRouteFunc:
 *
 * Runs on a worker and may block. It answers through @request, or fails for a JSON error.
 *
 * Returns: whether it answered
 * Since: 1.0
 */
typedef gboolean (*HwRouteFunc) (HwRequest *request, GError **error);

/**
 * HwRouteAccess:
 * @HW_ROUTE_AUTHENTICATED: needs a bearer token, as /mcp does
 * @HW_ROUTE_PUBLIC: open to anyone who passes the Host and Origin checks
 *
 * Since: 1.0
 */
typedef enum {
  HW_ROUTE_AUTHENTICATED,
  HW_ROUTE_PUBLIC,
} HwRouteAccess;

/**
 * HwCommandFunc:
 *
 * Returns: whether the command succeeded; if not, the error is printed and the exit status is 1
 * Since: 1.0
 */
typedef gboolean (*HwCommandFunc) (HwCommand *command, GError **error);

/**
 * HwOption:
 * @name: the long option without its dashes
 * @placeholder: (nullable): what stands for its value in help, or NULL for a flag
 *
 * This structure will never grow. An array of them ends with a NULL name.
 *
 * Since: 1.0
 */
typedef struct {
  const char *name;
  const char *placeholder;
  const char *description;
} HwOption;

/**
 * HwRenderFunc:
 * @result: (nullable): the result, or NULL when the call failed with @error
 *
 * Returns: (transfer full): the text that the agent reads
 * Since: 1.0
 */
typedef char *(*HwRenderFunc) (const char *tool, const HwJson *result, const GError *error);

/**
 * hw_plugin_get_host:
 *
 * Returns: (transfer none): the host
 * Since: 1.0
 */
HW_API HwHost *hw_plugin_get_host (HwPlugin *plugin);

/**
 * hw_plugin_get_name:
 *
 * Returns: (transfer none): the feature's name
 * Since: 1.0
 */
HW_API const char *hw_plugin_get_name (HwPlugin *plugin);

/**
 * hw_plugin_dup_state_folder:
 *
 * Creates it on first need. It is this machine's, unlike the store, and closed to other users.
 *
 * Returns: (transfer full) (nullable): the path of a folder for the plugin's own files
 * Since: 1.1
 */
HW_API char *hw_plugin_dup_state_folder (HwPlugin *plugin, GError **error);

/**
 * hw_plugin_get_sql:
 * @file: a file in the plugin's `sql` folder; a missing one is a programming error
 *
 * Returns: (transfer none): its text
 * Since: 1.0
 */
HW_API const char *hw_plugin_get_sql (HwPlugin *plugin, const char *file);

/**
 * hw_plugin_set_data:
 * @data: (transfer full): the plugin's state; one process may run several hosts, so use no globals
 * @destroy: (nullable): frees @data after shutdown
 *
 * Since: 1.0
 */
HW_API void hw_plugin_set_data (HwPlugin *plugin, gpointer data, GDestroyNotify destroy);

/**
 * hw_plugin_get_data:
 *
 * Returns: (transfer none) (nullable): what hw_plugin_set_data() was given
 * Since: 1.0
 */
HW_API gpointer hw_plugin_get_data (HwPlugin *plugin);

/**
 * hw_plugin_set_renderer:
 *
 * Sets what writes the text and the errors of tools whose manifest says `"rendering": "own"`.
 *
 * Since: 1.0
 */
HW_API void hw_plugin_set_renderer (HwPlugin *plugin, HwRenderFunc render);

/**
 * hw_plugin_share_local_tools:
 *
 * Offers the tools whose manifest says `"local": true` over HTTP too.
 *
 * Since: 1.1
 */
HW_API void hw_plugin_share_local_tools (HwPlugin *plugin);

/**
 * hw_plugin_withhold_tool:
 * @hint: how the operator can have it offered
 *
 * Hides one of the plugin's tools that its settings turn off.
 *
 * Since: 1.1
 */
HW_API void hw_plugin_withhold_tool (HwPlugin *plugin, const char *name, const char *hint);

/**
 * hw_plugin_add_interface:
 * @version: raised whenever @table grows; it may only grow at the end
 * @table: (transfer none): usually a static structure of function pointers
 *
 * Since: 1.0
 */
HW_API void hw_plugin_add_interface (HwPlugin *plugin, const char *name, guint version,
                                     gconstpointer table);

/**
 * hw_plugin_add_service:
 *
 * Adds a service that runs while the host serves, and not for one-off commands.
 *
 * Since: 1.0
 */
HW_API void hw_plugin_add_service (HwPlugin *plugin, const char *name, HwServiceStartFunc start,
                                   HwServiceStopFunc stop);

/**
 * hw_plugin_add_task:
 *
 * Adds work that runs every @interval_milliseconds while the host serves. Rounds never overlap.
 *
 * Since: 1.0
 */
HW_API void hw_plugin_add_task (HwPlugin *plugin, const char *name, guint interval_milliseconds,
                                HwTaskFunc func);

/**
 * hw_plugin_add_immediate_task:
 *
 * Like hw_plugin_add_task(), but the first round comes as soon as the host serves.
 *
 * Since: 1.2
 */
HW_API void hw_plugin_add_immediate_task (HwPlugin *plugin, const char *name,
                                          guint interval_milliseconds, HwTaskFunc func);

/**
 * HwWriteHookFunc:
 * @arguments: those of the call
 *
 * Runs on the call's worker, and may block. The caller waits for it, so keep it cheap.
 *
 * Since: 1.2
 */
typedef void (*HwWriteHookFunc) (HwPlugin *plugin, const HwProject *project,
                                 const HwJson *arguments);

/**
 * hw_plugin_set_write_hook:
 *
 * Sets what runs after any plugin's tool has written to a project and succeeded.
 *
 * Since: 1.2
 */
HW_API void hw_plugin_set_write_hook (HwPlugin *plugin, HwWriteHookFunc hook);

/**
 * hw_plugin_set_installer:
 *
 * Sets what `howdah setup` runs to fetch what the plugin needs. Its failure is only a warning.
 *
 * Since: 1.1
 */
HW_API void hw_plugin_set_installer (HwPlugin *plugin, HwTaskFunc install);

/**
 * hw_plugin_add_route:
 * @path: an exact path, or a prefix if it ends in a slash
 *
 * Since: 1.0
 */
HW_API void hw_plugin_add_route (HwPlugin *plugin, const char *method, const char *path,
                                 HwRouteAccess access, HwRouteFunc func);

/**
 * hw_plugin_add_command:
 * @name: one or two words, such as "project create"
 * @arguments: the positional arguments, such as "NAME [FILE]"; brackets mark the optional ones,
 *   and a last one such as "[FILE...]" may be repeated
 * @summary: one line, already translated
 * @options: (nullable): copied; every command also has --json and --yes
 *
 * Since: 1.0
 */
HW_API void hw_plugin_add_command (HwPlugin *plugin, const char *name, const char *arguments,
                                   const char *summary, const HwOption *options,
                                   HwCommandFunc func);

G_END_DECLS
