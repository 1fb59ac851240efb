/* Where a deployment keeps its files. */
#include "base/home.h"

#include <glib/gi18n-lib.h>

static const char *
get_variable (const char *name)
{
  const char *value = g_getenv (name);

  return value != NULL && *value != '\0' ? value : NULL;
}

HwHome *
hw_home_new (const char *folder)
{
  HwHome *home = g_new0 (HwHome, 1);
  const char *cache = get_variable ("HOWDAH_CACHE");
  gboolean root = geteuid () == 0;

  if (folder == NULL)
    folder = get_variable ("HOWDAH_HOME");
  if (folder != NULL) {
    home->state_folder = g_canonicalize_filename (folder, NULL);
    home->config_file = g_build_filename (home->state_folder, "howdah.conf", NULL);
  } else {
    home->state_folder =
        g_build_filename (root ? "/var/lib" : g_get_user_data_dir (), "howdah", NULL);
    home->config_file =
        g_build_filename (root ? "/etc" : g_get_user_config_dir (), "howdah", "howdah.conf", NULL);
  }
  if (cache != NULL)
    home->cache_folder = g_canonicalize_filename (cache, NULL);
  else
    home->cache_folder = root ? g_strdup ("/var/cache/howdah")
                              : g_build_filename (g_get_user_cache_dir (), "howdah", NULL);
  return home;
}

void
hw_home_free (HwHome *home)
{
  g_free (home->config_file);
  g_free (home->state_folder);
  g_free (home->cache_folder);
  g_free (home);
}

char *
hw_home_prepare_file (const HwHome *home, const char *name, GError **error)
{
  /* Root's PostgreSQL runs under another account, which must be able to pass through. */
  if (g_mkdir_with_parents (home->state_folder, geteuid () == 0 ? 0711 : 0700) != 0) {
    hw_fail_file (error, _ ("cannot create %s"), home->state_folder);
    return NULL;
  }
  return g_build_filename (home->state_folder, name, NULL);
}
