/* Finds again the columns that were sighted before.
 *
 * An OID and a number settle it, but only within the database that gave them out: in one that was
 * restored from a dump, they are some other column's. What survives a dump is the name, so every
 * name that a masked column has had stays masked too. */
#include "masking/internal.h"

#include <glib/gi18n-lib.h>

typedef struct {
  HwTracks *tracks;
  const HwScene *scene;
  GHashTable *finds;
} Tracker;

/* A column of the snapshot, and the name for whose sake it is masked. */
typedef struct {
  HwCatalogColumn column;
  HwColumnName origin;
  gboolean heir;
} Find;

static char *
dup_sql_name (const HwColumnName *name)
{
  g_autoptr (HwQuery) text = hw_query_new ("%I.%I.%I", name->schema, name->table, name->column);

  return g_strdup (hw_query_get_sql (text));
}

/* @format takes the two names. */
static void
notify (const Tracker *tracker, const char *format, const HwColumnName *first,
        const HwColumnName *second, const char *hint)
{
  g_autofree char *one = dup_sql_name (first), *other = dup_sql_name (second);

  g_hash_table_insert (tracker->tracks->notices, g_strdup_printf (format, one, other),
                       (char *) hint);
}

static void
mask (const Tracker *tracker, HwColumnId id, const HwColumnName *name)
{
  HwMaskedColumn column = { .id = id };

  if (name != NULL)
    column.name = hw_column_name_copy (name);
  g_array_append_val (tracker->tracks->masked, column);
}

/* Returns whether @sighting is new to this survey. */
static gboolean
keep (const Tracker *tracker, const HwSighting *sighting)
{
  guint before = g_hash_table_size (tracker->tracks->sightings);

  hw_sightings_add (tracker->tracks->sightings, sighting);
  return g_hash_table_size (tracker->tracks->sightings) > before;
}

static void
free_find (gpointer data)
{
  hw_column_name_clear (&((Find *) data)->origin);
  g_free (data);
}

/* Heirs are sighted too, so that a detached partition or a former foreign key stays masked. */
static Find *
sight (const Tracker *tracker, HwCatalogColumn column, const HwColumnName *origin)
{
  g_autofree char *id = hw_column_id_dup_key (hw_catalog_column_get_id (column));
  g_autofree char *name = hw_column_name_dup_key (origin);
  g_autofree char *key = g_strjoin (" ", id, name, NULL);
  const GArray *heirs = column.table->heirs;
  Find *find = g_hash_table_lookup (tracker->finds, key);

  if (find != NULL)
    return find;
  find = g_new (Find, 1);
  *find = (Find){ column, hw_column_name_copy (origin), FALSE };
  g_hash_table_insert (tracker->finds, g_steal_pointer (&key), find);
  for (guint i = 0; i < heirs->len; i++) {
    const HwCatalogHeir *heir = &g_array_index (heirs, HwCatalogHeir, i);

    if (heir->source_position == column.position)
      sight (tracker, heir->column, origin)->heir = TRUE;
  }
  return find;
}

static void
keep_find (G_GNUC_UNUSED gpointer key, gpointer value, gpointer data)
{
  const Tracker *tracker = data;
  const Find *find = value;
  g_autofree char *neighbours = find->heir ? NULL : hw_catalog_column_dup_neighbours (find->column);
  const HwSighting sighting = { .place = (char *) tracker->scene->place,
                                .database = (char *) tracker->scene->database,
                                .origin = find->origin,
                                .name = hw_catalog_column_get_name (find->column),
                                .id = hw_catalog_column_get_id (find->column),
                                .heir = find->heir,
                                .position = find->column.position,
                                .neighbours = neighbours };

  keep (tracker, &sighting);
  mask (tracker, sighting.id, &sighting.name);
  if (!find->heir && !hw_masks_match (tracker->scene->masks, &sighting.name))
    notify (tracker, _ ("%s stays masked, since a pattern matched it as %s"), &sighting.name,
            &find->origin,
            _ ("Add a pattern for its present name. Removing the old one lifts the mask."));
}

static void
sight_matches (const Tracker *tracker, const HwCatalogTable *table)
{
  for (guint i = 0; i < hw_json_length (table->columns); i++) {
    HwCatalogColumn column = { table, i };
    HwColumnName name = hw_catalog_column_get_name (column);

    if (hw_masks_match (tracker->scene->masks, &name))
      sight (tracker, column, &name);
  }
}

/* The column of @table that stands where the sighted one did, among the same neighbours. */
static HwCatalogColumn
find_lookalike (const HwCatalogTable *table, const HwSighting *sighting)
{
  HwCatalogColumn column = { table, sighting->position };
  g_autofree char *neighbours = NULL;

  if (table == NULL || sighting->position >= hw_json_length (table->columns))
    return (HwCatalogColumn){ 0 };
  neighbours = hw_catalog_column_dup_neighbours (column);
  return g_strcmp0 (neighbours, sighting->neighbours) == 0 ? column : (HwCatalogColumn){ 0 };
}

static void
keep_former_name (const Tracker *tracker, const HwSighting *earlier)
{
  const HwSighting former = { .place = (char *) tracker->scene->place,
                              .database = (char *) tracker->scene->database,
                              .origin = earlier->origin,
                              .name = earlier->name };

  /* Partitions come and go by the thousand, and their names with them. */
  if (earlier->heir || hw_masks_match (tracker->scene->masks, &earlier->name))
    return;
  if (keep (tracker, &former))
    mask (tracker, former.id, &former.name);
}

/* The table may have been renamed before the dump, or may not be restored yet. So those that look
 * like it are masked, but only until it turns up. */
static void
keep_missing (const Tracker *tracker, const HwSighting *earlier)
{
  const GPtrArray *tables = tracker->scene->snapshot->tables;

  keep (tracker, earlier);
  mask (tracker, (HwColumnId){ 0 }, &earlier->name);
  for (guint i = 0; i < tables->len; i++) {
    HwCatalogColumn column = hw_catalog_table_find_column (tables->pdata[i], earlier->name.column);
    HwColumnName name;

    if (column.table == NULL || find_lookalike (column.table, earlier).table == NULL)
      continue;
    name = hw_catalog_column_get_name (column);
    mask (tracker, hw_catalog_column_get_id (column), NULL);
    if (!hw_masks_match (tracker->scene->masks, &name))
      notify (tracker,
              _ ("%s is masked, since it looks like %s, which the restored database lacks"), &name,
              &earlier->name, _ ("If it is that column, add a pattern for its present name."));
  }
}

/* For a column that was sighted under other OIDs, and whose name is gone. */
static void
follow_into_restored (const Tracker *tracker, const HwSighting *earlier,
                      const HwCatalogTable *table)
{
  HwCatalogColumn renamed = find_lookalike (table, earlier);

  if (table == NULL && !earlier->heir) {
    keep_missing (tracker, earlier);
    return;
  }
  if (renamed.table != NULL)
    sight (tracker, renamed, &earlier->origin);
  keep_former_name (tracker, earlier);
}

static void
follow (const Tracker *tracker, const HwSighting *earlier)
{
  const HwScene *scene = tracker->scene;
  gboolean same_oids = strcmp (earlier->database, scene->database) == 0;
  const HwCatalogTable *table = hw_snapshot_find_table (scene->snapshot, &earlier->name);
  HwCatalogColumn namesake = hw_catalog_table_find_column (table, earlier->name.column);
  HwCatalogColumn itself = hw_snapshot_find_id (scene->snapshot, earlier->id);

  /* Another database's sighting counts only for a true copy of its table. */
  if (!same_oids && strcmp (earlier->place, scene->place) != 0) {
    if (namesake.table != NULL && find_lookalike (table, earlier).table != NULL)
      sight (tracker, namesake, &earlier->origin);
    return;
  }
  if (same_oids && itself.table != NULL)
    sight (tracker, itself, &earlier->origin);
  if (namesake.table != NULL)
    sight (tracker, namesake, &earlier->origin);
  else if (same_oids || earlier->id.table == 0)
    keep_former_name (tracker, earlier);
  else
    follow_into_restored (tracker, earlier, table);
}

void
hw_tracks_follow (HwTracks *tracks, const HwScene *scene, GHashTable *earlier)
{
  g_autoptr (GHashTable) finds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_find);
  Tracker tracker = { tracks, scene, finds };
  g_autoptr (GHashTable) relevant = hw_sightings_select (earlier, scene->masks, NULL);
  GHashTableIter all;
  gpointer sighting;

  tracks->sightings = hw_sightings_new ();
  tracks->masked = hw_masked_columns_new ();
  tracks->notices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < scene->snapshot->tables->len; i++)
    sight_matches (&tracker, scene->snapshot->tables->pdata[i]);
  for (g_hash_table_iter_init (&all, relevant); g_hash_table_iter_next (&all, NULL, &sighting);)
    follow (&tracker, sighting);
  g_hash_table_foreach (finds, keep_find, &tracker);
}

void
hw_tracks_clear (HwTracks *tracks)
{
  g_clear_pointer (&tracks->sightings, g_hash_table_unref);
  g_clear_pointer (&tracks->masked, g_array_unref);
  g_clear_pointer (&tracks->notices, g_hash_table_unref);
}
