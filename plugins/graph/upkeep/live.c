/* The graphs that this process has open. */
#include "upkeep.h"

char *
dup_graph_path (HwPlugin *plugin, const char *project_id, GError **error)
{
  g_autofree char *folder = hw_plugin_dup_state_folder (plugin, error);

  return folder != NULL ? g_strconcat (folder, "/", project_id, ".graph", NULL) : NULL;
}

Live *
live_open (const char *path)
{
  GStatBuf file;
  Base *base = g_stat (path, &file) == 0 ? base_open (path) : NULL;
  Live *live;

  if (base == NULL)
    return NULL;
  live = g_atomic_rc_box_new0 (Live);
  overlay_init (&live->overlay, base);
  live->file = file;
  g_rw_lock_init (&live->lock);
  g_mutex_init (&live->following);
  g_mutex_init (&live->mutex);
  live->maintained_at = g_get_monotonic_time ();
  live->interval_read_at = live->maintained_at;
  live->positions = g_new0 (char *, base->layout->n_tables + 1);
  for (guint i = 0; i < base->layout->n_tables; i++)
    live->positions[i] = g_strdup (hw_json_string_at (hw_json_get (base->facts, "positions"), i));
  return live;
}

static void
clear_live (gpointer data)
{
  Live *live = data;

  overlay_clear (&live->overlay);
  g_rw_lock_clear (&live->lock);
  g_mutex_clear (&live->following);
  g_mutex_clear (&live->mutex);
  g_strfreev (live->positions);
  g_clear_pointer (&live->rules, rules_release);
}

void
live_release (Live *live)
{
  g_atomic_rc_box_release_full (live, clear_live);
}

static gboolean
is_same_file (const char *path, const GStatBuf *then)
{
  GStatBuf now;

  return g_stat (path, &now) == 0 && now.st_ino == then->st_ino && now.st_size == then->st_size
         && now.st_mtim.tv_sec == then->st_mtim.tv_sec
         && now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

/* Another process may have replaced the file, and anything may have damaged it. */
Live *
live_find (HwPlugin *plugin, const char *project_id)
{
  State *state = hw_plugin_get_data (plugin);
  /* Without a store nothing was ever built, and the home is to stay empty. */
  g_autofree char *path = hw_host_has_store (hw_plugin_get_host (plugin))
                              ? dup_graph_path (plugin, project_id, NULL)
                              : NULL;
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);
  Live *live = g_hash_table_lookup (state->graphs, project_id);

  if (path != NULL && (live == NULL || !is_same_file (path, &live->file))) {
    g_hash_table_remove (state->graphs, project_id);
    live = live_open (path);
    if (live != NULL)
      g_hash_table_insert (state->graphs, g_strdup (project_id), live);
  }
  return path != NULL && live != NULL ? g_atomic_rc_box_acquire (live) : NULL;
}

void
live_forget (HwPlugin *plugin, const char *project_id)
{
  State *state = hw_plugin_get_data (plugin);
  g_autofree char *path = dup_graph_path (plugin, project_id, NULL);
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);

  if (path != NULL)
    g_unlink (path);
  g_hash_table_remove (state->graphs, project_id);
}
