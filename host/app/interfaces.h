/* The interfaces that the host itself offers to plugins. */
#pragma once

#include <howdah/types.h>

/* Finds one of the host's, or else one of a loaded plugin's. See hw_host_get_interface(). */
gconstpointer hw_interfaces_find (HwHost *host, const char *name, guint version);
