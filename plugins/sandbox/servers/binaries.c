/* The versions of PostgreSQL's programs that this machine has. */
#include "servers.h"

/* From this version on, pg_restore sets transaction_timeout, which an older server refuses. */
#define FIRST_STRICT_MAJOR 17

HwJson *
list_binaries (State *state, gboolean fresh)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);

  if (fresh || state->installations == NULL) {
    hw_json_free (state->installations);
    state->installations = hw_host_list_binaries (state->host);
  }
  return hw_json_copy (state->installations);
}

HwJson *
list_versions (State *state)
{
  g_autoptr (HwJson) installations = list_binaries (state, FALSE), versions = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (installations); i++) {
    const HwJson *installation = hw_json_at (installations, i);
    gint64 major = hw_json_get_integer (installation, "version");

    if (hw_json_get_boolean (installation, "server") && major >= OLDEST_MAJOR)
      hw_json_append_string (versions, HW_DIGITS (major));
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
find_bindir (State *state, guint source, guint target, gboolean fresh)
{
  g_autoptr (HwJson) installations = list_binaries (state, fresh);
  const char *best = NULL;
  gint64 best_rank = 0;

  for (guint i = 0; i < hw_json_length (installations); i++) {
    const HwJson *installation = hw_json_at (installations, i);
    gint64 its_rank = rank (hw_json_get_integer (installation, "version"), source, target);

    if (its_rank > best_rank) {
      best_rank = its_rank;
      best = hw_json_get_string (installation, "bindir");
    }
  }
  return best != NULL && g_file_test (best, G_FILE_TEST_IS_DIR) ? g_strdup (best) : NULL;
}

char *
choose_bindir (State *state, guint source, guint target, GError **error)
{
  char *bindir =
      find_bindir (state, source, target, FALSE) ?: find_bindir (state, source, target, TRUE);
  guint needed = MAX (source, target);

  if (bindir != NULL)
    return bindir;
  hw_fail (error, "postgres_version_unavailable", NULL,
           "pg_dump and pg_restore of PostgreSQL %u are needed, and were not found", needed);
  hw_error_set_hint (error, "Install them, or name their folder in PGSANDBOX_POSTGRES_%u_BIN_DIR.",
                     needed);
  hw_error_set_detail (error, "requestedVersion", hw_json_new_string (HW_DIGITS (needed)));
  return NULL;
}
