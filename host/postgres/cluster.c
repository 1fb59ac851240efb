/* Makes and records the managed server's files.
 *
 * Programs run inside the cluster's folder and get relative paths, since initdb and pg_ctl pass
 * their arguments through a shell, and a home may be called anything. */
#include "postgres/cluster.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define GROUP "cluster"
#define SYSTEM_FOLDER "/var/lib/howdah-postgres"
#define DRAFT HW_CLUSTER_DATA ".new"
#define PASSWORD_FILE "password"

/* Only Howdah has the passwords of this group's roles, so CONNECT is confinement enough. */
#define HELPER_RULE "host all +" HW_HELPER_GROUP " 127.0.0.1/32 scram-sha-256\n"
#define BACKUP_RULE "host replication " HW_CLUSTER_ADMIN " 127.0.0.1/32 scram-sha-256\n"

/* A role is tied to its database by having its name, or by being in a group that has. */
static const char access_rules[] =
    "# Written by Howdah. Every role but the administrator reaches only its own database.\n"
    "host all " HW_CLUSTER_ADMIN " 127.0.0.1/32 scram-sha-256\n"
    "host samerole all 127.0.0.1/32 scram-sha-256\n" HELPER_RULE BACKUP_RULE;

/* Errors quote values, and the log is no place for users' rows or for password verifiers. */
static const char settings[] = "listen_addresses = '127.0.0.1'\n"
                               "unix_socket_directories = ''\n"
                               "max_connections = 400\n"
                               "timezone = 'UTC'\n"
                               "log_error_verbosity = terse\n"
                               "log_min_error_statement = panic\n"
                               "log_checkpoints = off\n";

void
hw_cluster_free (HwCluster *cluster)
{
  g_free (cluster->state_file);
  g_free (cluster->folder);
  g_free (cluster->sealed_password);
  g_free (cluster);
}

static char *
dup_inside_folder (const HwServer *server, guint slot)
{
  return slot == HW_CLUSTER_MAIN
             ? g_build_filename (server->home->state_folder, "postgres", NULL)
             : g_strdup_printf ("%s/postgres-%u", server->home->state_folder, slot);
}

HwCluster *
hw_cluster_read (HwServer *server, guint slot, GError **error)
{
  g_autofree char *inside = dup_inside_folder (server, slot);
  g_autoptr (HwCluster) cluster = g_new0 (HwCluster, 1);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) failure = NULL;
  g_autofree char *folder = NULL;

  cluster->slot = slot;
  cluster->state_file = g_strconcat (inside, ".state", NULL);
  if (!g_key_file_load_from_file (file, cluster->state_file, G_KEY_FILE_NONE, &failure)
      && g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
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
  cluster->folder = g_canonicalize_filename (folder, server->home->state_folder);
  return g_steal_pointer (&cluster);
}

gboolean
hw_cluster_save (HwServer *server, const HwCluster *cluster, GError **error)
{
  g_autofree char *inside = dup_inside_folder (server, cluster->slot);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *text = NULL;

  /* Relative where it can be, so that the home can be moved. */
  g_key_file_set_string (file, GROUP, "folder",
                         strcmp (cluster->folder, inside) == 0 ? strrchr (inside, '/') + 1
                                                               : cluster->folder);
  g_key_file_set_string (file, GROUP, "password", cluster->sealed_password);
  g_key_file_set_integer (file, GROUP, "major", (int) cluster->major);
  g_key_file_set_integer (file, GROUP, "port", (int) cluster->port);
  g_key_file_set_boolean (file, GROUP, "keep_running", cluster->keep_running);
  g_key_file_set_int64 (file, GROUP, "stopped_at", cluster->stopped_at);
  text = g_key_file_to_data (file, NULL, NULL);
  return g_file_set_contents_full (cluster->state_file, text, -1,
                                   G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                   0600, error);
}

gboolean
hw_cluster_get_account (const HwCluster *cluster, HwAccount *account, GError **error)
{
  g_autofree char *data = g_build_filename (cluster->folder, HW_CLUSTER_DATA, NULL);
  GStatBuf status;

  if (g_stat (data, &status) != 0)
    return hw_fail (
        error, HW_CODE_UNAVAILABLE,
        _ ("Put it back, or remove postgres.state from the home to start again with no data."),
        _ ("the managed server's data folder %s is missing"), data);
  *account = (HwAccount){ status.st_uid, status.st_gid };
  return TRUE;
}

static gboolean
make_passable_folder (const char *path, GError **error)
{
  return (g_mkdir_with_parents (path, 0711) == 0 && g_chmod (path, 0711) == 0)
         || hw_fail_file (error, _ ("cannot create %s"), path);
}

static gboolean
plan (HwServer *server, HwCluster *cluster, const HwAccount *account, GError **error)
{
  g_autofree char *password = hw_random_text ("", 40);
  g_autofree char *data = NULL;

  if (hw_account_can_reach (account, server->home->state_folder))
    cluster->folder = dup_inside_folder (server, cluster->slot);
  else if (make_passable_folder (SYSTEM_FOLDER, error))
    cluster->folder = hw_random_text (SYSTEM_FOLDER "/", 12);
  else
    return FALSE;

  data = g_build_filename (cluster->folder, HW_CLUSTER_DATA, NULL);
  if (g_file_test (data, G_FILE_TEST_EXISTS))
    return hw_fail (
        error, HW_CODE_UNAVAILABLE,
        _ ("Restore postgres.state from a backup, or move the folder away to start again."),
        _ ("%s holds data, but the home has no record of it"), data);
  cluster->sealed_password = hw_secrets_seal (server->secrets, password, error);
  return cluster->sealed_password != NULL;
}

/* A NULL @text makes a folder. */
static gboolean
give_file (const HwCluster *cluster, const HwAccount *account, const char *name, const char *text,
           GError **error)
{
  g_autofree char *path = g_build_filename (cluster->folder, name, NULL);

  if (text != NULL
      && !g_file_set_contents_full (path, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, error))
    return FALSE;
  return ((text != NULL || g_mkdir (path, 0700) == 0)
          && lchown (path, account->user, account->group) == 0)
         || hw_fail_file (error, _ ("cannot create %s"), path);
}

gboolean
hw_cluster_update_rules (const HwCluster *cluster)
{
  g_autofree char *path = g_build_filename (cluster->folder, HW_CLUSTER_DATA, "pg_hba.conf", NULL),
                  *text = NULL;
  g_autoptr (GString) rules = NULL;
  HwAccount account = { 0 };

  if (!g_file_get_contents (path, &text, NULL, NULL)
      || !hw_cluster_get_account (cluster, &account, NULL))
    return FALSE;
  rules = g_string_new (text);
  g_string_replace (rules, "\nhost sameuser all ", "\nhost samerole all ", 1);
  if (strstr (rules->str, HW_HELPER_GROUP) == NULL)
    g_string_append (rules, "\n" HELPER_RULE);
  if (strstr (rules->str, "host replication " HW_CLUSTER_ADMIN " ") == NULL)
    g_string_append (rules, "\n" BACKUP_RULE);
  return strcmp (rules->str, text) != 0
         && give_file (cluster, &account, HW_CLUSTER_DATA "/pg_hba.conf", rules->str, NULL);
}

static gboolean
run_initdb (HwServer *server, const HwCluster *cluster, const HwAccount *account,
            const HwInstallation *installation, GError **error)
{
  g_autofree char *initdb = g_build_filename (installation->bindir, "initdb", NULL);
  g_autofree char *password = hw_secrets_unseal (server->secrets, cluster->sealed_password, error);
  g_autofree char *password_path = g_build_filename (cluster->folder, PASSWORD_FILE, NULL);
  const char *argv[] = { initdb,
                         "--pgdata",
                         DRAFT,
                         "--username",
                         HW_CLUSTER_ADMIN,
                         "--pwfile",
                         PASSWORD_FILE,
                         "--auth=scram-sha-256",
                         "--encoding=UTF8",
                         "--locale=C.UTF-8",
                         "--lc-messages=C",
                         "--data-checksums",
                         NULL };
  g_autofree char *output = NULL;

  if (!hw_account_can_reach (account, initdb))
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    _ ("Let other users pass through its folders, or set HOWDAH_CACHE to a place "
                       "where they can."),
                    _ ("the server's account cannot run %s"), initdb);
  if (password != NULL && give_file (cluster, account, PASSWORD_FILE, password, error))
    output = hw_process_run (account, cluster->folder, argv, error);
  g_unlink (password_path);
  return output != NULL;
}

/* The record comes first, so that no crash leaves files that nothing knows of. */
char *
hw_cluster_begin_draft (HwServer *server, HwCluster *cluster, HwAccount *account, GError **error)
{
  if (!hw_account_choose (account, error)
      || (cluster->folder == NULL && !plan (server, cluster, account, error))
      || !hw_cluster_save (server, cluster, error)
      || !make_passable_folder (cluster->folder, error))
    return NULL;
  g_free (hw_process_run (NULL, cluster->folder, (const char *[]){ "/bin/rm", "-rf", DRAFT, NULL },
                          NULL));
  return give_file (cluster, account, DRAFT, NULL, error)
             ? g_build_filename (cluster->folder, DRAFT, NULL)
             : NULL;
}

gboolean
hw_cluster_finish_draft (const HwCluster *cluster, const HwAccount *account, GError **error)
{
  g_autofree char *draft = g_build_filename (cluster->folder, DRAFT, NULL);
  g_autofree char *data = g_build_filename (cluster->folder, HW_CLUSTER_DATA, NULL);

  return give_file (cluster, account, HW_CLUSTER_LOG, "", error)
         && (g_rename (draft, data) == 0 || hw_fail_file (error, _ ("cannot create %s"), data));
}

static gboolean
make_data (HwServer *server, HwCluster *cluster, GError **error)
{
  g_autoptr (HwInstallation) installation = hw_installation_find (server, cluster->slot, error);
  g_autofree char *draft = NULL;
  HwAccount account;

  return installation != NULL
         && (draft = hw_cluster_begin_draft (server, cluster, &account, error)) != NULL
         && run_initdb (server, cluster, &account, installation, error)
         && give_file (cluster, &account, DRAFT "/pg_hba.conf", access_rules, error)
         && give_file (cluster, &account, DRAFT "/postgresql.auto.conf", settings, error)
         && hw_cluster_finish_draft (cluster, &account, error);
}

static char *
read_version (const HwCluster *cluster, GError **error)
{
  g_autofree char *path = g_build_filename (cluster->folder, HW_CLUSTER_DATA, "PG_VERSION", NULL);
  char *version = NULL;

  g_file_get_contents (path, &version, NULL, error);
  return version;
}

gboolean
hw_cluster_create (HwServer *server, HwCluster *cluster, GError **error)
{
  g_autofree char *version = cluster->folder != NULL ? read_version (cluster, NULL) : NULL;

  if (version == NULL
      && (!make_data (server, cluster, error) || (version = read_version (cluster, error)) == NULL))
    return FALSE;
  cluster->major = (guint) g_ascii_strtoull (version, NULL, 10);
  return hw_cluster_save (server, cluster, error);
}
