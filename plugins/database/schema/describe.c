/* Describes relations, in as much detail as was asked for. */
#include "schema.h"

#define MAX_MATCHING_COLUMNS 8

/* @masks is this table's entry of hw_masks_list(), or null. */
static void
mark_masks (HwJson *table, const HwJson *masks)
{
  const HwJson *columns = hw_json_get (table, "columns");

  for (guint i = 0; i < hw_json_length (columns); i++) {
    HwJson *column = (HwJson *) hw_json_at (columns, i);

    if (!hw_json_contains (hw_json_get (masks, "columns"), hw_json_get_string (column, "name")))
      continue;
    hw_json_set_boolean (column, "masked", TRUE);
    /* It is the value of every row that was given none. */
    hw_json_free (hw_json_steal (column, "default"));
  }
  hw_json_set_string (table, "blocked", hw_json_get_string (masks, "blocked"));
  if (hw_json_get (masks, "blocked") != NULL)
    hw_json_set_integer (table, "estimated_rows", 0);
}

static void
keep_matches (HwJson *table, const Relation *relation)
{
  g_autoptr (HwJson) columns = hw_json_steal (table, "columns");
  HwJson *kept = hw_json_set_array (table, "columns");
  guint count = hw_json_length (relation->columns);

  hw_json_free (hw_json_steal (table, "unique_keys"));
  hw_json_free (hw_json_steal (table, "foreign_keys"));
  if (!relation->comment_matches)
    hw_json_free (hw_json_steal (table, "comment"));
  for (guint i = 0; i < MIN (count, MAX_MATCHING_COLUMNS); i++)
    for (guint j = 0; j < hw_json_length (columns); j++)
      if (hw_json_has_string (hw_json_at (columns, j), "name",
                              hw_json_string_at (relation->columns, i)))
        hw_json_carry (hw_json_append (kept, hw_json_new_object ()), hw_json_at (columns, j),
                       "name data_type nullable masked comment");
  if (count > MAX_MATCHING_COLUMNS)
    hw_json_set_integer (table, "more_columns", count - MAX_MATCHING_COLUMNS);
}

/* Every table of a schema may point at one, so they get no more than @room. */
static void
add_references (HwJson *table, const Relation *relation, const GArray *references,
                const GPtrArray *all, gsize room)
{
  HwJson *list = hw_json_set_array (table, "referenced_by");
  gsize used = 0;
  guint more = 0;

  for (guint i = 0; i < references->len; i++) {
    const Reference *reference = &g_array_index (references, Reference, i);
    g_autofree char *text = NULL;

    if (all->pdata[reference->target] != relation)
      continue;
    text = reference_describe (reference, all);
    used += strlen (text) + strlen ("\"\",");
    if (used <= room)
      hw_json_append_string (list, text);
    else
      more++;
  }
  if (more > 0)
    hw_json_set_integer (table, "more_referenced_by", more);
}

static HwJson *
read_descriptions (const Catalog *catalog, const GPtrArray *relations, Detail detail,
                   GError **error)
{
  g_autofree char *oids = relations_dup_oids (relations);
  g_autoptr (HwResult) rows =
      catalog_query (catalog, "list-tables.sql",
                     HW_PARAMETERS (oids, detail != DETAIL_BRIEF ? "true" : "false"), error);
  g_autoptr (HwJson) tables = hw_json_new_array ();
  guint row = 0;

  if (rows == NULL)
    return NULL;
  for (guint place = 1; place <= relations->len; place++) {
    gboolean exists =
        row < hw_result_count_rows (rows) && hw_result_get_integer (rows, row, "place") == place;
    HwJson *table = exists
                        ? hw_json_parse (hw_result_get_text (rows, row, "description"), -1, error)
                        : hw_json_new_null ();

    if (table == NULL)
      return NULL;
    hw_json_append (tables, table);
    row += exists;
  }
  return g_steal_pointer (&tables);
}

HwJson *
describe_relations (const Catalog *catalog, const GPtrArray *relations, Detail detail,
                    const GPtrArray *all, GError **error)
{
  g_autoptr (HwJson) tables = read_descriptions (catalog, relations, detail, error), masks = NULL;
  g_autoptr (GArray) references = NULL;

  if (tables == NULL)
    return NULL;
  masks = relations_list_masks (catalog, relations, error);
  if (masks == NULL)
    return NULL;
  if (detail == DETAIL_REFERENCED) {
    references = references_list (catalog, all, relations, TRUE, error);
    if (references == NULL)
      return NULL;
  }
  for (guint i = 0; i < relations->len; i++) {
    HwJson *table = (HwJson *) hw_json_at (tables, i);

    if (hw_json_kind (table) == HW_JSON_NULL)
      continue;
    mark_masks (table, hw_json_at (masks, i));
    if (detail == DETAIL_MATCHES)
      keep_matches (table, relations->pdata[i]);
    if (detail == DETAIL_REFERENCED)
      add_references (table, relations->pdata[i], references, all,
                      hw_call_get_page_bytes (catalog->call) / 4);
  }
  return g_steal_pointer (&tables);
}
