/* Which columns are masked: those that a pattern names, and whatever is made from one.
 *
 * The search starts at what was requested and works back to its sources, one round trip for each
 * step. So its cost depends on those relations, not on the size of the database. */
#include "catalog.h"

/* Lower ones come with PostgreSQL. */
#define FIRST_USER_OID 16384

static void
free_node (gpointer data)
{
  HwNode *node = data;

  g_array_unref (node->sources);
  g_ptr_array_unref (node->users);
  g_free (node->name);
  g_free (node);
}

static guint
hash_part (gconstpointer data)
{
  const HwPart *part = data;

  return part->oid * 1607 + (guint) part->number;
}

static gboolean
equal_parts (gconstpointer first, gconstpointer second)
{
  return memcmp (first, second, sizeof (HwPart)) == 0;
}

HwLineage *
hw_lineage_new (HwConnection *connection)
{
  HwLineage *lineage = g_new0 (HwLineage, 1);

  lineage->connection = connection;
  lineage->nodes = g_hash_table_new_full (hash_part, equal_parts, NULL, free_node);
  lineage->needed = g_ptr_array_new ();
  lineage->relations = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_relation_free);
  return lineage;
}

void
hw_lineage_free (HwLineage *lineage)
{
  g_hash_table_unref (lineage->nodes);
  g_ptr_array_unref (lineage->needed);
  g_ptr_array_unref (lineage->relations);
  g_free (lineage);
}

HwNode *
hw_lineage_get_node (HwLineage *lineage, HwPart part)
{
  HwNode *node = g_hash_table_lookup (lineage->nodes, &part);

  if (node != NULL)
    return node;
  node = g_new0 (HwNode, 1);
  node->part = part;
  node->sources = g_array_new (FALSE, FALSE, sizeof (HwPart));
  node->users = g_ptr_array_new ();
  g_hash_table_add (lineage->nodes, node);
  return node;
}

static HwNode *
need (HwLineage *lineage, HwPart part)
{
  HwNode *node = hw_lineage_get_node (lineage, part);

  if (!node->needed)
    g_ptr_array_add (lineage->needed, node);
  node->needed = TRUE;
  return node;
}

void
hw_lineage_add_relation (HwLineage *lineage, Oid relation)
{
  need (lineage, (HwPart){ relation, HW_PART_ANY })->requested = TRUE;
}

gboolean
hw_lineage_add_words (HwLineage *lineage, const HwWord *words, GError **error)
{
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (HwPart));

  if (!hw_catalog_find_names (lineage->connection, words, FALSE, parts, error))
    return FALSE;
  for (guint i = 0; i < parts->len; i++)
    need (lineage, g_array_index (parts, HwPart, i))->requested = TRUE;
  return TRUE;
}

/* The node that stands for all that one catalog row describes. */
static HwNode *
get_whole (HwLineage *lineage, const HwNode *node)
{
  return hw_lineage_get_node (
      lineage, (HwPart){ node->part.oid,
                         node->part.number == HW_PART_FUNCTION ? HW_PART_FUNCTION : HW_PART_ANY });
}

static void
list_oid (GString *list, Oid oid)
{
  g_string_append_printf (list, "%s%u", list->len > 1 ? "," : "", oid);
}

/* Reads the definitions behind the needed nodes from @first on. */
static gboolean
load (HwLineage *lineage, guint first, GError **error)
{
  g_autoptr (GString) relations = g_string_new ("{"), functions = g_string_new ("{");

  for (guint i = first; i < lineage->needed->len; i++) {
    HwNode *whole = get_whole (lineage, lineage->needed->pdata[i]);

    if (!whole->loaded)
      list_oid (whole->part.number == HW_PART_FUNCTION ? functions : relations, whole->part.oid);
    whole->loaded = TRUE;
  }
  if (relations->len > 1) {
    g_string_append_c (relations, '}');
    if (!hw_catalog_read_relations (lineage, relations->str, error))
      return FALSE;
  }
  if (functions->len == 1)
    return TRUE;
  g_string_append_c (functions, '}');
  return hw_catalog_read_functions (lineage, functions->str, error);
}

static void
spread_masks (HwLineage *lineage)
{
  g_auto (GQueue) pending = G_QUEUE_INIT;

  for (guint i = 0; i < lineage->needed->len; i++)
    if (((HwNode *) lineage->needed->pdata[i])->cause != NULL)
      g_queue_push_tail (&pending, lineage->needed->pdata[i]);
  while (!g_queue_is_empty (&pending)) {
    const HwNode *node = g_queue_pop_head (&pending);

    for (guint i = 0; i < node->users->len; i++) {
      HwNode *user = node->users->pdata[i];

      if (user->cause == NULL) {
        user->cause = node->cause;
        g_queue_push_tail (&pending, user);
      }
    }
  }
}

/* A generated column is masked in its own right, but the operator knows it by its source. */
static const HwNode *
find_origin (HwLineage *lineage, const HwNode *cause)
{
  for (guint i = 0; cause->part.number > 0 && i < cause->sources->len; i++) {
    const HwNode *source = hw_lineage_get_node (lineage, g_array_index (cause->sources, HwPart, i));

    if (source->part.oid == cause->part.oid && source->cause == source)
      return source;
  }
  return cause;
}

static char *
dup_cause (HwLineage *lineage, const HwNode *cause)
{
  const HwRelation *relation = get_whole (lineage, cause)->relation;
  g_autoptr (HwQuery) text = NULL;

  if (relation == NULL)
    text = hw_query_new ("the function %I, which may read masked columns", cause->name);
  else if (cause->name == NULL)
    text = hw_query_new ("the definition of %I.%I, which cannot be followed", relation->schema,
                         relation->name);
  else
    text =
        hw_query_new ("the masked column %I.%I.%I", relation->schema, relation->name, cause->name);
  return g_strdup (hw_query_get_sql (text));
}

static void
mark_relation (HwLineage *lineage, HwRelation *relation)
{
  const HwNode *rows = hw_lineage_get_node (lineage, (HwPart){ relation->oid, HW_PART_ROWS });

  relation->requested = get_whole (lineage, rows)->requested;
  for (guint i = 0; i < relation->attributes->len; i++) {
    HwAttribute *attribute = HW_ATTRIBUTE (relation, i);

    attribute->masked =
        hw_lineage_get_node (lineage, (HwPart){ relation->oid, attribute->number })->cause != NULL;
    relation->has_masks = relation->has_masks || attribute->masked;
  }
  if (rows->cause != NULL) {
    g_autofree char *cause = dup_cause (lineage, find_origin (lineage, rows->cause));

    relation->has_masks = TRUE;
    relation->blocked_by_key = !relation->view;
    relation->blocked = g_strconcat (
        relation->view ? "its rows are chosen, ordered or grouped by "
                       : "a key cannot be masked, and its primary or partition key holds ",
        cause, NULL);
  }
}

gboolean
hw_lineage_trace (HwLineage *lineage, GError **error)
{
  for (guint done = 0; done < lineage->needed->len;) {
    if (!load (lineage, done, error))
      return FALSE;
    for (guint end = lineage->needed->len; done < end; done++) {
      HwNode *node = lineage->needed->pdata[done];

      for (guint i = 0; i < node->sources->len; i++)
        g_ptr_array_add (need (lineage, g_array_index (node->sources, HwPart, i))->users, node);
    }
  }
  spread_masks (lineage);
  for (guint i = 0; i < lineage->relations->len; i++)
    mark_relation (lineage, lineage->relations->pdata[i]);
  return TRUE;
}

const GPtrArray *
hw_lineage_get_relations (const HwLineage *lineage)
{
  return lineage->relations;
}

const HwRelation *
hw_lineage_find_relation (const HwLineage *lineage, Oid oid)
{
  const HwNode *whole = g_hash_table_lookup (lineage->nodes, &(HwPart){ oid, HW_PART_ANY });

  return whole != NULL ? whole->relation : NULL;
}

const char *
hw_lineage_find_reader (const HwLineage *lineage)
{
  for (guint i = 0; i < lineage->needed->len; i++) {
    const HwNode *node = lineage->needed->pdata[i];

    if (node->part.number == HW_PART_FUNCTION && node->requested && node->cause != NULL)
      return node->name;
  }
  return NULL;
}

static gboolean
is_own_function (const HwNode *node)
{
  return node->part.number == HW_PART_FUNCTION && node->part.oid >= FIRST_USER_OID;
}

gboolean
hw_lineage_has_own_function (const HwLineage *lineage)
{
  for (guint i = 0; i < lineage->needed->len; i++)
    if (is_own_function (lineage->needed->pdata[i]))
      return TRUE;
  return FALSE;
}

char *
hw_lineage_dup_stamp_sql (const HwLineage *lineage)
{
  g_autoptr (GString) relations = g_string_new ("{"), functions = g_string_new ("{");
  g_autoptr (HwQuery) query = NULL;

  for (guint i = 0; i < lineage->relations->len; i++)
    list_oid (relations, ((const HwRelation *) lineage->relations->pdata[i])->oid);
  for (guint i = 0; i < lineage->needed->len; i++) {
    const HwNode *node = lineage->needed->pdata[i];

    if (is_own_function (node))
      list_oid (functions, node->part.oid);
  }
  g_string_append_c (relations, '}');
  g_string_append_c (functions, '}');
  query = hw_query_new (hw_sdk_get_text ("sql", "stamp-lineage.sql"), relations->str,
                        relations->str, relations->str, functions->str);
  return g_strdup (hw_query_get_sql (query));
}
