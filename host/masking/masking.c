#include "masking-resources.h"
#include "masking/internal.h"
#include "private/resource-private.h"

const char *
hw_masking_sql (const char *file)
{
  return hw_resource_get_text (masking_get_resource (), "/org/howdah/masking/sql", file);
}

HwMasking *
hw_masking_new (HwServer *server, GError **error)
{
  HwMasking *masking = g_new0 (HwMasking, 1);

  masking->server = server;
  masking->patterns = hw_patterns_new ();
  masking->guards =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) hw_guard_free);
  g_mutex_init (&masking->mutex);
  masking->reloader = hw_reloader_new (masking, error);
  if (masking->reloader == NULL)
    g_clear_pointer (&masking, hw_masking_free);
  return masking;
}

void
hw_masking_start (HwMasking *masking)
{
  masking->patrol = hw_patrol_start (masking);
}

static GList *
list_guards (HwMasking *masking)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);

  return g_hash_table_get_values (masking->guards);
}

void
hw_masking_stop (HwMasking *masking)
{
  g_autoptr (GList) guards = NULL;

  g_clear_pointer (&masking->patrol, hw_patrol_free);
  guards = list_guards (masking);
  for (GList *guard = guards; guard != NULL; guard = guard->next)
    hw_guard_finish (guard->data);
}

void
hw_masking_free (HwMasking *masking)
{
  g_clear_pointer (&masking->reloader, hw_reloader_free);
  g_hash_table_unref (masking->guards);
  g_ptr_array_unref (masking->patterns);
  g_mutex_clear (&masking->mutex);
  g_free (masking);
}

GPtrArray *
hw_masking_ref_patterns (HwMasking *masking)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);

  return g_ptr_array_ref (masking->patterns);
}

gboolean
hw_masking_has_patterns (HwMasking *masking)
{
  g_autoptr (GPtrArray) patterns = hw_masking_ref_patterns (masking);

  return patterns->len > 0;
}

void
hw_masking_put_patterns (HwMasking *masking, GPtrArray *patterns)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);
  GHashTableIter guards;
  gpointer guard;

  g_ptr_array_unref (masking->patterns);
  masking->patterns = g_ptr_array_ref (patterns);
  for (g_hash_table_iter_init (&guards, masking->guards);
       g_hash_table_iter_next (&guards, NULL, &guard);)
    hw_guard_put_patterns (guard, patterns);
}

void
hw_masking_apply (HwMasking *masking, const HwProject *project, HwPool *pool)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);
  HwGuard *guard = g_hash_table_lookup (masking->guards, project->id);

  if (guard == NULL) {
    guard = hw_guard_new (masking->server, masking->patterns);
    g_hash_table_insert (masking->guards, g_strdup (project->id), guard);
  }
  hw_guard_cover (guard, pool);
}

HwGuard *
hw_masking_find_guard (HwMasking *masking, const HwProject *project)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&masking->mutex);

  return g_hash_table_lookup (masking->guards, project->id);
}

void
hw_masking_follow (HwMasking *masking, const HwProject *project, guint generation)
{
  hw_guard_follow (hw_masking_find_guard (masking, project), project, generation);
}

/* Each loan of a connection begins with a survey, if one is due. */
void
hw_masking_survey (const HwProject *project, GCancellable *cancellable)
{
  if (hw_project_has_masks (project))
    hw_connection_release (hw_project_connect (project, cancellable, NULL));
}
