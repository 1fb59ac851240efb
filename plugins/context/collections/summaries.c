/* What a person is told before agreeing to a change of a collection. */
#include "summaries.h"

/* The arguments may give only its name, which another collection could take. */
static char *
pin_and_describe (HwCall *call, const Collection *collection)
{
  hw_call_pin (call, "collection %s", collection->id);
  return g_strdup_printf ("the collection %s over %s.%s", collection->name, collection->schema,
                          collection->table);
}

static char *
describe_points (const Collection *collection)
{
  return hw_format_count (collection->point_count, "point", "points");
}

static char *
describe_table_rows (HwCall *call, const Collection *collection)
{
  return describe_rows (hw_call_get_connection (call, NULL), collection->schema, collection->table);
}

static void
summarize_vectors (HwCall *call, const Collection *collection)
{
  for (guint i = 0; i < collection->n_vectors; i++) {
    const Vector *vector = &collection->vectors[i];
    const char *column = vector->column;
    gboolean indexing = vector->index == INDEX_OWNED;

    hw_call_pin (call, "%s index on %s", indexing ? "new" : "no new", column);
    if (collection->source_mode == SOURCE_ADD_COLUMN)
      hw_call_summarize (call, "The table gets the column %s.", column);
    if (indexing && collection->embeddings == NULL)
      hw_call_summarize (call, "Writes to the table wait while an index on %s is built.", column);
  }
}

static void
summarize_paths (HwCall *call, const Collection *collection)
{
  for (guint i = 0; i < collection->n_filters; i++) {
    const Filter *filter = &collection->filters[i];
    g_autofree char *steps = NULL;

    if (filter->source_path == NULL)
      continue;
    steps = hw_json_to_string (filter->source_path, HW_JSON_COMPACT);
    hw_call_summarize (call, "They can also list the values of the column %s at the path %s.",
                       filter->source_column, steps);
  }
}

void
summarize_creation (HwCall *call, const Collection *collection)
{
  const char *name = hw_call_get_string (call, "name");
  g_autoptr (HwJson) open = collection_list_open_columns (collection);
  g_autofree char *columns = hw_json_join (open, ", ");
  g_autofree char *rows = NULL;

  if (!hw_call_needs_summary (call))
    return;
  if (collection->source_mode == SOURCE_NEW_TABLE) {
    hw_call_summarize (call,
                       "Create the collection %s and the empty table %s.%s, which is dropped when "
                       "its last collection is deleted.",
                       name, collection->schema, collection->table);
  } else {
    rows = describe_table_rows (call, collection);
    hw_call_summarize (call, "Create the collection %s over %s.%s, which has %s.", name,
                       collection->schema, collection->table, rows);
    summarize_vectors (call, collection);
  }
  if (collection->text_column != NULL || collection->follow_source)
    hw_call_summarize (call, "The table gets triggers that note its changes.");
  hw_call_summarize (call, "Whoever may search gets these columns: %s.", columns);
  summarize_paths (call, collection);
}

void
summarize_update (HwCall *call, const Collection *collection, const HwJson *parameters)
{
  const HwJson *changes = hw_json_get (parameters, "changes");
  g_autoptr (HwJson) definition = collection_write_definition (collection);
  g_autofree char *subject = pin_and_describe (call, collection);

  if (hw_json_length (changes) == 0) {
    hw_call_summarize (call, "Make %s the project's default.", subject);
    return;
  }
  hw_call_summarize (call, "Change %s.", subject);
  for (guint i = 0; i < hw_json_length (changes); i++) {
    const char *key = hw_json_key_at (changes, i);
    const HwJson *old = hw_json_get (definition, key);
    g_autofree char *before = old != NULL ? hw_json_to_string (old, HW_JSON_COMPACT) : NULL;
    g_autofree char *after = hw_json_to_string (hw_json_at (changes, i), HW_JSON_COMPACT);

    hw_call_summarize (call, "%s goes from %s to %s.", key, before ?: "null", after);
  }
  if (hw_json_get (changes, "text_column") != NULL || hw_json_get (changes, "language") != NULL)
    hw_call_summarize (call, "Its index of words is emptied, and built anew if it has a text.");
}

void
summarize_filter (HwCall *call, const Collection *collection, const HwJson *parameters)
{
  Filter filter = filter_read (hw_json_get (parameters, "filter"));
  g_autofree char *subject = pin_and_describe (call, collection);
  g_autofree char *path = hw_json_join (filter.source_path, ", ");

  hw_call_summarize (call,
                     "Add the filter %s to %s. Whoever may search can then filter by, and list the "
                     "values of, its column %s%s%s.",
                     filter.key, subject, filter.source_column,
                     *path != '\0' ? " at the path " : "", path);
}

void
summarize_reconciling (HwCall *call, const Collection *collection,
                       G_GNUC_UNUSED const HwJson *parameters)
{
  g_autofree char *subject = pin_and_describe (call, collection);
  g_autofree char *rows = describe_table_rows (call, collection);

  hw_call_summarize (call,
                     "Bring %s into line with the table, which has %s. Each row with a vector "
                     "becomes a point, also one whose point was deleted. No row changes.",
                     subject, rows);
}

void
summarize_reindexing (HwCall *call, const Collection *collection,
                      G_GNUC_UNUSED const HwJson *parameters)
{
  const char *index = collection_find_vector (collection, NULL, NULL)->index_name;
  g_autofree char *subject = pin_and_describe (call, collection);
  g_autofree char *points = describe_points (collection);

  hw_call_pin (call, "index %s", index);
  hw_call_summarize (call, "Build the index %s of %s again, for %s.", index, subject, points);
  if (collection->embeddings == NULL)
    hw_call_summarize (call, "Writes to the table wait meanwhile.");
}

void
summarize_deletion (HwCall *call, const Collection *collection, const HwJson *parameters)
{
  const char *schema = collection->schema, *table = collection->table;
  gboolean dropping = hw_json_get_boolean (parameters, "drops_table");
  g_autofree char *points = describe_points (collection);
  g_autofree char *rows = dropping ? describe_table_rows (call, collection) : NULL;

  hw_call_summarize (call, "Delete the collection %s, with its %s and the indexes that it made.",
                     collection->name, points);
  if (dropping) {
    hw_call_pin (call, "drop %s.%s %s", schema, table, collection->own_table.oid);
    hw_call_summarize (call, "The table %s.%s, which it made, is dropped with its %s.", schema,
                       table, rows);
  } else if (collection->own_table.state == OWN_TABLE_GONE) {
    hw_call_summarize (call, "The table that it made as %s.%s is gone, so no table is dropped.",
                       schema, table);
  } else {
    hw_call_summarize (call, "The table %s.%s and its rows stay.", schema, table);
  }
}

void
summarize_points (HwCall *call, const Collection *collection, guint count, gboolean mapping)
{
  g_autofree char *subject = pin_and_describe (call, collection);
  g_autofree char *rows = hw_format_count (count, "row", "rows");

  hw_call_summarize (
      call,
      mapping ? "Make up to %s searchable in %s: a key that has no row is skipped."
              : "Take up to %s out of the searches of %s: a key that has no point is skipped.",
      rows, subject);
  hw_call_summarize (call, "The table does not change.");
}
