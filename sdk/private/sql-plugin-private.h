/* Plugins that are a folder of SQL files. data/docs/sql-plugins.md has their format. */
#pragma once

/* The file that makes a folder such a plugin. */
#define HW_SQL_PLUGIN_MANIFEST "manifest.conf"
