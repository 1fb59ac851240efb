/* Tells how tables join, in SQL that can be run as it is. */
#include "paths.h"

#define MAX_SHOWN 10

static HwJson *
describe_path (const GPtrArray *all, const Relation *first, const Path *path)
{
  HwJson *join = hw_json_new_object ();
  HwJson *tables = hw_json_set_array (join, "tables");
  HwJson *keys = hw_json_set_array (join, "foreign_keys");
  g_autoptr (GString) sql = g_string_new (NULL);

  hw_json_append_string (tables, first->sql);
  g_string_append_printf (sql, "FROM %s t1", first->sql);
  for (guint i = 0; i < path->length; i++) {
    const Edge *edge = &path->edges[i];
    const Relation *relation = all->pdata[edge->to];
    g_autofree char *here = g_strdup_printf ("t%u", i + 1), *there = g_strdup_printf ("t%u", i + 2);

    hw_json_append_string (tables, relation->sql);
    hw_json_append_string (keys, edge->reference->name);
    g_string_append_printf (sql, " JOIN %s %s ON ", relation->sql, there);
    reference_append_condition (edge->reference, edge->along ? here : there,
                                edge->along ? there : here, sql);
  }
  hw_json_set_string (join, "sql", sql->str);
  return join;
}

static void
show_ways (const Ways *ways, const GPtrArray *all, const Relation *first, gsize bytes, HwCall *call)
{
  const GArray *paths = ways->paths;
  const Path *best = &g_array_index (paths, Path, 0);
  guint limit = MIN ((guint) hw_call_get_integer (call, "limit"), MAX_SHOWN);
  g_autoptr (HwPage) page = hw_page_new (limit, bytes);
  g_autoptr (GString) hint = g_string_new (NULL);

  for (guint i = 0; i < paths->len && !hw_page_has_more (page); i++)
    hw_page_add (page, describe_path (all, first, &g_array_index (paths, Path, i)));
  hw_json_set_copy (hw_call_get_result (call), "joins", hw_page_get_items (page));
  if (hw_page_has_more (page))
    g_string_append_printf (hint, "These are %u of %s%u ways. ", hw_page_count (page),
                            ways->has_more ? "at least " : "", paths->len);
  if (best->detours > 0)
    g_string_append_printf (hint, "The first pairs all rows that refer to the same row of %s. ",
                            ((Relation *) all->pdata[best->shared])->sql);
  if (ways->n_bypasses > 0 && hw_page_count (page) > 1)
    g_string_append (hint, "The second avoids that table, and may be the one that you mean. ");
  if (hint->len == 0)
    return;
  g_string_append (hint, "For another way, put a table to pass through between the two in join.");
  hw_json_set_string (hw_call_get_result (call), "hint", hint->str);
}

gboolean
list_joins (const Catalog *catalog, const GPtrArray *all, const GPtrArray *stops, gsize bytes,
            GError **error)
{
  g_autoptr (GArray) references = references_list (catalog, all, stops, FALSE, error);
  g_autoptr (HwJson) masks = NULL;
  g_auto (Ways) ways = { 0 };

  if (references == NULL)
    return FALSE;
  masks = relations_list_masks (catalog, all, error);
  if (masks == NULL)
    return FALSE;
  ways_find (&ways, all, references, masks, stops);
  if (ways.obstacle != NULL) {
    hw_json_set_array (hw_call_get_result (catalog->call), "joins");
    hw_json_set_string (hw_call_get_result (catalog->call), "hint", ways.obstacle);
    return TRUE;
  }
  show_ways (&ways, all, stops->pdata[0], bytes, catalog->call);
  return TRUE;
}
