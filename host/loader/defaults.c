/* What a deployment gets unless it says otherwise. */
#include "loader/defaults.h"
#include "base/config.h"
#include "loader/loader.h"

/* Written by the build beside the bundled plugins, so that the host itself names none. */
#define DEFAULTS_FILE "defaults.conf"

static GKeyFile *
read_defaults (void)
{
  g_autofree char *folder = hw_loader_dup_bundled_folder ();
  g_autofree char *path = g_build_filename (folder, DEFAULTS_FILE, NULL);
  GKeyFile *file = g_key_file_new ();

  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  return file;
}

static void
add_list (GStrvBuilder *builder, const char *group, const char *key)
{
  g_autoptr (GKeyFile) file = read_defaults ();
  g_autofree char *value = g_key_file_get_value (file, group, key, NULL);
  g_auto (GStrv) words = hw_split_list (value ?: "");

  g_strv_builder_addv (builder, (const char **) words);
}

static GStrv
end_with_sql_plugins (GStrvBuilder *features)
{
  g_auto (GStrv) names = hw_loader_list_available ();

  for (GStrv name = names; *name != NULL; name++)
    if (hw_loader_is_sql_plugin (*name))
      g_strv_builder_add (features, *name);
  return g_strv_builder_end (features);
}

GStrv
hw_loader_list_defaults (gboolean serving)
{
  g_autoptr (GStrvBuilder) features = g_strv_builder_new ();

  add_list (features, "defaults", "features");
  if (serving)
    add_list (features, "defaults", "serving");
  return end_with_sql_plugins (features);
}

GStrv
hw_loader_list_guest_defaults (const char *const *also)
{
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();

  add_list (entries, "defaults", "guest");
  for (; also != NULL && *also != NULL; also++)
    add_list (entries, "guest with", *also);
  return end_with_sql_plugins (entries);
}

GStrv
hw_loader_list_contract_scopes (void)
{
  g_autoptr (GStrvBuilder) scopes = g_strv_builder_new ();

  add_list (scopes, "defaults", "scopes");
  return g_strv_builder_end (scopes);
}

char *
hw_loader_dup_feature_of (const char *tool)
{
  g_autoptr (GKeyFile) file = read_defaults ();

  return g_key_file_get_value (file, "tools", tool, NULL);
}
