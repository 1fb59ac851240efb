/* Profiles: where each is, and how its administrator gets in. */
#include "postgres/profile.h"
#include "postgres/managed.h"

#include <glib/gi18n-lib.h>

gboolean
hw_profile_is_managed (const char *profile)
{
  return strcmp (profile, HW_MANAGED_PROFILE) == 0;
}

static void
add_once (HwJson *names, const char *name)
{
  if (!hw_json_contains (names, name))
    hw_json_append_string (names, name);
}

HwJson *
hw_profile_list (HwServer *server)
{
  g_auto (GStrv) external = hw_config_list_external_profiles (server->config);
  HwJson *names = hw_json_new_array ();

  add_once (names, server->config->profile);
  add_once (names, server->config->store_profile);
  for (GStrv name = external; *name != NULL; name++)
    add_once (names, *name);
  return names;
}

/* Returns -1 unless it is managed. An operator's own profile keeps its name, whatever that is. */
static int
find_slot (HwServer *server, const char *profile)
{
  static const char prefix[] = HW_MANAGED_PROFILE "-pg";
  g_autoptr (HwJson) configured = hw_profile_list (server);
  guint64 major;

  if (hw_profile_is_managed (profile))
    return HW_CLUSTER_MAIN;
  return g_str_has_prefix (profile, prefix) && !hw_json_contains (configured, profile)
                 && g_ascii_string_to_unsigned (profile + strlen (prefix), 10, 1,
                                                HW_CLUSTER_LAST_SLOT, &major, NULL)
             ? (int) major
             : -1;
}

HwJson *
hw_profile_describe (HwServer *server, const char *profile, GError **error)
{
  int slot = find_slot (server, profile);

  return slot >= 0 ? hw_managed_describe (server, (guint) slot, error)
                   : hw_json_parse ("{\"managed\":false}", -1, error);
}

gboolean
hw_profile_wake (HwServer *server, const char *profile, GError **error)
{
  int slot = find_slot (server, profile);

  return slot < 0 || hw_managed_start (server, (guint) slot, error);
}

gboolean
hw_profile_check_not_stopped (HwServer *server, const char *profile, GError **error)
{
  int slot = find_slot (server, profile);

  return slot < 0 || hw_managed_check_not_stopped (server, (guint) slot, error);
}

/* Reads KEY, or the variable that KEY_env names. Neither being there is no error. */
static gboolean
read_secret (const HwConfig *config, const char *group, const char *key, char **secret,
             GError **error)
{
  g_autofree char *variable_key = g_strconcat (key, "_env", NULL);
  g_autofree char *variable = hw_config_dup_value (config, group, variable_key);

  *secret =
      variable != NULL ? g_strdup (g_getenv (variable)) : hw_config_dup_value (config, group, key);
  if (variable != NULL && (*secret == NULL || **secret == '\0'))
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    _ ("Set it in the environment that Howdah runs in."),
                    _ ("the variable that [%s] %s names is not set"), group, variable_key);
  return TRUE;
}

static char *
dup_external_url (const HwConfig *config, const char *profile, GError **error)
{
  g_autofree char *group = g_strconcat ("profile ", profile, NULL);
  g_autofree char *url = NULL, *password = NULL;

  if (!read_secret (config, group, "url", &url, error)
      || !read_secret (config, group, "password", &password, error))
    return NULL;
  if (url == NULL) {
    hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Add it to howdah.conf again."), _ ("there is no [%s]"),
             group);
    return NULL;
  }
  return hw_url_change (url, error, "password", password, NULL);
}

char *
hw_profile_dup_url (HwServer *server, const char *profile, const char *database, const char *role,
                    const char *password, GError **error)
{
  int slot = find_slot (server, profile);
  g_autofree char *admin = slot >= 0 ? hw_managed_dup_url (server, (guint) slot, error)
                                     : dup_external_url (server->config, profile, error);

  return admin != NULL ? hw_url_change (admin, error, "dbname", database, "user", role, "password",
                                        password, NULL)
                       : NULL;
}

HwConnection *
hw_profile_connect (HwServer *server, const char *profile, const char *database,
                    GCancellable *cancellable, GError **error)
{
  g_autofree char *url = hw_profile_dup_url (server, profile, database, NULL, NULL, error);

  return url != NULL ? hw_connection_open (url, cancellable, error) : NULL;
}
