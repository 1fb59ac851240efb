#include "base/resources.h"
#include "host-resources.h"
#include "private/resource-private.h"

GResource *
hw_resources_get (void)
{
  return host_get_resource ();
}

const char *
hw_resources_get_sql (const char *file)
{
  return hw_resource_get_text (host_get_resource (), "/org/howdah/host/sql", file);
}
