/* Finds the masks that do less, or more, than the operator meant. */
#include "masking/internal.h"

#include <glib/gi18n-lib.h>

typedef struct {
  HwMasking *masking;
  const GPtrArray *patterns;
  GHashTable *claimed; /* the patterns whose group holds for some project */
  GHashTable *settled; /* the patterns that match, or whose database could not be asked */
  GCancellable *cancellable;
  HwMaskingFindingFunc report;
  gpointer data;
} Review;

static void G_GNUC_PRINTF (4, 5)
    say (const Review *review, gboolean fatal, const char *hint, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  review->report (fatal, message, hint, review->data);
}

static void
report_tables (const Review *review, const HwProject *project, const HwJson *tables)
{
  guint n_columns = 0;

  for (guint i = 0; i < hw_json_length (tables); i++) {
    const HwJson *table = hw_json_at (tables, i);
    gboolean key = hw_json_get_boolean (table, "key");

    n_columns += hw_json_length (hw_json_get (table, "columns"));
    if (hw_json_get (table, "blocked") != NULL)
      say (review, key,
           key ? _ ("Narrow the pattern, or give the table another key.")
               : _ ("If agents need the view, take that column out of its conditions and order."),
           _ ("in project %s, %s.%s cannot be used: %s"), project->name,
           hw_json_get_string (table, "schema_name"), hw_json_get_string (table, "table_name"),
           hw_json_get_string (table, "blocked"));
  }
  if (n_columns > 0)
    say (review, FALSE, NULL, _ ("masked columns in project %s: %u"), project->name, n_columns);
}

static void
review_project (const Review *review, const HwProject *project)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwConnection) connection =
      project->state == HW_PROJECT_READY ? hw_project_connect (project, review->cancellable, &error)
                                         : NULL;
  g_autoptr (HwJson) tables = connection != NULL ? hw_masks_list (connection, NULL, &error) : NULL;
  HwGuard *guard = hw_masking_find_guard (review->masking, project);

  if (error != NULL && hw_error_is (error, HW_CODE_MASKS_UNREADABLE))
    say (review, TRUE, hw_error_get_hint (error), _ ("project %s cannot be used: %s"),
         project->name, error->message);
  else if (tables == NULL)
    say (review, FALSE, _ ("They hold all the same. Run this again once the project answers."),
         _ ("the masks of project %s could not be checked: %s"), project->name,
         error != NULL ? error->message : hw_project_get_status (project));
  report_tables (review, project, tables);
  hw_guard_report (guard, review->report, review->data);
  for (guint i = 0; i < review->patterns->len; i++) {
    HwPattern *pattern = review->patterns->pdata[i];

    if (!hw_guard_holds (guard, pattern))
      continue;
    if (pattern->project != NULL)
      g_hash_table_add (review->claimed, pattern);
    if (pattern->project != NULL && !hw_pattern_names_project (pattern, project))
      say (review, FALSE, _ ("Give the group the project's present name or id."),
           _ ("[%s] %s holds for project %s, whose database had that name"), pattern->group,
           pattern->text, project->name);
    if (tables == NULL ? pattern->project != NULL : hw_guard_has_matched (guard, pattern))
      g_hash_table_add (review->settled, pattern);
  }
}

void
hw_masking_review (HwMasking *masking, const GPtrArray *projects, GCancellable *cancellable,
                   HwMaskingFindingFunc report, gpointer data)
{
  g_autoptr (GPtrArray) patterns = hw_masking_ref_patterns (masking);
  g_autoptr (GHashTable) claimed = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) settled = g_hash_table_new (NULL, NULL);
  const Review review = { masking, patterns, claimed, settled, cancellable, report, data };

  for (guint i = 0; i < projects->len; i++)
    if (hw_project_has_masks (projects->pdata[i]))
      review_project (&review, projects->pdata[i]);

  for (guint i = 0; i < patterns->len; i++) {
    const HwPattern *pattern = patterns->pdata[i];

    if (pattern->project != NULL && !g_hash_table_contains (claimed, pattern))
      say (&review, FALSE, _ ("Use an id or a name from `howdah project list`."),
           _ ("[%s] names no project, so %s hides nothing"), pattern->group, pattern->text);
    else if (!g_hash_table_contains (settled, pattern))
      say (&review, FALSE,
           _ ("Check its spelling, and whether the table or the column was renamed."),
           _ ("[%s] %s matches no column"), pattern->group, pattern->text);
  }
}
