/* Finds the masks that do less, or more, than the operator meant. */
#include "masking/pattern.h"

#include <glib/gi18n-lib.h>

typedef struct {
  const GPtrArray *patterns;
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

static gboolean
matches_any (const HwPattern *pattern, const HwJson *tables)
{
  for (guint i = 0; i < hw_json_length (tables); i++) {
    const HwJson *table = hw_json_at (tables, i), *columns = hw_json_get (table, "columns");

    for (guint j = 0; j < hw_json_length (columns); j++)
      if (hw_mask_matches (pattern->mask, hw_json_get_string (table, "schema_name"),
                           hw_json_get_string (table, "table_name"),
                           hw_json_string_at (columns, j)))
        return TRUE;
  }
  return FALSE;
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
      strcmp (project->status, "ready") == 0
          ? hw_project_connect (project, review->cancellable, &error)
          : NULL;
  g_autoptr (HwJson) tables = connection != NULL ? hw_masks_list (connection, NULL, &error) : NULL;

  if (tables == NULL)
    say (review, FALSE, _ ("They hold all the same. Run this again once the project answers."),
         _ ("the masks of project %s could not be checked: %s"), project->name,
         error != NULL ? error->message : project->status);
  report_tables (review, project, tables);
  for (guint i = 0; i < review->patterns->len; i++) {
    HwPattern *pattern = review->patterns->pdata[i];

    if (hw_pattern_concerns (pattern, project)
        && (tables == NULL ? pattern->project != NULL : matches_any (pattern, tables)))
      g_hash_table_add (review->settled, pattern);
  }
}

void
hw_masking_review (const HwMasking *masking, const GPtrArray *projects, GCancellable *cancellable,
                   HwMaskingFindingFunc report, gpointer data)
{
  g_autoptr (GHashTable) settled = g_hash_table_new (NULL, NULL);
  const Review review = { masking->patterns, settled, cancellable, report, data };

  for (guint i = 0; i < projects->len; i++)
    if (hw_project_has_masks (projects->pdata[i]))
      review_project (&review, projects->pdata[i]);

  for (guint i = 0; i < masking->patterns->len; i++) {
    const HwPattern *pattern = masking->patterns->pdata[i];
    gboolean has_project = pattern->project == NULL;

    for (guint j = 0; !has_project && j < projects->len; j++)
      has_project = hw_pattern_concerns (pattern, projects->pdata[j]);
    if (!has_project)
      say (&review, FALSE, _ ("Use an id or a name from `howdah project list`."),
           _ ("[%s] names no project, so %s hides nothing"), pattern->group, pattern->text);
    else if (!g_hash_table_contains (settled, pattern))
      say (&review, FALSE,
           _ ("Check its spelling, and whether the table or the column was renamed."),
           _ ("[%s] %s matches no column"), pattern->group, pattern->text);
  }
}
