/* `howdah psql`. The process becomes psql, so that the terminal, the signals and the exit status
 * need no relaying.
 *
 * Anyone can read a command line. So the connection's options go into a service file that exists
 * only in memory, where they also outrank the environment, and still hold after psql's own -d. */
#include "projects.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <howdah/managed.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SERVICE "howdah"
#define MAX_SERVICE_LINE 1000

/* These would fill in what the URL leaves out. The last is read by Debian's wrapper of psql. */
static const char *const redirecting_variables[] = { "PGHOST", "PGPORT",    "PGDATABASE",
                                                     "PGUSER", "PGOPTIONS", "PGCLUSTER" };

static gboolean
fail_to_start (GError **error)
{
  return hw_fail (error, "PROGRAM_NOT_STARTED", _ ("Check that psql runs by itself."),
                  _ ("psql cannot be started: %s"), g_strerror (errno));
}

static char *
find_psql (HwHost *host, GError **error)
{
  const HwManagedInterface *managed = hw_host_get_interface (host, HW_MANAGED_INTERFACE, 1);
  HwBinaries binaries;
  char *path;

  if (managed != NULL && managed->find_binaries (managed, 0, &binaries, NULL)) {
    g_autofree char *own = g_build_filename (binaries.folder, "psql", NULL);

    if (g_file_test (own, G_FILE_TEST_IS_EXECUTABLE))
      return g_steal_pointer (&own);
  }
  path = g_find_program_in_path ("psql");
  if (path == NULL)
    hw_fail (error, HW_CODE_UNAVAILABLE,
             _ ("Install PostgreSQL's client, such as the package postgresql-client."),
             _ ("psql was found neither with a PostgreSQL server nor on the PATH"));
  return path;
}

/* libpq's options by their keywords, with the secrets. */
static HwJson *
list_options (const char *url, const char *password, GError **error)
{
  g_autoptr (HwJson) options = hw_url_describe (url, error);
  g_autofree char *normal = NULL;
  g_autoptr (GHashTable) query = NULL;
  GHashTableIter each;
  gpointer keyword, value;

  if (options == NULL)
    return NULL;
  hw_json_set_string (options, "password", password);
  normal = hw_url_change (url, error, NULL);
  if (normal == NULL)
    return NULL;
  if (strchr (normal, '?') == NULL)
    return g_steal_pointer (&options);
  query = g_uri_parse_params (strchr (normal, '?') + 1, -1, "&", G_URI_PARAMS_NONE, error);
  if (query == NULL)
    return NULL;
  g_hash_table_iter_init (&each, query);
  while (g_hash_table_iter_next (&each, &keyword, &value))
    hw_json_set_string (options, keyword, value);
  return g_steal_pointer (&options);
}

/* Returns NULL for what a service file cannot say: it has no quoting, and services do not nest. */
static char *
format_service (const HwJson *options)
{
  g_autoptr (GString) text = g_string_new ("[" SERVICE "]\n");

  if (hw_json_get (options, "service") != NULL)
    return NULL;
  for (guint i = 0; i < hw_json_length (options); i++) {
    g_autofree char *line =
        g_strjoin ("=", hw_json_key_at (options, i), hw_json_string_at (options, i), NULL);
    gsize length = strlen (line);

    if (length > MAX_SERVICE_LINE || strchr (line, '\n') != NULL
        || g_ascii_isspace (line[length - 1]))
      return NULL;
    g_string_append_printf (text, "%s\n", line);
  }
  return g_strdup (text->str);
}

/* The descriptor stays open, for psql to inherit. */
static gboolean
offer_service (const char *text, GStrv *environment, GError **error)
{
  int descriptor = memfd_create (SERVICE, 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", descriptor);

  if (descriptor < 0 || dprintf (descriptor, "%s", text) < 0)
    return fail_to_start (error);
  *environment = g_environ_setenv (*environment, "PGSERVICEFILE", path, TRUE);
  *environment = g_environ_setenv (*environment, "PGSERVICE", SERVICE, TRUE);
  return TRUE;
}

/* Returns the value for --dbname, which has no secret, and puts the rest into @environment. */
static char *
prepare_connection (const char *url, GStrv *environment, GError **error)
{
  g_autofree char *password = NULL;
  g_autofree char *bare_url = hw_url_split (url, &password, error);
  g_autoptr (HwJson) options = NULL;
  g_autofree char *service = NULL;

  if (bare_url == NULL)
    return NULL;
  options = list_options (url, password, error);
  if (options == NULL)
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (redirecting_variables); i++)
    *environment = g_environ_unsetenv (*environment, redirecting_variables[i]);

  service = format_service (options);
  if (service == NULL) {
    if (password != NULL)
      *environment = g_environ_setenv (*environment, "PGPASSWORD", password, TRUE);
    return g_steal_pointer (&bare_url);
  }
  if (!offer_service (service, environment, error))
    return NULL;
  return g_strdup ("service=" SERVICE);
}

/* Returns only if it fails. */
static gboolean
become_psql (HwCommand *command, const char *program, const char *url, GError **error)
{
  g_auto (GStrv) environment = g_get_environ ();
  g_autofree char *database = prepare_connection (url, &environment, error);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;

  if (database == NULL)
    return FALSE;
  g_strv_builder_add_many (builder, program, "--dbname", database, NULL);
  for (guint i = 0; hw_command_get_argument (command, i) != NULL; i++)
    g_strv_builder_add (builder, hw_command_get_argument (command, i));
  words = g_strv_builder_end (builder);
  if (g_cancellable_set_error_if_cancelled (hw_command_get_cancellable (command), error))
    return FALSE;
  (void) signal (SIGPIPE, SIG_DFL);
  execve (program, words, environment);
  return fail_to_start (error);
}

static gboolean
open_psql (HwCommand *command, GError **error)
{
  HwHost *host = hw_plugin_get_host (hw_command_get_plugin (command));
  g_autofree char *program = find_psql (host, error);
  g_autofree char *name = NULL;
  g_autofree char *id = NULL;
  g_autoptr (HwJson) answer = NULL;

  if (program == NULL)
    return FALSE;
  /* These two outrank a URL's host, and so would redirect the connection to the store as well. */
  g_unsetenv ("PGHOSTADDR");
  g_unsetenv ("PGSERVICE");
  name = hw_command_dup_project (command, error);
  if (name == NULL)
    return FALSE;
  id = hw_command_resolve_project (command, name, error);
  if (id == NULL)
    return FALSE;
  answer = hw_command_call (command, "get_project_url", id, NULL, HW_CONFIRM_IMPLIED, error);
  if (answer == NULL)
    return FALSE;
  hw_host_audit (host, &(HwAuditRecord){ .action = "psql", .project_id = id });
  return become_psql (command, program, hw_json_get_string (answer, "url"), error);
}

void
projects_add_psql (HwPlugin *plugin)
{
  const HwOption options[] = { { "project", "ID", _ ("The project, unless there is just one") },
                               { 0 } };

  hw_plugin_add_command (plugin, "psql", "[ARGUMENT...]",
                         _ ("Open psql on a project; its own arguments follow --"), options,
                         open_psql);
}
