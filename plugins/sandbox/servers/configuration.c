/* Reads the profiles from PGSandbox's file or variables, or else takes the host's own. */
#include "sandbox-resources.h"
#include "servers.h"

#include <glib/gi18n-lib.h>

#define CODE_INVALID "CONFIGURATION_INVALID"
#define SCHEMA_PATH "/org/howdah/plugins/sandbox/servers/profiles.schema.json"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MANAGED_EXTENSIONS "pgcrypto, pg_stat_statements, pg_trgm, uuid-ossp, vector"

static const struct {
  const char *name, *key;
  HwJsonKind kind;
} variables[] = {
  { "PGSANDBOX_DEFAULT_PROFILE", "name", HW_JSON_STRING },
  { "PGSANDBOX_ADMIN_DATABASE_URL", "adminUrl", HW_JSON_STRING },
  { "PGSANDBOX_DATABASE_PREFIX", "databasePrefix", HW_JSON_STRING },
  { "PGSANDBOX_POSTGRES_VERSION", "postgresVersion", HW_JSON_STRING },
  { "PGSANDBOX_DEFAULT_TTL_MINUTES", "defaultTtlMinutes", HW_JSON_NUMBER },
  { "PGSANDBOX_MAX_TTL_MINUTES", "maxTtlMinutes", HW_JSON_NUMBER },
  { "PGSANDBOX_MAX_ACTIVE_DATABASES_PER_OWNER", "maxActiveDatabasesPerOwner", HW_JSON_NUMBER },
  { "PGSANDBOX_ALLOW_EXTERNAL_ADMIN_URL", "allowExternalAdminUrl", HW_JSON_BOOLEAN },
  { "PGSANDBOX_ALLOWED_ADMIN_HOSTS", "allowedAdminHosts", HW_JSON_ARRAY },
  { "PGSANDBOX_ALLOWED_EXTENSIONS", "allowedExtensions", HW_JSON_ARRAY },
};

void
profile_free (Profile *profile)
{
  hw_pool_unref (profile->control);
  hw_json_free (profile->settings);
  g_free (profile->host_name);
  g_free (profile);
}

static HwJson *
read_variables (GError **error)
{
  g_autoptr (HwJson) settings = hw_json_new_object ();

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++) {
    const char *given = g_getenv (variables[i].name), *key = variables[i].key;
    g_autofree char *text = g_strstrip (g_strdup (given ?: ""));
    guint64 number;

    /* An empty list is a choice: it allows nothing. */
    if (given != NULL && variables[i].kind == HW_JSON_ARRAY)
      hw_json_set (settings, key, hw_split_items (text));
    else if (*text == '\0')
      continue;
    else if (variables[i].kind == HW_JSON_STRING)
      hw_json_set_string (settings, key, text);
    else if (variables[i].kind == HW_JSON_BOOLEAN)
      hw_json_set_boolean (
          settings, key,
          g_regex_match_simple ("^(1|true|yes|on|enabled)$", text, G_REGEX_CASELESS, 0));
    else if (g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT, &number, NULL))
      hw_json_set_integer (settings, key, (gint64) number);
    else {
      hw_fail (error, CODE_INVALID, NULL, _ ("%s must be a whole number"), variables[i].name);
      return NULL;
    }
  }
  return g_steal_pointer (&settings);
}

/* The variables make one profile if they give a URL. Otherwise they hold for all of the host's. */
static HwJson *
compose_document (const State *state, GError **error)
{
  g_autoptr (HwJson) settings = read_variables (error), names = hw_host_list_profiles (state->host);
  const char *wanted = hw_json_get_string (settings, "name");
  guint major = parse_major (hw_json_get_string (settings, "postgresVersion"));
  HwJson *document, *profiles;

  if (settings == NULL)
    return NULL;
  document = hw_json_new_object ();
  profiles = hw_json_set_array (document, "profiles");
  hw_json_set_string (document, "defaultProfile", wanted);
  if (hw_json_get (settings, "adminUrl") != NULL) {
    hw_json_set_string (hw_json_append (profiles, hw_json_copy (settings)), "name",
                        wanted ?: "default");
    return document;
  }
  if (major != 0 || (wanted != NULL && !hw_json_contains (names, wanted))) {
    g_autofree char *usual = g_strdup_printf (HW_MANAGED_PROFILE "-pg%u", major);
    HwJson *managed = hw_json_append (profiles, hw_json_copy (settings));

    hw_json_set_string (managed, "name", wanted ?: usual);
    hw_json_set_boolean (managed, "managedLocal", TRUE);
    return document;
  }
  for (guint i = 0; i < hw_json_length (names); i++)
    hw_json_set_copy (hw_json_append (profiles, hw_json_copy (settings)), "name",
                      hw_json_at (names, i));
  return document;
}

static HwJson *
read_document (const char *path, GError **error)
{
  g_autofree char *text = NULL;
  gsize length, skipped;

  if (!g_file_get_contents (path, &text, &length, error))
    return NULL;
  skipped = g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;
  return hw_json_parse (text + skipped, (gssize) (length - skipped), error);
}

static gboolean
check_admin_host (const HwJson *settings, GError **error)
{
  const HwJson *allowed = hw_json_get (settings, "allowedAdminHosts");
  g_autoptr (HwJson) url = hw_url_describe (hw_json_get_string (settings, "adminUrl"), error);
  g_autoptr (HwJson) hosts =
      hw_split_items (hw_json_get_string (url, "hostaddr") ?: hw_json_get_string (url, "host"));

  for (guint i = 0; i < hw_json_length (hosts); i++) {
    g_autofree char *host = g_ascii_strdown (hw_json_string_at (hosts, i), -1);
    gboolean passes = g_regex_match_simple ("^(localhost|127\\.0\\.0\\.1|::1|/.*)$", host, 0, 0)
                      || (hw_json_length (allowed) == 0
                          && hw_json_get_boolean (settings, "allowExternalAdminUrl"));

    for (guint j = 0; j < hw_json_length (allowed); j++)
      passes |= g_ascii_strcasecmp (hw_json_string_at (allowed, j), host) == 0;
    if (!passes)
      return hw_fail (error, CODE_INVALID,
                      _ ("If sandboxes belong there, add it to allowedAdminHosts or "
                         "PGSANDBOX_ALLOWED_ADMIN_HOSTS."),
                      _ ("the administrator's URL names %s, which is not this machine"), host);
  }
  return url != NULL;
}

static Profile *
add_profile (State *state, const HwJson *settings, const char *name)
{
  Profile *profile = g_new0 (Profile, 1);

  profile->state = state;
  profile->settings = hw_json_copy (settings);
  profile->name =
      hw_json_as_string (hw_json_set (profile->settings, "name", hw_json_new_string (name)));
  profile->control = control_database_new_pool (profile);
  g_ptr_array_add (state->profiles, profile);
  return profile;
}

static gboolean
locate (Profile *profile, GError **error)
{
  g_autoptr (HwJson) names = hw_host_list_profiles (profile->state->host);
  HwJson *settings = profile->settings;
  guint major = parse_major (hw_json_get_string (settings, "postgresVersion"));
  gboolean has_url = *(hw_json_get_string (settings, "adminUrl") ?: "") != '\0';

  profile->managed = hw_json_get_boolean (settings, "managedLocal")
                     || (!has_url && strcmp (profile->name, HW_MANAGED_PROFILE) == 0);
  if (profile->managed && major != 0 && (major < OLDEST_MAJOR || major > NEWEST_MAJOR))
    return hw_fail (error, CODE_INVALID, NULL, _ ("postgresVersion must be from %d to %d"),
                    OLDEST_MAJOR, NEWEST_MAJOR);
  if (profile->managed)
    profile->host_name = major != 0 ? g_strdup_printf (HW_MANAGED_PROFILE "-pg%u", major)
                                    : g_strdup (HW_MANAGED_PROFILE);
  else if (has_url)
    return check_admin_host (settings, error);
  else if (hw_json_contains (names, profile->name))
    profile->host_name = g_strdup (profile->name);
  else
    return hw_fail (error, CODE_INVALID,
                    _ ("Give one, set managedLocal, or use the name of a profile in howdah.conf."),
                    _ ("it has no adminUrl"));
  return TRUE;
}

static gboolean
add_configured (State *state, const HwJson *settings, GError **error)
{
  const char *name = hw_json_get_string (settings, "name");
  Profile *profile;

  if (find_profile (state, name) != NULL)
    return hw_fail (error, CODE_INVALID, _ ("Give each a name of its own."),
                    _ ("it is there twice"));
  profile = add_profile (state, settings, name);
  profile->configured = TRUE;
  if (hw_json_get_integer (settings, "defaultTtlMinutes")
      > hw_json_get_integer (settings, "maxTtlMinutes"))
    return hw_fail (error, CODE_INVALID, _ ("Lower the one or raise the other."),
                    _ ("its default TTL is longer than its maximum"));
  if (!locate (profile, error))
    return FALSE;
  if (hw_json_get (settings, "allowedExtensions") == NULL)
    hw_json_set (profile->settings, "allowedExtensions",
                 hw_split_items (profile->managed ? MANAGED_EXTENSIONS : NULL));
  return TRUE;
}

/* A profile costs nothing until it is used, and a fixed list needs no lock. */
static void
add_managed_versions (State *state, const Profile *model)
{
  state->manages_local = TRUE;
  for (guint major = OLDEST_MAJOR; major <= NEWEST_MAJOR; major++) {
    g_autofree char *name = g_strdup_printf (HW_MANAGED_PROFILE "-pg%u", major);
    Profile *profile =
        find_profile (state, name) == NULL ? add_profile (state, model->settings, name) : NULL;

    if (profile == NULL)
      continue;
    profile->managed = TRUE;
    profile->host_name = g_steal_pointer (&name);
    set_major (profile->settings, "postgresVersion", major);
  }
}

static gboolean
add_profiles (State *state, HwJson *document, GError **error)
{
  g_autoptr (GBytes) text = g_resource_lookup_data (sandbox_get_resource (), SCHEMA_PATH,
                                                    G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
  g_autoptr (HwJson) definition = hw_json_parse (g_bytes_get_data (text, NULL), -1, NULL);
  g_autoptr (HwSchema) schema = hw_schema_new (definition, error);
  const HwJson *profiles;
  const char *wanted;

  if (schema == NULL || !hw_schema_apply (schema, document, HW_SCHEMA_LENIENT, error))
    return FALSE;
  profiles = hw_json_get (document, "profiles");
  for (guint i = 0; i < hw_json_length (profiles); i++)
    if (!add_configured (state, hw_json_at (profiles, i), error)) {
      g_prefix_error (error, _ ("profile \"%s\": "),
                      hw_json_get_string (hw_json_at (profiles, i), "name"));
      return FALSE;
    }
  wanted = hw_json_get_string (document, "defaultProfile");
  state->default_profile =
      wanted != NULL ? find_profile (state, wanted) : state->profiles->pdata[0];
  if (state->default_profile == NULL)
    return hw_fail (error, CODE_INVALID, _ ("Name one of them."),
                    _ ("defaultProfile is none of the profiles"));
  for (guint i = 0; !state->manages_local && i < hw_json_length (profiles); i++)
    if (((Profile *) state->profiles->pdata[i])->managed)
      add_managed_versions (state, state->profiles->pdata[i]);
  return TRUE;
}

gboolean
configure_profiles (State *state, GError **error)
{
  const char *path = g_getenv ("PGSANDBOX_CONFIG") ?: "";
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) document =
      *path != '\0' ? read_document (path, &failure) : compose_document (state, &failure);

  configure_binaries (state);
  if (document != NULL && add_profiles (state, document, &failure))
    return TRUE;
  return hw_fail (error, CODE_INVALID,
                  hw_error_is (failure, HW_CODE_VALIDATION) || hw_error_get_hint (failure) == NULL
                      ? _ ("Correct it; the manual's page on sandboxes lists the keys.")
                      : hw_error_get_hint (failure),
                  "%s: %s", *path != '\0' ? path : _ ("the PGSANDBOX_ variables"),
                  failure->message);
}
