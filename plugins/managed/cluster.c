/* Makes and records a managed server's files.
 *
 * Programs run inside the cluster's folder and get relative paths, since initdb and pg_ctl pass
 * their arguments through a shell, and a home may be called anything. */
#include "cluster.h"
#include "binaries.h"

#include <glib/gstdio.h>

#define GROUP "cluster"
#define SYSTEM_FOLDER "/var/lib/howdah-postgres"
/* The data has this name until it is complete. */
#define NEW_DATA CLUSTER_DATA ".new"
#define PASSWORD_FILE "password"
#define DURABLY (G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE)

/* A role is tied to its database by having its name, or by being in a group that has. Only Howdah
 * has the passwords of its helpers, so CONNECT is confinement enough for those. */
static const char access_rules[] =
    "# Written by Howdah. Every role but the administrator reaches only its own database.\n"
    "host all " HW_MANAGED_ADMIN " 127.0.0.1/32 scram-sha-256\n"
    "host samerole all 127.0.0.1/32 scram-sha-256\n"
    "host all +" HW_HELPER_GROUP " 127.0.0.1/32 scram-sha-256\n"
    "host replication " HW_MANAGED_ADMIN " 127.0.0.1/32 scram-sha-256\n";

/* Errors quote values, and the log is no place for users' rows or for password verifiers. */
static const char settings[] = "listen_addresses = '127.0.0.1'\n"
                               "unix_socket_directories = ''\n"
                               "max_connections = 400\n"
                               "timezone = 'UTC'\n"
                               "log_error_verbosity = terse\n"
                               "log_min_error_statement = panic\n"
                               "log_checkpoints = off\n";

HwFileLock *
lock_clusters (const Managed *managed, GError **error)
{
  g_autofree char *path = hw_host_prepare_file (managed->host, "postgres.lock", error);

  if (path == NULL)
    return NULL;
  return hw_file_lock (path, error);
}

void
cluster_free (Cluster *cluster)
{
  g_free (cluster->state_file);
  g_free (cluster->folder);
  g_free (cluster->sealed_password);
  g_free (cluster);
}

static const char *
get_home (const Managed *managed)
{
  return hw_host_get_folder (managed->host, HW_FOLDER_STATE);
}

static char *
dup_folder_in_home (const Managed *managed, guint slot)
{
  if (slot == HW_MANAGED_MAIN_SLOT)
    return g_build_filename (get_home (managed), "postgres", NULL);
  return g_strdup_printf ("%s/postgres-%u", get_home (managed), slot);
}

Cluster *
cluster_read (const Managed *managed, guint slot, GError **error)
{
  g_autofree char *in_home = dup_folder_in_home (managed, slot);
  g_autoptr (Cluster) cluster = g_new0 (Cluster, 1);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) failure = NULL;
  g_autofree char *folder = NULL;

  cluster->managed = managed;
  cluster->slot = slot;
  cluster->state_file = g_strconcat (in_home, ".state", NULL);
  g_key_file_load_from_file (file, cluster->state_file, G_KEY_FILE_NONE, &failure);
  if (g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return g_steal_pointer (&cluster);
  folder = g_key_file_get_string (file, GROUP, "folder", NULL);
  cluster->sealed_password = g_key_file_get_string (file, GROUP, "password", NULL);
  cluster->major = (guint) g_key_file_get_integer (file, GROUP, "major", NULL);
  cluster->port = (guint) g_key_file_get_integer (file, GROUP, "port", NULL);
  cluster->keep_running = g_key_file_get_boolean (file, GROUP, "keep_running", NULL);
  cluster->stopped_at = g_key_file_get_int64 (file, GROUP, "stopped_at", NULL);
  if (folder == NULL || cluster->sealed_password == NULL) {
    hw_fail (error, HW_CODE_UNAVAILABLE,
             _ ("Run Howdah as the user who owns the home, or restore the file from a backup."),
             _ ("%s is damaged or cannot be read"), cluster->state_file);
    return NULL;
  }
  cluster->folder = g_canonicalize_filename (folder, get_home (managed));
  return g_steal_pointer (&cluster);
}

gboolean
cluster_save (const Cluster *cluster, GError **error)
{
  g_autofree char *in_home = dup_folder_in_home (cluster->managed, cluster->slot);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *text = NULL;

  /* Relative where it can be, so that the home can be moved. */
  g_key_file_set_string (file, GROUP, "folder",
                         strcmp (cluster->folder, in_home) == 0 ? strrchr (in_home, '/') + 1
                                                                : cluster->folder);
  g_key_file_set_string (file, GROUP, "password", cluster->sealed_password);
  g_key_file_set_integer (file, GROUP, "major", (int) cluster->major);
  g_key_file_set_integer (file, GROUP, "port", (int) cluster->port);
  g_key_file_set_boolean (file, GROUP, "keep_running", cluster->keep_running);
  g_key_file_set_int64 (file, GROUP, "stopped_at", cluster->stopped_at);
  text = g_key_file_to_data (file, NULL, NULL);
  return g_file_set_contents_full (cluster->state_file, text, -1, DURABLY, 0600, error);
}

gboolean
cluster_get_account (const Cluster *cluster, Account *account, GError **error)
{
  g_autofree char *data = g_build_filename (cluster->folder, CLUSTER_DATA, NULL);
  GStatBuf status;

  if (g_stat (data, &status) != 0)
    return hw_fail (
        error, HW_CODE_UNAVAILABLE,
        _ ("Put it back, or remove postgres.state from the home to start again with no data."),
        _ ("the managed server's data folder %s is missing"), data);
  *account = (Account){ status.st_uid, status.st_gid };
  return TRUE;
}

static gboolean
make_passable_folder (const char *path, GError **error)
{
  if (g_mkdir_with_parents (path, 0711) != 0 || g_chmod (path, 0711) != 0)
    return hw_fail_file (error, _ ("cannot create %s"), path);
  return TRUE;
}

static gboolean
choose_folder_and_password (Cluster *cluster, const Account *account, GError **error)
{
  g_autofree char *password = hw_random_text ("", 40);
  g_autofree char *data = NULL;

  if (account_can_reach (account, get_home (cluster->managed)))
    cluster->folder = dup_folder_in_home (cluster->managed, cluster->slot);
  else if (make_passable_folder (SYSTEM_FOLDER, error))
    cluster->folder = hw_random_text (SYSTEM_FOLDER "/", 12);
  else
    return FALSE;

  data = g_build_filename (cluster->folder, CLUSTER_DATA, NULL);
  if (g_file_test (data, G_FILE_TEST_EXISTS))
    return hw_fail (
        error, HW_CODE_UNAVAILABLE,
        _ ("Restore postgres.state from a backup, or move the folder away to start again."),
        _ ("%s holds data, but the home has no record of it"), data);
  cluster->sealed_password = hw_host_seal (cluster->managed->host, password, error);
  return cluster->sealed_password != NULL;
}

static gboolean
write_file (const Cluster *cluster, const Account *account, const char *name, const char *text,
            GError **error)
{
  g_autofree char *path = g_build_filename (cluster->folder, name, NULL);

  if (!g_file_set_contents_full (path, text, -1, DURABLY, 0600, error))
    return FALSE;
  if (lchown (path, account->user, account->group) != 0)
    return hw_fail_file (error, _ ("cannot create %s"), path);
  return TRUE;
}

static gboolean
make_empty_folder (const char *path, const Account *account, GError **error)
{
  if (!remove_folder (path, error))
    return FALSE;
  if (g_mkdir (path, 0700) != 0 || lchown (path, account->user, account->group) != 0)
    return hw_fail_file (error, _ ("cannot create %s"), path);
  return TRUE;
}

/* The record comes first, so that no crash leaves files that nothing knows of. */
static gboolean
prepare_folder (Cluster *cluster, Account *account, GError **error)
{
  if (!account_choose (account, error))
    return FALSE;
  if (cluster->folder == NULL && !choose_folder_and_password (cluster, account, error))
    return FALSE;
  if (!cluster_save (cluster, error))
    return FALSE;
  return make_passable_folder (cluster->folder, error);
}

static gboolean
make_data (Cluster *cluster, HwManagedFillFunc fill, gpointer fill_data, GError **error)
{
  g_autofree char *new_data = NULL, *data = NULL, *password = NULL;
  Account account;

  if (!prepare_folder (cluster, &account, error))
    return FALSE;
  password = hw_host_unseal (cluster->managed->host, cluster->sealed_password, error);
  if (password == NULL)
    return FALSE;
  new_data = g_build_filename (cluster->folder, NEW_DATA, NULL);
  if (!make_empty_folder (new_data, &account, error))
    return FALSE;
  if (!fill (new_data, account.user, account.group, password, fill_data, error)) {
    /* Should this fail too, the next attempt removes it. */
    remove_folder (new_data, NULL);
    return FALSE;
  }
  if (!write_file (cluster, &account, CLUSTER_LOG, "", error))
    return FALSE;
  data = g_build_filename (cluster->folder, CLUSTER_DATA, NULL);
  if (g_rename (new_data, data) != 0)
    return hw_fail_file (error, _ ("cannot create %s"), data);
  return TRUE;
}

static gboolean
read_major (Cluster *cluster, GError **error)
{
  g_autofree char *path = g_build_filename (cluster->folder, CLUSTER_DATA, "PG_VERSION", NULL);
  g_autofree char *version = NULL;

  if (!g_file_get_contents (path, &version, NULL, error))
    return FALSE;
  cluster->major = (guint) g_ascii_strtoull (version, NULL, 10);
  return TRUE;
}

gboolean
cluster_create_with (Cluster *cluster, HwManagedFillFunc fill, gpointer data, GError **error)
{
  if (!make_data (cluster, fill, data, error))
    return FALSE;
  if (!read_major (cluster, error))
    return FALSE;
  return cluster_save (cluster, error);
}

typedef struct {
  const Cluster *cluster;
  HwBinaries binaries;
} Initialization;

static gboolean
run_initdb (const Initialization *initialization, const Account *account, const char *password,
            GError **error)
{
  const Cluster *cluster = initialization->cluster;
  g_autofree char *initdb = g_build_filename (initialization->binaries.folder, "initdb", NULL);
  g_autofree char *password_path = g_build_filename (cluster->folder, PASSWORD_FILE, NULL);
  const char *argv[] = { initdb,
                         "--pgdata",
                         NEW_DATA,
                         "--username",
                         HW_MANAGED_ADMIN,
                         "--pwfile",
                         PASSWORD_FILE,
                         "--auth=scram-sha-256",
                         "--encoding=UTF8",
                         "--locale=C.UTF-8",
                         "--lc-messages=C",
                         "--data-checksums",
                         NULL };
  gboolean succeeded = FALSE;

  if (!account_can_reach (account, initdb))
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    _ ("Let other users pass through its folders, or set HOWDAH_CACHE to a place "
                       "where they can."),
                    _ ("the server's account cannot run %s"), initdb);
  if (write_file (cluster, account, PASSWORD_FILE, password, error))
    succeeded = process_run_as (account, cluster->folder, argv, error);
  g_unlink (password_path);
  return succeeded;
}

static gboolean
initialize (G_GNUC_UNUSED const char *folder, uid_t user, gid_t group, const char *password,
            gpointer data, GError **error)
{
  const Initialization *initialization = data;
  const Cluster *cluster = initialization->cluster;
  const Account account = { user, group };

  if (!run_initdb (initialization, &account, password, error))
    return FALSE;
  if (!write_file (cluster, &account, NEW_DATA "/pg_hba.conf", access_rules, error))
    return FALSE;
  return write_file (cluster, &account, NEW_DATA "/postgresql.auto.conf", settings, error);
}

gboolean
cluster_create (Cluster *cluster, GError **error)
{
  Initialization initialization = { .cluster = cluster };

  /* An attempt may have been killed when only the record was missing. */
  if (cluster->folder != NULL && read_major (cluster, NULL))
    return cluster_save (cluster, error);
  if (!binaries_find (cluster->managed, cluster->slot, &initialization.binaries, error))
    return FALSE;
  return cluster_create_with (cluster, initialize, &initialization, error);
}
