/* Finds again the columns that were tracked before.
 *
 * An OID and a number settle it, but only within the database that gave them out: in one that was
 * restored from a dump, they are some other column's. What survives a dump is the name, so every
 * name that a masked column has had stays masked too. */
#include "masking.h"

#include <glib/gi18n-lib.h>

typedef struct {
  TrackingResult *result;
  const TrackingScope *scope;
  GHashTable *matches;
} Tracker;

/* A column of the catalog, and the name for whose sake it is masked. */
typedef struct {
  CatalogColumn column;
  HwColumnName origin;
  gboolean derived;
} Match;

static char *
dup_sql_name (const HwColumnName *name)
{
  g_autoptr (HwQuery) text = hw_query_new ("%I.%I.%I", name->schema, name->table, name->column);

  return g_strdup (hw_query_get_sql (text));
}

/* @format takes the two names. */
static void
add_notice (const Tracker *tracker, const char *format, const HwColumnName *first,
            const HwColumnName *second, const char *hint)
{
  g_autofree char *one = dup_sql_name (first), *other = dup_sql_name (second);

  g_hash_table_insert (tracker->result->notices, g_strdup_printf (format, one, other),
                       (char *) hint);
}

static void
mask (const Tracker *tracker, HwColumnId id, const HwColumnName *name)
{
  HwMaskedColumn column = { .id = id };

  if (name != NULL)
    column.name = *name;
  g_array_append_val (tracker->result->masked, column);
}

/* Derived columns are tracked too, so that a detached partition or a former foreign key stays
 * masked. */
static Match *
add_match (const Tracker *tracker, CatalogColumn column, const HwColumnName *origin)
{
  HwColumnId id = catalog_column_get_id (column);
  /* No UTF-8 name holds the byte between the names. */
  g_autofree char *key = g_strdup_printf ("%u.%d %s\xFF%s\xFF%s", id.table, id.number,
                                          origin->schema, origin->table, origin->column);
  const GArray *derived = column.table->derived;
  Match *match = g_hash_table_lookup (tracker->matches, key);

  if (match != NULL)
    return match;
  match = g_new (Match, 1);
  *match = (Match){ column, *origin, FALSE };
  g_hash_table_insert (tracker->matches, g_steal_pointer (&key), match);
  for (guint i = 0; i < derived->len; i++) {
    const DerivedColumn *copy = &g_array_index (derived, DerivedColumn, i);

    if (copy->source_position == column.position)
      add_match (tracker, copy->column, origin)->derived = TRUE;
  }
  return match;
}

static void
keep_match (G_GNUC_UNUSED gpointer key, gpointer value, gpointer data)
{
  const Tracker *tracker = data;
  const Match *match = value;
  g_autofree char *neighbours =
      match->derived ? NULL : catalog_column_dup_neighbours (match->column);
  const TrackedColumn tracked = { .location = tracker->scope->location,
                                  .database = tracker->scope->database,
                                  .origin = match->origin,
                                  .name = catalog_column_get_name (match->column),
                                  .id = catalog_column_get_id (match->column),
                                  .derived = match->derived,
                                  .position = match->column.position,
                                  .neighbours = neighbours };

  tracked_columns_add (tracker->result->columns, &tracked);
  mask (tracker, tracked.id, &tracked.name);
  if (!match->derived && !hw_masks_match (tracker->scope->masks, &tracked.name))
    add_notice (tracker, _ ("%s stays masked, since a pattern matched it as %s"), &tracked.name,
                &match->origin,
                _ ("Add a pattern for its present name. Removing the old one lifts the mask."));
}

static void
match_patterns (const Tracker *tracker, const CatalogTable *table)
{
  for (guint i = 0; i < hw_json_length (table->columns); i++) {
    CatalogColumn column = { table, i };
    HwColumnName name = catalog_column_get_name (column);

    if (hw_masks_match (tracker->scope->masks, &name))
      add_match (tracker, column, &name);
  }
}

/* The column of @table that stands where the tracked one did, among the same neighbours. */
static CatalogColumn
find_lookalike (const CatalogTable *table, const TrackedColumn *tracked)
{
  CatalogColumn column = { table, tracked->position };
  g_autofree char *neighbours = NULL;

  if (table == NULL || tracked->position >= hw_json_length (table->columns))
    return (CatalogColumn){ 0 };
  neighbours = catalog_column_dup_neighbours (column);
  return g_strcmp0 (neighbours, tracked->neighbours) == 0 ? column : (CatalogColumn){ 0 };
}

static void
keep_former_name (const Tracker *tracker, const TrackedColumn *earlier)
{
  const TrackedColumn former = { .location = tracker->scope->location,
                                 .database = tracker->scope->database,
                                 .origin = earlier->origin,
                                 .name = earlier->name };

  /* Partitions come and go by the thousand, and their names with them. */
  if (earlier->derived || hw_masks_match (tracker->scope->masks, &earlier->name))
    return;
  if (tracked_columns_add (tracker->result->columns, &former))
    mask (tracker, former.id, &former.name);
}

/* The table may have been renamed before the dump, or may not be restored yet. So those that look
 * like it are masked, but only until it turns up. */
static void
keep_missing (const Tracker *tracker, const TrackedColumn *earlier)
{
  const GPtrArray *tables = tracker->scope->catalog->tables;

  tracked_columns_add (tracker->result->columns, earlier);
  mask (tracker, (HwColumnId){ 0 }, &earlier->name);
  for (guint i = 0; i < tables->len; i++) {
    CatalogColumn column = catalog_table_find_column (tables->pdata[i], earlier->name.column);
    HwColumnName name;

    if (column.table == NULL || find_lookalike (column.table, earlier).table == NULL)
      continue;
    name = catalog_column_get_name (column);
    mask (tracker, catalog_column_get_id (column), NULL);
    if (!hw_masks_match (tracker->scope->masks, &name))
      add_notice (
          tracker, _ ("%s is masked, since it looks like %s, which the restored database lacks"),
          &name, &earlier->name, _ ("If it is that column, add a pattern for its present name."));
  }
}

/* For a column that was tracked under other OIDs, and whose name is gone. */
static void
find_in_restored (const Tracker *tracker, const TrackedColumn *earlier, const CatalogTable *table)
{
  CatalogColumn renamed = find_lookalike (table, earlier);

  if (table == NULL && !earlier->derived) {
    keep_missing (tracker, earlier);
    return;
  }
  if (renamed.table != NULL)
    add_match (tracker, renamed, &earlier->origin);
  keep_former_name (tracker, earlier);
}

static void
find_again (const Tracker *tracker, const TrackedColumn *earlier)
{
  const TrackingScope *scope = tracker->scope;
  gboolean same_oids = strcmp (earlier->database, scope->database) == 0;
  const CatalogTable *table = catalog_find_table (scope->catalog, &earlier->name);
  CatalogColumn namesake = catalog_table_find_column (table, earlier->name.column);
  CatalogColumn itself = catalog_find_id (scope->catalog, earlier->id);

  /* Another database's column counts only for a true copy of its table. */
  if (!same_oids && strcmp (earlier->location, scope->location) != 0) {
    if (namesake.table != NULL && find_lookalike (table, earlier).table != NULL)
      add_match (tracker, namesake, &earlier->origin);
    return;
  }
  if (same_oids && itself.table != NULL)
    add_match (tracker, itself, &earlier->origin);
  if (namesake.table != NULL)
    add_match (tracker, namesake, &earlier->origin);
  else if (same_oids || earlier->id.table == 0)
    keep_former_name (tracker, earlier);
  else
    find_in_restored (tracker, earlier, table);
}

void
track_columns (const TrackingScope *scope, GHashTable *earlier, TrackingResult *result)
{
  g_autoptr (GHashTable) matches = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Tracker tracker = { result, scope, matches };
  g_autoptr (GHashTable) relevant = tracked_columns_select (earlier, scope->masks, NULL);
  GHashTableIter all;
  gpointer tracked;

  result->columns = tracked_columns_new ();
  result->masked = g_array_new (FALSE, FALSE, sizeof (HwMaskedColumn));
  result->notices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < scope->catalog->tables->len; i++)
    match_patterns (&tracker, scope->catalog->tables->pdata[i]);
  for (g_hash_table_iter_init (&all, relevant); g_hash_table_iter_next (&all, NULL, &tracked);)
    find_again (&tracker, tracked);
  g_hash_table_foreach (matches, keep_match, &tracker);
}

void
tracking_result_clear (TrackingResult *result)
{
  g_clear_pointer (&result->columns, g_hash_table_unref);
  g_clear_pointer (&result->masked, g_array_unref);
  g_clear_pointer (&result->notices, g_hash_table_unref);
}
