/* Decides which patterns hold for a project. */
#include "project-masks.h"

#include <glib/gi18n-lib.h>

gboolean
project_is_recorded (const HwProject *project)
{
  return hw_project_get_created_at (project) != NULL;
}

static gboolean
holds (const ProjectMasks *self, const Pattern *pattern)
{
  /* A database that is given by its URL alone could be any project's. */
  if (pattern->project == NULL || self->groups == NULL || !project_is_recorded (self->project))
    return TRUE;
  return pattern_names_project (pattern, self->project)
         || hw_json_contains (self->groups, pattern->project);
}

void
project_masks_replace_columns (ProjectMasks *self, GHashTable *columns)
{
  GHashTable *relevant = tracked_columns_select (columns, self->masks, NULL);

  g_hash_table_unref (self->columns);
  self->columns = relevant;
}

/* Needs the mutex. */
static void
choose_patterns (ProjectMasks *self)
{
  g_autoptr (GPtrArray) held = patterns_new (), added = NULL, removed = NULL;

  for (guint i = 0; i < self->patterns->len; i++)
    if (holds (self, self->patterns->pdata[i]))
      patterns_add (held, self->patterns->pdata[i]);
  added = patterns_subtract (held, self->held);
  removed = patterns_subtract (self->held, held);
  if (added->len + removed->len == 0)
    return;

  g_ptr_array_unref (self->held);
  self->held = g_steal_pointer (&held);
  g_ptr_array_unref (self->masks);
  self->masks = patterns_compile (self->held);
  project_masks_replace_columns (self, self->columns);
  self->trusted_until = 0;
  self->idle_refresh_at = 0;
  self->quiet_since = g_get_monotonic_time ();
  hw_mask_set_put_patterns (self->set, self->masks);
}

void
project_masks_put_patterns (ProjectMasks *self, GPtrArray *patterns)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);
  g_autoptr (HwJson) earlier = g_steal_pointer (&self->groups);

  g_clear_pointer (&self->patterns, g_ptr_array_unref);
  self->patterns = g_ptr_array_ref (patterns);
  self->groups = earlier != NULL ? hw_json_new_array () : NULL;
  for (guint i = 0; i < hw_json_length (earlier); i++)
    if (patterns_have_project (patterns, hw_json_string_at (earlier, i)))
      hw_json_append_string (self->groups, hw_json_string_at (earlier, i));
  choose_patterns (self);
}

/* A database that Howdah made is its project's alone. Others are known by their address, without
 * the role, so that one is known again when it is attached anew. */
char *
project_dup_location (const HwProject *project, GError **error)
{
  g_autofree char *url = NULL, *address = NULL;
  g_autoptr (HwJson) parts = NULL;

  if (hw_project_get_profile (project) != NULL)
    return g_strdup (hw_project_get_id (project));
  url = hw_project_dup_url (project, error);
  if (url == NULL)
    return NULL;
  parts = hw_url_describe (url, error);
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
take_project (ProjectMasks *self, const HwProject *project, guint generation)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);
  g_autoptr (HwJson) naming = hw_json_new_array ();
  gboolean any_named = FALSE, settled = self->groups != NULL && self->generation == generation;

  hw_project_unref (self->project);
  self->project = hw_project_ref (project);
  for (guint i = 0; project_is_recorded (project) && i < self->patterns->len; i++) {
    const Pattern *pattern = self->patterns->pdata[i];

    any_named = any_named || pattern->project != NULL;
    if (!pattern_names_project (pattern, project))
      continue;
    hw_json_append_string (naming, pattern->project);
    settled = settled && hw_json_contains (self->groups, pattern->project);
  }
  if (!any_named && self->groups == NULL)
    self->groups = hw_json_new_array ();
  choose_patterns (self);
  return any_named && !settled ? g_steal_pointer (&naming) : NULL;
}

static void
take_groups (ProjectMasks *self, HwJson *groups, guint generation)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);

  hw_json_free (self->groups);
  self->groups = groups;
  self->generation = generation;
  choose_patterns (self);
}

void
project_masks_update (ProjectMasks *self, const HwProject *project, guint generation)
{
  g_autoptr (HwJson) naming = take_project (self, project, generation);
  g_autofree char *location = NULL;
  g_autoptr (GError) error = NULL;
  HwJson *groups = NULL;

  /* The record of a deleted project says no more where its database is. */
  if (naming == NULL || hw_project_get_state (project) == HW_PROJECT_DELETED)
    return;
  location = project_dup_location (project, &error);
  if (location != NULL)
    groups =
        storage_merge_groups (self->masking, hw_project_get_id (project), location, naming, &error);
  if (groups != NULL)
    take_groups (self, groups, generation);
  if (error != NULL)
    g_warning (_ ("the masks that project %s had under other names could not be looked up: %s"),
               hw_project_get_name (project), error->message);
}

gboolean
project_masks_holds (ProjectMasks *self, const Pattern *pattern)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);

  return holds (self, pattern);
}

gboolean
project_masks_has_matched (ProjectMasks *self, const Pattern *pattern)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);
  g_autoptr (GPtrArray) alone = patterns_new (), masks = NULL;
  GHashTableIter all;
  gpointer value;

  patterns_add (alone, pattern);
  masks = patterns_compile (alone);
  for (g_hash_table_iter_init (&all, self->columns); g_hash_table_iter_next (&all, NULL, &value);) {
    const TrackedColumn *column = value;

    if (column->id.table != 0 && g_strcmp0 (column->database, self->database) == 0
        && hw_masks_match (masks, &column->origin))
      return TRUE;
  }
  return FALSE;
}

void
project_masks_report (ProjectMasks *self, HwHealth *health)
{
  g_autoptr (GMutexLocker) refreshing = g_mutex_locker_new (&self->refreshing);
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&self->mutex);
  g_autoptr (GList) notices =
      g_list_sort (g_hash_table_get_keys (self->notices), (GCompareFunc) strcmp);

  for (GList *notice = notices; notice != NULL; notice = notice->next)
    hw_health_report (health, HW_HEALTH_WARNING, HEALTH_SUBJECT,
                      g_hash_table_lookup (self->notices, notice->data), _ ("in project %s, %s"),
                      hw_project_get_name (self->project), (const char *) notice->data);
  if (self->unsaved)
    hw_health_report (health, HW_HEALTH_FAIL, HEALTH_SUBJECT,
                      _ ("Until that is mended, a rename can lift a mask."), "%s",
                      self->last_warning);
}

ProjectMasks *
project_masks_new (Masking *masking, const HwProject *project, HwMaskSet *set, GPtrArray *patterns)
{
  ProjectMasks *self = g_new0 (ProjectMasks, 1);

  self->masking = masking;
  self->project = hw_project_ref (project);
  self->set = set;
  self->discovered = tracked_columns_new ();
  self->notices = g_hash_table_new (g_str_hash, g_str_equal);
  self->held = patterns_new ();
  self->masks = g_ptr_array_new ();
  self->columns = tracked_columns_new ();
  g_mutex_init (&self->refreshing);
  g_mutex_init (&self->mutex);
  project_masks_put_patterns (self, patterns);
  return self;
}

void
project_masks_free (ProjectMasks *self)
{
  hw_project_unref (self->project);
  g_ptr_array_unref (self->patterns);
  g_ptr_array_unref (self->held);
  g_ptr_array_unref (self->masks);
  g_hash_table_unref (self->columns);
  g_hash_table_unref (self->notices);
  g_hash_table_unref (self->discovered);
  hw_json_free (self->groups);
  g_free (self->location);
  g_free (self->database);
  g_free (self->stamp);
  g_free (self->last_warning);
  g_mutex_clear (&self->refreshing);
  g_mutex_clear (&self->mutex);
  g_free (self);
}
