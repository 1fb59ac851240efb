/* Profiles: where each is, and how its administrator gets in. */
#include "postgres/profile.h"
#include "private/extension-private.h"

#include <glib/gi18n-lib.h>

struct HwProfiles {
  const HwConfig *config;
  HwHost *host;
  HwProfileWokenFunc on_woken;
};

static _Thread_local gboolean is_background_thread;

HwProfiles *
hw_profiles_new (const HwConfig *config, HwHost *host, HwProfileWokenFunc on_woken)
{
  HwProfiles *profiles = g_new (HwProfiles, 1);

  *profiles = (HwProfiles){ config, host, on_woken };
  return profiles;
}

void
hw_profiles_free (HwProfiles *profiles)
{
  g_free (profiles);
}

static void
add_once (HwJson *names, const char *name)
{
  if (!hw_json_contains (names, name))
    hw_json_append_string (names, name);
}

HwJson *
hw_profile_list (const HwProfiles *profiles)
{
  g_auto (GStrv) external = hw_config_list_external_profiles (profiles->config);
  HwJson *names = hw_json_new_array ();

  add_once (names, profiles->config->profile);
  add_once (names, profiles->config->store_profile);
  for (GStrv name = external; *name != NULL; name++)
    add_once (names, *name);
  return names;
}

const HwManagedInterface *
hw_profiles_get_managed (const HwProfiles *profiles, GError **error)
{
  const HwManagedInterface *managed =
      hw_host_get_interface (profiles->host, HW_MANAGED_INTERFACE, 1);

  if (managed == NULL)
    hw_fail (error, HW_CODE_UNAVAILABLE,
             _ ("Take \"managed\" out of [server] without, or name an external profile in "
                "[postgres] profile and store_profile."),
             _ ("the profile \"%s\" needs the plugin \"managed\", which is not loaded"),
             HW_MANAGED_PROFILE);
  return managed;
}

void
hw_profiles_supervise (const HwProfiles *profiles, GCancellable *cancellable)
{
  const HwManagedInterface *managed =
      hw_host_get_interface (profiles->host, HW_MANAGED_INTERFACE, 1);

  if (managed != NULL)
    managed->supervise (managed, cancellable);
}

void
hw_profiles_mark_background_thread (gboolean is_background)
{
  is_background_thread = is_background;
}

gboolean
hw_profile_is_managed (const char *profile)
{
  return strcmp (profile, HW_MANAGED_PROFILE) == 0;
}

/* Returns whether it is managed. An operator's own profile keeps its name, whatever that is. */
static gboolean
find_slot (const HwProfiles *profiles, const char *profile, guint *slot)
{
  static const char prefix[] = HW_MANAGED_PROFILE "-pg";
  g_autoptr (HwJson) configured = NULL;
  guint64 major;

  *slot = HW_MANAGED_MAIN_SLOT;
  if (hw_profile_is_managed (profile))
    return TRUE;
  if (!g_str_has_prefix (profile, prefix))
    return FALSE;
  if (!g_ascii_string_to_unsigned (profile + strlen (prefix), 10, 1, HW_MANAGED_LAST_SLOT, &major,
                                   NULL))
    return FALSE;
  *slot = (guint) major;
  configured = hw_profile_list (profiles);
  return !hw_json_contains (configured, profile);
}

static gboolean
describe_slot (const HwProfiles *profiles, guint slot, HwManagedServer *server, GError **error)
{
  const HwManagedInterface *managed = hw_profiles_get_managed (profiles, error);

  if (managed == NULL)
    return FALSE;
  return managed->describe (managed, slot, server, error);
}

HwJson *
hw_profile_describe (const HwProfiles *profiles, const char *profile, GError **error)
{
  g_autoptr (HwJson) description = hw_json_new_object ();
  HwManagedServer server;
  guint slot;
  gboolean is_managed = find_slot (profiles, profile, &slot);

  hw_json_set_boolean (description, "managed", is_managed);
  if (!is_managed)
    return g_steal_pointer (&description);
  if (!describe_slot (profiles, slot, &server, error))
    return NULL;
  if (server.state != HW_MANAGED_ABSENT) {
    hw_json_set_boolean (description, "running", server.state == HW_MANAGED_RUNNING);
    hw_json_set_integer (description, "version", server.major);
    hw_json_set_integer (description, "port", server.port);
    hw_json_set_string (description, "data_directory", server.data_folder);
    hw_json_set_string (description, "state_file", server.state_file);
  }
  return g_steal_pointer (&description);
}

/* A server that cannot be described is in no state. The attempt to connect then reports why. */
static gboolean
is_in_state (const HwProfiles *profiles, const char *profile, HwManagedState state)
{
  HwManagedServer server;
  guint slot;

  if (!find_slot (profiles, profile, &slot))
    return FALSE;
  if (!describe_slot (profiles, slot, &server, NULL))
    return FALSE;
  return server.state == state;
}

gboolean
hw_profile_is_absent (const HwProfiles *profiles, const char *profile)
{
  return is_in_state (profiles, profile, HW_MANAGED_ABSENT);
}

static gboolean
refuse_stopped (GError **error)
{
  return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah postgres start`."),
                  _ ("the managed PostgreSQL is stopped"));
}

gboolean
hw_profile_check_not_stopped (const HwProfiles *profiles, const char *profile, GError **error)
{
  if (is_in_state (profiles, profile, HW_MANAGED_STOPPED))
    return refuse_stopped (error);
  return TRUE;
}

/* The real time from which `howdah postgres stop` keeps this thread from starting a server. */
static gint64
get_binding_stop_time (const HwHost *host)
{
  if (host->is_daemon)
    return 0;
  return is_background_thread ? host->serving_since : G_MAXINT64;
}

gboolean
hw_profile_wake (const HwProfiles *profiles, const char *profile, GError **error)
{
  const HwManagedInterface *managed;
  guint slot;

  if (!find_slot (profiles, profile, &slot))
    return TRUE;
  managed = hw_profiles_get_managed (profiles, error);
  if (managed == NULL)
    return FALSE;
  /* The daemon follows the server, and never the other way round. */
  if (profiles->host->is_daemon && hw_profile_is_absent (profiles, profile))
    return refuse_stopped (error);
  if (!managed->start (managed, slot, get_binding_stop_time (profiles->host), error))
    return FALSE;
  profiles->on_woken (profiles->host);
  return TRUE;
}

gboolean
hw_profile_set_up (const HwProfiles *profiles, const char *profile, GCancellable *cancellable,
                   GError **error)
{
  const HwManagedInterface *managed;
  HwManagedServer server;
  HwBinaries binaries;
  guint slot;

  if (!find_slot (profiles, profile, &slot))
    return TRUE;
  managed = hw_profiles_get_managed (profiles, error);
  if (managed == NULL)
    return FALSE;
  if (!managed->describe (managed, slot, &server, error))
    return FALSE;
  if (!managed->install_binaries (managed, server.major ?: slot, &binaries, cancellable, error))
    return FALSE;
  return hw_profile_wake (profiles, profile, error);
}

/* Reads KEY, or the variable that KEY_env names. Neither being there is no error. */
static gboolean
read_secret (const HwConfiguration *source, const char *group, const char *key, char **secret,
             GError **error)
{
  g_autofree char *variable_key = g_strconcat (key, "_env", NULL);
  g_autofree char *variable = hw_configuration_dup_value (source, group, variable_key);

  if (variable == NULL) {
    *secret = hw_configuration_dup_value (source, group, key);
    return TRUE;
  }
  *secret = g_strdup (g_getenv (variable));
  if (*secret == NULL || **secret == '\0')
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    _ ("Set it in the environment that Howdah runs in."),
                    _ ("the variable that [%s] %s names is not set"), group, variable_key);
  return TRUE;
}

static char *
dup_external_url (const HwConfiguration *source, const char *profile, GError **error)
{
  g_autofree char *group = g_strconcat ("profile ", profile, NULL);
  g_autofree char *url = NULL, *password = NULL;

  if (!read_secret (source, group, "url", &url, error))
    return NULL;
  if (!read_secret (source, group, "password", &password, error))
    return NULL;
  if (url == NULL) {
    hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Add it to howdah.conf again."), _ ("there is no [%s]"),
             group);
    return NULL;
  }
  return hw_url_change (url, error, "password", password, NULL);
}

static char *
dup_admin_url (const HwProfiles *profiles, const char *profile, GError **error)
{
  const HwManagedInterface *managed;
  guint slot;

  if (!find_slot (profiles, profile, &slot))
    return dup_external_url (profiles->config->source, profile, error);
  managed = hw_profiles_get_managed (profiles, error);
  if (managed == NULL)
    return NULL;
  return managed->dup_url (managed, slot, error);
}

char *
hw_profile_dup_url (const HwProfiles *profiles, const char *profile, const char *database,
                    const char *role, const char *password, GError **error)
{
  g_autofree char *admin = dup_admin_url (profiles, profile, error);

  if (admin == NULL)
    return NULL;
  return hw_url_change (admin, error, "dbname", database, "user", role, "password", password, NULL);
}

HwConnection *
hw_profile_connect (const HwProfiles *profiles, const char *profile, const char *database,
                    GCancellable *cancellable, GError **error)
{
  g_autofree char *url = hw_profile_dup_url (profiles, profile, database, NULL, NULL, error);

  if (url == NULL)
    return NULL;
  return hw_connection_open (url, cancellable, error);
}
