/* Finds the masks that do less, or more, than the operator meant. */
#include "masking.h"

#include <glib/gi18n-lib.h>

typedef struct {
  Masking *masking;
  const GPtrArray *patterns;
  GHashTable *claimed; /* the patterns whose group holds for some project */
  GHashTable *settled; /* the patterns that match, or whose database could not be asked */
  GCancellable *cancellable;
  HwHealth *health;
} Review;

static void
report_tables (const Review *review, const HwProject *project, const HwJson *tables)
{
  guint n_columns = 0;

  for (guint i = 0; i < hw_json_length (tables); i++) {
    const HwJson *table = hw_json_at (tables, i);
    gboolean key = hw_json_get_boolean (table, "key");

    n_columns += hw_json_length (hw_json_get (table, "columns"));
    if (hw_json_get (table, "blocked") != NULL)
      hw_health_report (
          review->health, key ? HW_HEALTH_FAIL : HW_HEALTH_WARNING, HEALTH_SUBJECT,
          key ? _ ("Narrow the pattern, or give the table another key.")
              : _ ("If agents need the view, take that column out of its conditions and order."),
          _ ("in project %s, %s.%s cannot be used: %s"), hw_project_get_name (project),
          hw_json_get_string (table, "schema_name"), hw_json_get_string (table, "table_name"),
          hw_json_get_string (table, "blocked"));
  }
  if (n_columns > 0)
    hw_health_report (review->health, HW_HEALTH_PASS, HEALTH_SUBJECT, NULL,
                      _ ("masked columns in project %s: %u"), hw_project_get_name (project),
                      n_columns);
}

static void
review_project (const Review *review, const HwProject *project)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwConnection) connection =
      hw_project_get_state (project) == HW_PROJECT_READY
          ? hw_project_connect (project, review->cancellable, &error)
          : NULL;
  g_autoptr (HwJson) tables = connection != NULL ? hw_masks_list (connection, NULL, &error) : NULL;
  ProjectMasks *masks = masking_find_project (review->masking, hw_project_get_id (project));

  if (error != NULL && hw_error_is (error, CODE_MASKS_UNREADABLE))
    hw_health_report (review->health, HW_HEALTH_FAIL, HEALTH_SUBJECT, hw_error_get_hint (error),
                      _ ("project %s cannot be used: %s"), hw_project_get_name (project),
                      error->message);
  else if (tables == NULL)
    hw_health_report (review->health, HW_HEALTH_WARNING, HEALTH_SUBJECT,
                      _ ("They hold all the same. Run this again once the project answers."),
                      _ ("the masks of project %s could not be checked: %s"),
                      hw_project_get_name (project),
                      error != NULL ? error->message : hw_project_get_status (project));
  report_tables (review, project, tables);
  project_masks_report (masks, review->health);
  for (guint i = 0; i < review->patterns->len; i++) {
    Pattern *pattern = review->patterns->pdata[i];

    if (!project_masks_holds (masks, pattern))
      continue;
    if (pattern->project != NULL)
      g_hash_table_add (review->claimed, pattern);
    if (pattern->project != NULL && !pattern_names_project (pattern, project))
      hw_health_report (review->health, HW_HEALTH_WARNING, HEALTH_SUBJECT,
                        _ ("Give the group the project's present name or id."),
                        _ ("[%s] %s holds for project %s, whose database had that name"),
                        pattern->group, pattern->text, hw_project_get_name (project));
    if (tables == NULL ? pattern->project != NULL : project_masks_has_matched (masks, pattern))
      g_hash_table_add (review->settled, pattern);
  }
}

void
check_health (HwPlugin *plugin, HwHealth *health, GCancellable *cancellable)
{
  Masking *masking = hw_plugin_get_data (plugin);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) projects =
      hw_host_list_projects (masking->host, NULL, G_MAXINT, cancellable, &error);
  g_autoptr (GPtrArray) patterns = masking_ref_patterns (masking);
  g_autoptr (GHashTable) claimed = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) settled = g_hash_table_new (NULL, NULL);
  const Review review = { masking, patterns, claimed, settled, cancellable, health };

  if (projects == NULL) {
    hw_health_report (health, HW_HEALTH_FAIL, HEALTH_SUBJECT, hw_error_get_hint (error),
                      _ ("the projects with masks could not be listed: %s"), error->message);
    return;
  }
  for (guint i = 0; i < projects->len; i++)
    if (hw_project_has_masks (projects->pdata[i]))
      review_project (&review, projects->pdata[i]);

  for (guint i = 0; i < patterns->len; i++) {
    const Pattern *pattern = patterns->pdata[i];

    if (pattern->project != NULL && !g_hash_table_contains (claimed, pattern))
      hw_health_report (health, HW_HEALTH_WARNING, HEALTH_SUBJECT,
                        _ ("Use an id or a name from `howdah project list`."),
                        _ ("[%s] names no project, so %s hides nothing"), pattern->group,
                        pattern->text);
    else if (!g_hash_table_contains (settled, pattern))
      hw_health_report (health, HW_HEALTH_WARNING, HEALTH_SUBJECT,
                        _ ("Check its spelling, and whether the table or the column was renamed."),
                        _ ("[%s] %s matches no column"), pattern->group, pattern->text);
  }
}
