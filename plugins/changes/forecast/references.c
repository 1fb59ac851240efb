#include "references.h"
#include "../base/image.h"

/* For a key that was declared on only one partition of @relation, appends ` AND` and the condition
 * that the row @alias lies in that partition. */
static void
append_partition (const Relation *relation, const KeySide *side, const char *alias, HwQuery *query)
{
  if (side->oid != relation->oid && relation_covers (relation, side->oid))
    hw_query_append (query,
                     " AND %S." PART " IN (SELECT relid::pg_catalog.oid FROM"
                     " pg_catalog.pg_partition_tree (%V::pg_catalog.oid))",
                     alias, HW_DIGITS (side->oid));
}

/* PostgreSQL too goes by whether the key is the very same, and not by whether it is equal. */
static void
append_rekeyed_rows (const Overlay *overlay, const Effect *effect, const ForeignKey *key,
                     HwQuery *query)
{
  g_autoptr (GPtrArray) columns = g_ptr_array_new ();
  const char *image;

  for (guint i = 0; i < hw_json_length (key->parent.columns); i++)
    g_ptr_array_add (columns, (gpointer) relation_find_column (
                                  effect->relation, hw_json_string_at (key->parent.columns, i)));
  image = image_sql (overlay->session, columns);
  hw_query_append (query, "(SELECT earlier.* FROM ");
  overlay_append_rows (overlay, effect, effect->index, NULL, query);
  hw_query_append (
      query, " AS earlier JOIN (SELECT " PART ", " PLACE ", %S AS \"howdah key\" FROM ", image);
  overlay_append_rows (overlay, effect, effect->index + 1, NULL, query);
  hw_query_append (
      query, " AS later) AS later USING (" PART ", " PLACE ") WHERE %S <> \"howdah key\")", image);
}

void
references_append_orphaned (const Overlay *overlay, const Effect *effect, const ForeignKey *key,
                            HwQuery *query)
{
  hw_query_append (query, "EXISTS (SELECT FROM ");
  if (effect->action == HW_WRITE_DELETE)
    overlay_append_rows (overlay, effect, effect->index, NULL, query);
  else
    append_rekeyed_rows (overlay, effect, key, query);
  hw_query_append (query, " AS parent WHERE %S", key->condition);
  append_partition (effect->relation, &key->parent, "parent", query);
  hw_query_append (query, ")");
}

void
references_append_parented (const Overlay *overlay, const Relation *parent, const ForeignKey *key,
                            HwQuery *query)
{
  hw_query_append (query, "EXISTS (SELECT FROM ");
  overlay_append_table (overlay, parent, TRUE, query);
  hw_query_append (query, " AS parent WHERE %S)", key->condition);
}

gboolean
references_find_child (Session *session, const Effect *effect, const ForeignKey *key,
                       Relation **child, GError **error)
{
  *child = NULL;
  for (guint i = 0; i < hw_json_length (key->parent.columns); i++)
    if (!relation_find_column (effect->relation, hw_json_string_at (key->parent.columns, i))
             ->readable)
      return TRUE;
  return foreign_key_find_side (session, &key->child, child, error);
}

void
references_append_referring (const Relation *relation, const ForeignKey *key, HwQuery *query)
{
  for (guint i = 0; i < hw_json_length (key->child.columns); i++)
    hw_query_append (query, " AND pg_catalog.num_nulls (child.%I) = 0",
                     hw_json_string_at (key->child.columns, i));
  append_partition (relation, &key->child, "child", query);
}
