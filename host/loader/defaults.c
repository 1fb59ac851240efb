/* What a deployment gets unless it says otherwise. */
#include "loader/defaults.h"
#include "base/config.h"
#include "loader/loader.h"

/* Written by the build beside the bundled plugins, so that the host itself names none. */
#define DEFAULTS_FILE "defaults.conf"

static char *
dup_default (const char *key)
{
  g_autofree char *folder = hw_loader_dup_bundled_folder ();
  g_autofree char *path = g_build_filename (folder, DEFAULTS_FILE, NULL);
  g_autoptr (GKeyFile) file = g_key_file_new ();

  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  return g_key_file_get_value (file, "defaults", key, NULL) ?: g_strdup ("");
}

GStrv
hw_loader_list_defaults (gboolean serving)
{
  g_autofree char *always = dup_default ("features");
  g_autofree char *more = serving ? dup_default ("serving") : NULL;
  g_autofree char *features = g_strjoin (",", always, more, NULL);

  return hw_split_list (features);
}

GStrv
hw_loader_list_contract_scopes (void)
{
  g_autofree char *scopes = dup_default ("scopes");

  return hw_split_list (scopes);
}
