/* What the plugin's descriptor needs of migrations. */
#pragma once

#include <howdah/howdah.h>

#define DDL_HANDLERS { NULL, NULL },

static inline gboolean
ddl_init (G_GNUC_UNUSED HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  return TRUE;
}
