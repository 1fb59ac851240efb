/* Decides which patterns hold for a project. */
#include "masking/guard.h"

#include <glib/gi18n-lib.h>

gboolean
hw_project_is_recorded (const HwProject *project)
{
  return project->created_at != NULL;
}

static gboolean
holds (const HwGuard *guard, const HwPattern *pattern)
{
  /* A database that is given by its URL alone could be any project's. */
  if (pattern->project == NULL || guard->groups == NULL || !hw_project_is_recorded (guard->project))
    return TRUE;
  return hw_pattern_names_project (pattern, guard->project)
         || hw_json_contains (guard->groups, pattern->project);
}

void
hw_guard_replace_sightings (HwGuard *guard, GHashTable *sightings)
{
  GHashTable *relevant = hw_sightings_select (sightings, guard->masks, NULL);

  g_hash_table_unref (guard->sightings);
  guard->sightings = relevant;
}

/* Needs the mutex. */
static void
choose_patterns (HwGuard *guard)
{
  g_autoptr (GPtrArray) held = hw_patterns_new (), added = NULL, removed = NULL;

  for (guint i = 0; i < guard->patterns->len; i++)
    if (holds (guard, guard->patterns->pdata[i]))
      hw_patterns_add (held, guard->patterns->pdata[i]);
  added = hw_patterns_subtract (held, guard->held);
  removed = hw_patterns_subtract (guard->held, held);
  if (added->len + removed->len == 0)
    return;

  g_ptr_array_unref (guard->held);
  guard->held = g_steal_pointer (&held);
  g_ptr_array_unref (guard->masks);
  guard->masks = hw_patterns_list_masks (guard->held);
  hw_guard_replace_sightings (guard, guard->sightings);
  guard->trusted_until = guard->patrol_at = 0;
  guard->quiet_since = g_get_monotonic_time ();
  hw_mask_set_put_patterns (guard->set, guard->masks);
}

void
hw_guard_put_patterns (HwGuard *guard, GPtrArray *patterns)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  g_autoptr (HwJson) earlier = g_steal_pointer (&guard->groups);

  g_clear_pointer (&guard->patterns, g_ptr_array_unref);
  guard->patterns = g_ptr_array_ref (patterns);
  guard->groups = earlier != NULL ? hw_json_new_array () : NULL;
  for (guint i = 0; i < hw_json_length (earlier); i++)
    if (hw_patterns_have_project (patterns, hw_json_string_at (earlier, i)))
      hw_json_append_string (guard->groups, hw_json_string_at (earlier, i));
  choose_patterns (guard);
}

/* A database that Howdah made is its project's alone. Others are known by their address, without
 * the role, so that one is known again when it is attached anew. */
char *
hw_guard_dup_place (const HwProject *project, GError **error)
{
  g_autofree char *url = NULL, *address = NULL;
  g_autoptr (HwJson) parts = NULL;

  if (project->profile != NULL)
    return g_strdup (project->id);
  url = hw_project_dup_url (project, error);
  parts = url != NULL ? hw_url_describe (url, error) : NULL;
  if (parts == NULL)
    return NULL;
  address = g_strjoin (
      "\n", hw_json_get_string (parts, "host") ?: hw_json_get_string (parts, "hostaddr") ?: "",
      hw_json_get_string (parts, "port") ?: "5432", hw_json_get_string (parts, "service") ?: "",
      hw_json_get_string (parts, "dbname") ?: hw_json_get_string (parts, "user") ?: "", NULL);
  return hw_hash_text (address);
}

/* Takes @project in. Returns the groups that name it if the store must be asked, or else NULL. */
static HwJson *
adopt_project (HwGuard *guard, const HwProject *project, guint generation)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  g_autoptr (HwJson) naming = hw_json_new_array ();
  gboolean any_named = FALSE, settled = guard->groups != NULL && guard->generation == generation;

  hw_project_unref (guard->project);
  guard->project = hw_project_ref (project);
  for (guint i = 0; hw_project_is_recorded (project) && i < guard->patterns->len; i++) {
    const HwPattern *pattern = guard->patterns->pdata[i];

    any_named = any_named || pattern->project != NULL;
    if (!hw_pattern_names_project (pattern, project))
      continue;
    hw_json_append_string (naming, pattern->project);
    settled = settled && hw_json_contains (guard->groups, pattern->project);
  }
  if (!any_named && guard->groups == NULL)
    guard->groups = hw_json_new_array ();
  choose_patterns (guard);
  return any_named && !settled ? g_steal_pointer (&naming) : NULL;
}

static void
adopt_groups (HwGuard *guard, HwJson *groups, guint generation)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);

  hw_json_free (guard->groups);
  guard->groups = groups;
  guard->generation = generation;
  choose_patterns (guard);
}

void
hw_guard_follow (HwGuard *guard, const HwProject *project, guint generation)
{
  g_autoptr (HwJson) naming = adopt_project (guard, project, generation);
  g_autofree char *place = NULL;
  g_autoptr (GError) error = NULL;
  HwJson *groups = NULL;

  /* The record of a deleted project says no more where its database is. */
  if (naming == NULL || project->state == HW_PROJECT_DELETED)
    return;
  place = hw_guard_dup_place (project, &error);
  if (place != NULL)
    groups = hw_memory_recall_groups (guard->server, project->id, place, naming, &error);
  if (groups != NULL)
    adopt_groups (guard, groups, generation);
  if (error != NULL)
    g_warning (_ ("the masks that project %s had under other names could not be looked up: %s"),
               project->name, error->message);
}

gboolean
hw_guard_holds (HwGuard *guard, const HwPattern *pattern)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);

  return holds (guard, pattern);
}

gboolean
hw_guard_has_matched (HwGuard *guard, const HwPattern *pattern)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&guard->mutex);
  g_autoptr (GPtrArray) masks = g_ptr_array_new ();
  GHashTableIter all;
  gpointer value;

  g_ptr_array_add (masks, pattern->mask);
  for (g_hash_table_iter_init (&all, guard->sightings);
       g_hash_table_iter_next (&all, NULL, &value);) {
    const HwSighting *sighting = value;

    if (sighting->id.table != 0 && g_strcmp0 (sighting->database, guard->database) == 0
        && hw_masks_match (masks, &sighting->origin))
      return TRUE;
  }
  return FALSE;
}

void
hw_guard_report (HwGuard *guard, HwMaskingFindingFunc report, gpointer data)
{
  g_autoptr (GMutexLocker) asking = g_mutex_locker_new (&guard->asking);
  g_autoptr (GList) notices =
      g_list_sort (g_hash_table_get_keys (guard->notices), (GCompareFunc) strcmp);

  for (GList *notice = notices; notice != NULL; notice = notice->next) {
    g_autofree char *message =
        g_strdup_printf (_ ("in project %s, %s"), guard->project->name, (char *) notice->data);

    report (FALSE, message, g_hash_table_lookup (guard->notices, notice->data), data);
  }
  if (guard->unsaved)
    report (TRUE, guard->complaint, _ ("Until that is mended, a rename can lift a mask."), data);
}

HwGuard *
hw_guard_new (HwServer *server, GPtrArray *patterns)
{
  HwGuard *guard = g_new0 (HwGuard, 1);

  guard->server = server;
  guard->set = hw_mask_set_new (hw_guard_survey_for_loan, guard);
  guard->noticed = hw_masked_columns_new ();
  guard->notices = g_hash_table_new (g_str_hash, g_str_equal);
  guard->held = hw_patterns_new ();
  guard->masks = g_ptr_array_new ();
  guard->sightings = hw_sightings_new ();
  g_mutex_init (&guard->asking);
  g_mutex_init (&guard->mutex);
  hw_guard_put_patterns (guard, patterns);
  return guard;
}

void
hw_guard_cover (HwGuard *guard, HwPool *pool)
{
  hw_pool_set_masks (pool, guard->set);
}

void
hw_guard_free (HwGuard *guard)
{
  hw_project_unref (guard->project);
  hw_mask_set_unref (guard->set);
  g_ptr_array_unref (guard->patterns);
  g_ptr_array_unref (guard->held);
  g_ptr_array_unref (guard->masks);
  g_hash_table_unref (guard->sightings);
  g_hash_table_unref (guard->notices);
  g_array_unref (guard->noticed);
  hw_json_free (guard->groups);
  g_free (guard->place);
  g_free (guard->database);
  g_free (guard->stamp);
  g_free (guard->complaint);
  g_mutex_clear (&guard->asking);
  g_mutex_clear (&guard->mutex);
  g_free (guard);
}
