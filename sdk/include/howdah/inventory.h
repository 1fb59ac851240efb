/* Which plugins are installed, and how much their tools are used. The host offers this as an
 * interface. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HW_INVENTORY_INTERFACE:
 *
 * The name to give to hw_host_get_interface(). The host always offers version 1.
 *
 * Since: 1.2
 */
#define HW_INVENTORY_INTERFACE "howdah:inventory"

/**
 * HwInventoryInterface:
 * @dup_plugin_path: Returns the file of the plugin `name`, whether it is loaded or not, or NULL if
 *   there is none.
 * @describe_declarations: Reads the files NAME.plugin of all installed plugins. For each of their
 *   groups `[word NAME]`, the result has a member NAME that holds its keys as strings.
 * @count_calls: Returns `[{tool, calls, failed, microseconds, within{}}]` for the tools that have
 *   been called in this process. The members of `within` are named by milliseconds, and count the
 *   calls that took no longer.
 *
 * You own what a function returns. Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct {
  char *(*dup_plugin_path) (HwHost *host, const char *name);
  HwJson *(*describe_declarations) (HwHost *host, const char *word);
  HwJson *(*count_calls) (HwHost *host);
} HwInventoryInterface;

G_END_DECLS
