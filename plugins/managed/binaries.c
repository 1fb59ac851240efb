/* Finds PostgreSQL's programs, and installs them where the distribution has no pgvector. */
#include "binaries.h"
#include "process.h"

#include <glib/gstdio.h>
#include <glob.h>

#define OLDEST_MAJOR 15
#define PREFERRED_MAJOR 18
#define OLDEST_PGVECTOR "0.8"
/* A conda prefix cannot be moved into place when it is done, so a mark says that it is. */
#define COMPLETE_MARK ".complete"

const char *
binaries_get_advice (void)
{
  return _ (
      "Put micromamba on the PATH (https://mamba.readthedocs.io), or install the distribution's "
      "postgresql and postgresql-NN-pgvector; then run `howdah setup`.");
}

static gboolean
has_pgvector (const char *folder, guint major)
{
  g_autofree char *debian = g_strdup_printf ("../../../../share/postgresql/%u", major);
  const char *shares[] = { "../share", "../share/postgresql", debian };

  for (gsize i = 0; i < G_N_ELEMENTS (shares); i++) {
    g_autofree char *path =
        g_build_filename (folder, shares[i], "extension", "vector.control", NULL);
    g_autofree char *control = NULL;
    g_auto (GStrv) parts = NULL;

    if (!g_file_get_contents (path, &control, NULL, NULL))
      continue;
    parts = g_regex_split_simple ("default_version\\s*=\\s*'([^']+)'", control, 0, 0);
    if (g_strv_length (parts) > 1 && strverscmp (parts[1], OLDEST_PGVECTOR) >= 0)
      return TRUE;
  }
  return FALSE;
}

/* Returns whether @folder has a @program that runs. */
static gboolean
inspect (const char *folder, const char *program, HwBinaries *binaries)
{
  g_autofree char *path = g_build_filename (folder, program, NULL);
  g_autofree char *server = g_build_filename (folder, "postgres", NULL);
  g_autofree char *version = NULL;

  if (!process_run ((const char *[]){ path, "--version", NULL }, &version, NULL, NULL))
    return FALSE;
  binaries->folder = g_intern_string (folder);
  binaries->major = (guint) g_ascii_strtoull (version + strcspn (version, G_CSET_DIGITS), NULL, 10);
  binaries->has_server = g_file_test (server, G_FILE_TEST_IS_EXECUTABLE);
  binaries->has_pgvector = has_pgvector (folder, binaries->major);
  return TRUE;
}

static void
add_packaged (GStrvBuilder *folders)
{
  glob_t packaged = { 0 };

  glob ("{/usr/lib/postgresql/*,/usr/pgsql-*}/bin", GLOB_BRACE, NULL, &packaged);
  for (gsize i = 0; i < packaged.gl_pathc; i++)
    g_strv_builder_add (folders, packaged.gl_pathv[i]);
  globfree (&packaged);
}

static void
add_cached (GStrvBuilder *folders, const char *cache)
{
  g_autoptr (GDir) entries = g_dir_open (cache, 0, NULL);

  if (entries == NULL)
    return;
  for (const char *entry = g_dir_read_name (entries); entry != NULL;
       entry = g_dir_read_name (entries)) {
    g_autofree char *mark = g_build_filename (cache, entry, COMPLETE_MARK, NULL);
    g_autofree char *folder = g_build_filename (cache, entry, "bin", NULL);

    if (g_str_has_prefix (entry, "postgresql-") && g_file_test (mark, G_FILE_TEST_EXISTS))
      g_strv_builder_add (folders, folder);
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
list_candidates (const Managed *managed)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  for (guint i = 0; i < managed->added_folders->len; i++)
    g_strv_builder_add (folders, managed->added_folders->pdata[i]);
  if (managed->bindir != NULL) {
    g_strv_builder_add (folders, managed->bindir);
    return g_strv_builder_end (folders);
  }
  add_packaged (folders);
  add_cached (folders, hw_host_get_folder (managed->host, HW_FOLDER_CACHE));
  add_from_path (folders, "initdb");
  add_from_path (folders, "pg_dump");
  return g_strv_builder_end (folders);
}

GArray *
binaries_list (const Managed *managed)
{
  g_auto (GStrv) folders = list_candidates (managed);
  GArray *all = g_array_new (FALSE, FALSE, sizeof (HwBinaries));

  for (GStrv folder = folders; *folder != NULL; folder++) {
    HwBinaries binaries;

    if (inspect (*folder, "pg_dump", &binaries))
      g_array_append_val (all, binaries);
  }
  return all;
}

/* Returns 0 for those that will not do. */
static guint
rank (const HwBinaries *binaries, guint major)
{
  if (major != 0 ? binaries->major != major : binaries->major < OLDEST_MAJOR)
    return 0;
  return binaries->major + (binaries->has_pgvector ? 1000 : 0);
}

gboolean
binaries_find (const Managed *managed, guint major, HwBinaries *binaries, GError **error)
{
  g_auto (GStrv) folders = list_candidates (managed);

  *binaries = (HwBinaries){ 0 };
  for (GStrv folder = folders; *folder != NULL; folder++) {
    HwBinaries candidate;

    if (inspect (*folder, "postgres", &candidate)
        && rank (&candidate, major) > rank (binaries, major))
      *binaries = candidate;
  }
  if (binaries->folder != NULL)
    return TRUE;

  if (major != 0)
    hw_fail (error, HW_CODE_UNAVAILABLE, binaries_get_advice (),
             _ ("the programs of PostgreSQL %u are needed, and were not found"), major);
  else
    hw_fail (error, HW_CODE_UNAVAILABLE, binaries_get_advice (),
             _ ("no PostgreSQL server of version %u or later was found"), OLDEST_MAJOR);
  if (managed->bindir != NULL)
    hw_error_set_hint (error, _ ("Check [postgres] bindir, which is %s."), managed->bindir);
  return FALSE;
}

static gboolean
create_prefix (const char *micromamba, const char *prefix, guint major, GCancellable *cancellable,
               GError **error)
{
  g_autofree char *package = g_strdup_printf ("postgresql=%u", major);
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
  /* Whatever our umask is, the server's account must be able to read it. */
  const char *share[] = { "/bin/chmod", "-R", "go+rX,go-w", "--", prefix, NULL };

  if (!remove_folder (prefix, error))
    return FALSE;
  if (!process_run (create, NULL, cancellable, error))
    return FALSE;
  return process_run (share, NULL, cancellable, error);
}

static gboolean
download (const char *micromamba, const char *cache, guint major, GCancellable *cancellable,
          GError **error)
{
  g_autofree char *prefix = g_strdup_printf ("%s/postgresql-%u", cache, major);
  g_autofree char *mark = g_build_filename (prefix, COMPLETE_MARK, NULL);
  g_autofree char *lock_path = g_build_filename (cache, "install.lock", NULL);
  g_autoptr (HwFileLock) lock = NULL;

  if (g_mkdir_with_parents (cache, 0755) != 0 || g_chmod (cache, 0755) != 0)
    return hw_fail_file (error, _ ("cannot create %s"), cache);
  lock = hw_file_lock (lock_path, error);
  if (lock == NULL)
    return FALSE;
  if (g_file_test (mark, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!create_prefix (micromamba, prefix, major, cancellable, error))
    return FALSE;
  return g_file_set_contents (mark, "", 0, error);
}

/* Without pgvector everything but vectors works, so failing to get it is only a warning. */
gboolean
binaries_install (const Managed *managed, guint major, HwBinaries *binaries,
                  GCancellable *cancellable, GError **error)
{
  const char *cache = hw_host_get_folder (managed->host, HW_FOLDER_CACHE);
  g_autofree char *micromamba = g_find_program_in_path ("micromamba");
  g_autoptr (GError) failure = NULL;

  if (binaries_find (managed, major, binaries, NULL) && binaries->has_pgvector)
    return TRUE;
  if (managed->bindir == NULL && micromamba != NULL) {
    g_message (_ ("installing PostgreSQL and pgvector into %s"), cache);
    if (!download (micromamba, cache, major ?: PREFERRED_MAJOR, cancellable, &failure))
      g_warning ("%s", failure->message);
  }
  if (!binaries_find (managed, major, binaries, error))
    return FALSE;
  if (!binaries->has_pgvector)
    g_warning (_ ("PostgreSQL %u has no pgvector, so projects will have no vectors. %s"),
               binaries->major, binaries_get_advice ());
  return TRUE;
}
