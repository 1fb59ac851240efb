/* Finds PostgreSQL's programs, and installs them where the distribution has no pgvector. */
#include "postgres/installation.h"
#include "postgres/process.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <glob.h>

#define OLDEST_MAJOR 15
#define PREFERRED_MAJOR 18
#define OLDEST_PGVECTOR "0.8"
/* A conda prefix cannot be moved into place when it is done, so a mark says that it is. */
#define COMPLETE_MARK ".complete"

void
hw_installation_free (HwInstallation *installation)
{
  g_free (installation->bindir);
  g_free (installation->pgvector);
  g_free (installation);
}

const char *
hw_installation_get_advice (void)
{
  return _ (
      "Put micromamba on the PATH (https://mamba.readthedocs.io), or install the distribution's "
      "postgresql and postgresql-NN-pgvector; then run `howdah setup`.");
}

static char *
find_pgvector (const char *bindir, guint major)
{
  g_autofree char *debian = g_strdup_printf ("../../../../share/postgresql/%u", major);
  const char *shares[] = { "../share", "../share/postgresql", debian };

  for (gsize i = 0; i < G_N_ELEMENTS (shares); i++) {
    g_autofree char *path =
        g_build_filename (bindir, shares[i], "extension", "vector.control", NULL);
    g_autofree char *control = NULL;
    g_auto (GStrv) parts = NULL;

    if (!g_file_get_contents (path, &control, NULL, NULL))
      continue;
    parts = g_regex_split_simple ("default_version\\s*=\\s*'([^']+)'", control, 0, 0);
    if (g_strv_length (parts) > 1 && strverscmp (parts[1], OLDEST_PGVECTOR) >= 0)
      return g_strdup (parts[1]);
  }
  return NULL;
}

static HwInstallation *
inspect (const char *bindir, const char *program)
{
  g_autofree char *path = g_build_filename (bindir, program, NULL);
  g_autofree char *version =
      hw_process_run (NULL, NULL, (const char *[]){ path, "--version", NULL }, NULL);
  HwInstallation *installation;

  if (version == NULL)
    return NULL;
  installation = g_new0 (HwInstallation, 1);
  installation->bindir = g_strdup (bindir);
  installation->major =
      (guint) g_ascii_strtoull (version + strcspn (version, G_CSET_DIGITS), NULL, 10);
  installation->pgvector = find_pgvector (bindir, installation->major);
  return installation;
}

static void
add_cached (GStrvBuilder *folders, const char *cache)
{
  g_autoptr (GDir) entries = g_dir_open (cache, 0, NULL);

  for (const char *entry; entries != NULL && (entry = g_dir_read_name (entries)) != NULL;) {
    g_autofree char *mark = g_build_filename (cache, entry, COMPLETE_MARK, NULL);
    g_autofree char *bindir = g_build_filename (cache, entry, "bin", NULL);

    if (g_str_has_prefix (entry, "postgresql-") && g_file_test (mark, G_FILE_TEST_EXISTS))
      g_strv_builder_add (folders, bindir);
  }
}

static void
add_from_path (GStrvBuilder *folders, const char *program)
{
  g_autofree char *path = g_find_program_in_path (program);
  g_autofree char *folder = path != NULL ? g_path_get_dirname (path) : NULL;

  if (folder != NULL)
    g_strv_builder_add (folders, folder);
}

static GStrv
list_candidates (HwServer *server)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  glob_t packaged = { 0 };

  for (guint i = 0; i < hw_json_length (server->bindirs); i++)
    g_strv_builder_add (folders, hw_json_string_at (server->bindirs, i));
  if (server->config->bindir != NULL) {
    g_strv_builder_add (folders, server->config->bindir);
    return g_strv_builder_end (folders);
  }
  glob ("{/usr/lib/postgresql/*,/usr/pgsql-*}/bin", GLOB_BRACE, NULL, &packaged);
  for (gsize i = 0; i < packaged.gl_pathc; i++)
    g_strv_builder_add (folders, packaged.gl_pathv[i]);
  globfree (&packaged);
  add_cached (folders, server->home->cache_folder);
  add_from_path (folders, "initdb");
  add_from_path (folders, "pg_dump");
  return g_strv_builder_end (folders);
}

static guint
rank (const HwInstallation *installation, guint major)
{
  if (installation == NULL
      || (major != 0 ? installation->major != major : installation->major < OLDEST_MAJOR))
    return 0;
  return installation->major + (installation->pgvector != NULL ? 1000 : 0);
}

HwInstallation *
hw_installation_find (HwServer *server, guint major, GError **error)
{
  g_auto (GStrv) folders = list_candidates (server);
  g_autoptr (HwInstallation) best = NULL;

  for (GStrv folder = folders; *folder != NULL; folder++) {
    g_autoptr (HwInstallation) candidate = inspect (*folder, "postgres");

    if (rank (candidate, major) > rank (best, major)) {
      g_clear_pointer (&best, hw_installation_free);
      best = g_steal_pointer (&candidate);
    }
  }
  if (best != NULL)
    return g_steal_pointer (&best);

  if (major != 0)
    hw_fail (error, HW_CODE_UNAVAILABLE, hw_installation_get_advice (),
             _ ("the programs of PostgreSQL %u are needed, and were not found"), major);
  else
    hw_fail (error, HW_CODE_UNAVAILABLE, hw_installation_get_advice (),
             _ ("no PostgreSQL server of version %u or later was found"), OLDEST_MAJOR);
  if (server->config->bindir != NULL)
    hw_error_set_hint (error, _ ("Check [postgres] bindir, which is %s."), server->config->bindir);
  return NULL;
}

static gboolean
can_add (void)
{
  g_autofree char *micromamba = g_find_program_in_path ("micromamba");

  return micromamba != NULL;
}

static gboolean
add (HwServer *server, guint major, GError **error)
{
  const char *cache = server->home->cache_folder;
  g_autofree char *package =
      g_strdup_printf ("postgresql=%u", major != 0 ? major : PREFERRED_MAJOR);
  g_autofree char *prefix = g_strdup_printf ("%s/postgresql-%s", cache, strchr (package, '=') + 1);
  g_autofree char *mark = g_build_filename (prefix, COMPLETE_MARK, NULL);
  g_autofree char *lock_path = g_build_filename (cache, "install.lock", NULL);
  g_autofree char *micromamba = g_find_program_in_path ("micromamba");
  const char *clear[] = { "/bin/rm", "-rf", "--", prefix, NULL };
  const char *create[] = { micromamba,
                           "create",
                           "--yes",
                           "--quiet",
                           "--prefix",
                           prefix,
                           "--override-channels",
                           "--channel",
                           "conda-forge",
                           package,
                           "pgvector>=" OLDEST_PGVECTOR,
                           NULL };
  g_autoptr (HwFileLock) lock = NULL;
  g_autofree char *output = NULL;

  g_return_val_if_fail (micromamba != NULL, FALSE);

  if (g_mkdir_with_parents (cache, 0755) != 0 || g_chmod (cache, 0755) != 0)
    return hw_fail_file (error, _ ("cannot create %s"), cache);
  if ((lock = hw_file_lock (lock_path, error)) == NULL)
    return FALSE;
  if (g_file_test (mark, G_FILE_TEST_EXISTS))
    return TRUE;
  g_free (hw_process_run (NULL, NULL, clear, NULL));
  return (output = hw_process_run (NULL, NULL, create, error)) != NULL
         && g_file_set_contents (mark, "", 0, error);
}

static HwJson *
describe (const HwInstallation *installation)
{
  HwJson *description = hw_json_new_object ();

  hw_json_set_integer (description, "version", installation->major);
  hw_json_set_string (description, "bindir", installation->bindir);
  return description;
}

HwJson *
hw_installation_list (HwServer *server)
{
  g_auto (GStrv) folders = list_candidates (server);
  HwJson *all = hw_json_new_array ();

  for (GStrv folder = folders; *folder != NULL; folder++) {
    g_autoptr (HwInstallation) installation = inspect (*folder, "pg_dump");
    g_autofree char *postgres = g_build_filename (*folder, "postgres", NULL);

    if (installation != NULL)
      hw_json_set_boolean (hw_json_append (all, describe (installation)), "server",
                           g_file_test (postgres, G_FILE_TEST_IS_EXECUTABLE));
  }
  return all;
}

/* Without pgvector everything but vectors works, so failing to get it is only a warning. */
HwJson *
hw_installation_ensure (HwServer *server, guint major, GError **error)
{
  g_autoptr (HwInstallation) installation = hw_installation_find (server, major, NULL);
  g_autoptr (GError) failure = NULL;
  gboolean installed = FALSE;
  HwJson *description;

  if (installation == NULL || installation->pgvector == NULL) {
    if (server->config->bindir == NULL && can_add ()) {
      g_message (_ ("installing PostgreSQL and pgvector into %s"), server->home->cache_folder);
      if (!(installed = add (server, major, &failure)))
        g_warning ("%s", failure->message);
    }
    g_clear_pointer (&installation, hw_installation_free);
    if ((installation = hw_installation_find (server, major, error)) == NULL)
      return NULL;
  }
  if (installation->pgvector == NULL)
    g_warning (_ ("PostgreSQL %u has no pgvector, so projects will have no vectors. %s"),
               installation->major, hw_installation_get_advice ());
  description = describe (installation);
  hw_json_set_boolean (description, "installed", installed);
  return description;
}
