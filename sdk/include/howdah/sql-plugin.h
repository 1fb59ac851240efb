/* Plugins that are a folder of SQL files. The host loads them by itself. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_sql_plugin_check:
 * @folder: the plugin's own folder
 *
 * Reads the folder as the host would, and has PostgreSQL parse its statements without running any.
 * Those that follow a CREATE TABLE in their file may depend on it, and are left unchecked.
 *
 * Returns: (transfer full) (nullable): `[{tool, effect, statements, unchecked}]`, or NULL at the
 *   first mistake, whose message begins with the file and the line
 * Since: 1.2
 */
HW_API HwJson *hw_sql_plugin_check (const char *folder, HwConnection *connection, GError **error);

G_END_DECLS
