/* The plugin's state, and the interface through which the host asks what is masked. */
#include "masking-resources.h"
#include "masking.h"

#define MASKING(interface) ((Masking *) (interface))

GPtrArray *
masking_ref_patterns (Masking *masking)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);

  return g_ptr_array_ref (masking->patterns);
}

void
masking_put_patterns (Masking *masking, GPtrArray *patterns)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);
  GHashTableIter projects;
  gpointer project;

  g_ptr_array_unref (masking->patterns);
  masking->patterns = g_ptr_array_ref (patterns);
  for (g_hash_table_iter_init (&projects, masking->projects);
       g_hash_table_iter_next (&projects, NULL, &project);)
    project_masks_put_patterns (project, patterns);
}

ProjectMasks *
masking_find_project (Masking *masking, const char *id)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);

  return g_hash_table_lookup (masking->projects, id);
}

static ProjectMasks *
ensure_project (Masking *masking, const HwProject *project, HwMaskSet *set)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);
  const char *id = hw_project_get_id (project);
  ProjectMasks *masks = g_hash_table_lookup (masking->projects, id);

  if (masks == NULL) {
    masks = project_masks_new (masking, project, set, masking->patterns);
    g_hash_table_insert (masking->projects, g_strdup (id), masks);
  }
  return masks;
}

static void
start (const HwMaskingInterface *interface, const char *only_project_id)
{
  Masking *masking = MASKING (interface);

  g_atomic_int_set (&masking->serving, TRUE);
  masking->monitor = monitor_start (masking, only_project_id);
}

static gboolean
has_masks (const HwMaskingInterface *interface)
{
  g_autoptr (GPtrArray) patterns = masking_ref_patterns (MASKING (interface));

  return patterns->len > 0;
}

static void
update_project (const HwMaskingInterface *interface, const HwProject *project, HwMaskSet *set,
                guint generation)
{
  ProjectMasks *masks = ensure_project (MASKING (interface), project, set);

  project_masks_update (masks, project, generation);
}

static gboolean
refresh (const HwMaskingInterface *interface, const char *project_id, HwConnection *connection,
         gboolean discovered, GError **error)
{
  ProjectMasks *masks = masking_find_project (MASKING (interface), project_id);

  return refresh_for_loan (masks, connection, discovered, error);
}

static void
free_masking (gpointer data)
{
  Masking *masking = data;

  g_clear_pointer (&masking->reloader, reloader_free);
  g_hash_table_unref (masking->projects);
  g_ptr_array_unref (masking->patterns);
  g_mutex_clear (&masking->mutex);
  g_free (masking);
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  Masking *masking = g_new0 (Masking, 1);

  masking->interface = (HwMaskingInterface){ start, has_masks, update_project, refresh };
  masking->plugin = plugin;
  masking->host = hw_plugin_get_host (plugin);
  masking->patterns = patterns_new ();
  masking->projects =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) project_masks_free);
  g_mutex_init (&masking->mutex);
  hw_plugin_set_data (plugin, masking, free_masking);
  hw_plugin_add_interface (plugin, HW_MASKING_INTERFACE, 1, &masking->interface);
  hw_plugin_set_health_check (plugin, check_health);
  masking->reloader = reloader_new (masking, error);
  return masking->reloader != NULL;
}

static GList *
list_projects (Masking *masking)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);

  return g_hash_table_get_values (masking->projects);
}

static void
shut_down (HwPlugin *plugin)
{
  Masking *masking = hw_plugin_get_data (plugin);
  g_autoptr (GList) projects = NULL;

  g_clear_pointer (&masking->monitor, monitor_free);
  projects = list_projects (masking);
  for (GList *project = projects; project != NULL; project = project->next)
    refresh_at_exit (project->data);
}

HW_DEFINE_PLUGIN (.name = HW_MASKING_INTERFACE, .summary = "Decides which columns are masked",
                  .get_resource = masking_get_resource, .init = init, .shutdown = shut_down)
