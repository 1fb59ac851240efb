/* The versions of PostgreSQL's programs that this machine has. */
#include "servers.h"

/* From this version on, pg_restore sets transaction_timeout, which an older server refuses. */
#define FIRST_STRICT_MAJOR 17

static GStrv
list_named_folders (void)
{
  g_auto (GStrv) names = g_listenv ();
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  for (GStrv name = names; *name != NULL; name++)
    if (g_regex_match_simple ("^PGSANDBOX_POSTGRES_([0-9]+_)?BIN_DIR$", *name, G_REGEX_RAW, 0)
        && *g_getenv (*name) != '\0') {
      g_autofree char *folder = g_canonicalize_filename (g_getenv (*name), NULL);

      g_strv_builder_add (folders, folder);
    }
  return g_strv_builder_end (folders);
}

void
configure_binaries (State *state)
{
  g_auto (GStrv) folders = list_named_folders ();

  state->managed = hw_host_get_interface (state->host, HW_MANAGED_INTERFACE, 1);
  if (state->managed == NULL)
    return;
  for (GStrv folder = folders; *folder != NULL; folder++)
    state->managed->add_binaries_folder (state->managed, *folder);
}

static void
add_clients (GArray *all, const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "pg_dump", NULL);
  g_autoptr (HwProgram) program = hw_program_new (path);
  g_autofree char *version = NULL;
  HwBinaries binaries = { .folder = g_intern_string (folder) };

  hw_program_add (program, "--version", NULL);
  hw_program_set_variable (program, "LD_LIBRARY_PATH", g_getenv ("LD_LIBRARY_PATH"));
  if (!hw_program_run (program, G_MAXINT64, NULL, NULL) || hw_program_get_status (program) != 0)
    return;
  version = hw_program_dup_text (program, HW_PROGRAM_OUTPUT, NULL);
  binaries.major = parse_major (version + strcspn (version, G_CSET_DIGITS));
  g_array_append_val (all, binaries);
}

/* Without the managed plugin no server is started here, but clones still need the clients. */
static GArray *
list_clients (void)
{
  g_auto (GStrv) folders = list_named_folders ();
  g_autofree char *on_path = g_find_program_in_path ("pg_dump");
  GArray *all = g_array_new (FALSE, FALSE, sizeof (HwBinaries));

  for (GStrv folder = folders; *folder != NULL; folder++)
    add_clients (all, *folder);
  if (on_path != NULL) {
    g_autofree char *folder = g_path_get_dirname (on_path);

    add_clients (all, folder);
  }
  return all;
}

static GArray *
list_binaries (State *state)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);

  if (state->binaries == NULL)
    state->binaries =
        state->managed != NULL ? state->managed->list_binaries (state->managed) : list_clients ();
  return g_array_ref (state->binaries);
}

void
forget_binaries (State *state)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);

  g_clear_pointer (&state->binaries, g_array_unref);
}

HwJson *
list_versions (State *state)
{
  g_autoptr (GArray) all = list_binaries (state);
  g_autoptr (HwJson) versions = hw_json_new_array ();

  for (guint i = 0; i < all->len; i++) {
    const HwBinaries *binaries = &g_array_index (all, HwBinaries, i);

    if (binaries->has_server && binaries->major >= OLDEST_MAJOR)
      hw_json_append_string (versions, HW_DIGITS (binaries->major));
  }
  return sort_names (versions);
}

gboolean
is_version_installed (State *state, guint major)
{
  g_autoptr (HwJson) versions = list_versions (state);

  return major != 0 ? hw_json_contains (versions, HW_DIGITS (major))
                    : hw_json_length (versions) > 0;
}

/* The target's own are best, and then older ones, since a server reads what those write. */
static gint64
rank (gint64 major, guint source, guint target)
{
  if (major < source || (major >= FIRST_STRICT_MAJOR && target < FIRST_STRICT_MAJOR))
    return 0;
  return major <= target ? 1000 + major : 1000 - major;
}

static char *
find_bindir (State *state, guint source, guint target)
{
  g_autoptr (GArray) all = list_binaries (state);
  const char *best = NULL;
  gint64 best_rank = 0;

  for (guint i = 0; i < all->len; i++) {
    const HwBinaries *binaries = &g_array_index (all, HwBinaries, i);
    gint64 its_rank = rank (binaries->major, source, target);

    if (its_rank > best_rank) {
      best_rank = its_rank;
      best = binaries->folder;
    }
  }
  return best != NULL && g_file_test (best, G_FILE_TEST_IS_DIR) ? g_strdup (best) : NULL;
}

char *
choose_bindir (State *state, guint source, guint target, GError **error)
{
  char *bindir = find_bindir (state, source, target);
  guint needed = MAX (source, target);

  if (bindir == NULL) {
    forget_binaries (state);
    bindir = find_bindir (state, source, target);
  }
  if (bindir != NULL)
    return bindir;
  hw_fail (error, "postgres_version_unavailable", NULL,
           "pg_dump and pg_restore of PostgreSQL %u are needed, and were not found", needed);
  hw_error_set_hint (error, "Install them, or name their folder in PGSANDBOX_POSTGRES_%u_BIN_DIR.",
                     needed);
  hw_error_set_detail (error, "requestedVersion", hw_json_new_string (HW_DIGITS (needed)));
  return NULL;
}
