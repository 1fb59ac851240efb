/* The host's own SQL, migrations and schemas, which are compiled in from host/data. */
#pragma once

#include <gio/gio.h>

GResource *hw_resources_get (void);
const char *hw_resources_get_sql (const char *file);
