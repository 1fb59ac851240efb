/* Plugins that are a folder of SQL files. data/docs/sql-plugins.md has their format. */
#pragma once

#include <howdah/types.h>

/* The file that makes a folder such a plugin. */
#define HW_SQL_PLUGIN_MANIFEST "manifest.conf"

/* Reads all the folder's files. A mistake in one is reported with its path and line. */
HW_API HwPlugin *hw_sql_plugin_open (HwHost *host, const char *manifest_path, GError **error);
/* The manifests of its tools, by the path of the file of each; NULL for any other kind of plugin.
 */
HW_API HwJson *hw_sql_plugin_describe_tools (const HwPlugin *plugin);
/* Puts the file and the line before the error's message, and among its details. Returns FALSE. */
HW_API gboolean hw_sql_locate_error (GError **error, const char *file, guint line);
