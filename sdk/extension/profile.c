/* Profiles, as plugins reach them. */
#include "private/extension-private.h"

HwJson *
hw_host_describe_profile (HwHost *host, const char *profile, GError **error)
{
  g_return_val_if_fail (profile != NULL, NULL);

  return host->services->describe_profile (host, profile, error);
}

char *
hw_host_dup_profile_url (HwHost *host, const char *profile, GError **error)
{
  g_return_val_if_fail (profile != NULL, NULL);

  return host->services->dup_profile_url (host, profile, error);
}

gboolean
hw_host_wake_profile (HwHost *host, const char *profile, GError **error)
{
  g_return_val_if_fail (profile != NULL, FALSE);

  return host->services->wake_profile (host, profile, error);
}
