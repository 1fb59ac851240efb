/* Sets of tracked columns, and the form in which they are stored. */
#include "masking.h"

/* It never changes, so that sets can share it. */
typedef struct {
  TrackedColumn column; /* first, as a set's values are read as this */
  HwJson *json;         /* owns the column's strings */
  char *text;
} Entry;

static void
clear_entry (gpointer data)
{
  Entry *entry = data;

  hw_json_free (entry->json);
  g_free (entry->text);
}

static void
unref_entry (gpointer entry)
{
  g_atomic_rc_box_release_full (entry, clear_entry);
}

GHashTable *
tracked_columns_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, NULL, unref_entry);
}

static HwJson *
write_name (const HwColumnName *name)
{
  HwJson *parts = hw_json_new_array ();

  hw_json_append_string (parts, name->schema);
  hw_json_append_string (parts, name->table);
  hw_json_append_string (parts, name->column);
  return parts;
}

static HwJson *
write_column (const TrackedColumn *column)
{
  HwJson *json = hw_json_new_object ();

  hw_json_set (json, "origin", write_name (&column->origin));
  hw_json_set (json, "name", write_name (&column->name));
  hw_json_set_string (json, "place", column->location);
  hw_json_set_string (json, "database", column->database);
  hw_json_set_integer (json, "table", column->id.table);
  hw_json_set_integer (json, "number", column->id.number);
  hw_json_set_boolean (json, "heir", column->derived);
  hw_json_set_integer (json, "position", column->position);
  hw_json_set_string (json, "neighbours", column->neighbours);
  return json;
}

static HwColumnName
read_name (const HwJson *parts)
{
  return (HwColumnName){ hw_json_string_at (parts, 0), hw_json_string_at (parts, 1),
                         hw_json_string_at (parts, 2) };
}

/* The strings are borrowed from @json. */
static TrackedColumn
read_column (const HwJson *json)
{
  return (TrackedColumn){
    .location = hw_json_get_string (json, "place"),
    .database = hw_json_get_string (json, "database"),
    .origin = read_name (hw_json_get (json, "origin")),
    .name = read_name (hw_json_get (json, "name")),
    .id = { (guint32) hw_json_get_integer (json, "table"),
            (gint32) hw_json_get_integer (json, "number") },
    .derived = hw_json_get_boolean (json, "heir"),
    .position = (guint) hw_json_get_integer (json, "position"),
    .neighbours = hw_json_get_string (json, "neighbours"),
  };
}

char *
tracked_column_dup_origin_text (const TrackedColumn *column)
{
  g_autoptr (HwJson) parts = write_name (&column->origin);

  return hw_json_to_string (parts, HW_JSON_COMPACT);
}

gboolean
tracked_columns_add (GHashTable *columns, const TrackedColumn *column)
{
  Entry *entry = g_atomic_rc_box_new (Entry);

  entry->json = write_column (column);
  entry->text = hw_json_to_string (entry->json, HW_JSON_COMPACT);
  entry->column = read_column (entry->json);
  return g_hash_table_replace (columns, entry->text, entry);
}

static gboolean
is_complete (const HwColumnName *name)
{
  return name->schema != NULL && name->table != NULL && name->column != NULL;
}

gboolean
tracked_columns_add_json (GHashTable *columns, const HwJson *json)
{
  const TrackedColumn column = read_column (json);

  if (column.location == NULL || column.database == NULL)
    return FALSE;
  if (hw_json_get (json, "table") == NULL || hw_json_get (json, "number") == NULL)
    return FALSE;
  if (!is_complete (&column.origin) || !is_complete (&column.name))
    return FALSE;
  tracked_columns_add (columns, &column);
  return TRUE;
}

static void
share_entry (gpointer text, gpointer entry, gpointer columns)
{
  g_hash_table_replace (columns, text, g_atomic_rc_box_acquire (entry));
}

void
tracked_columns_add_all (GHashTable *columns, GHashTable *others)
{
  g_hash_table_foreach (others, share_entry, columns);
}

GHashTable *
tracked_columns_select (GHashTable *columns, const GPtrArray *masks, const char *location)
{
  GHashTable *selected = tracked_columns_new ();
  GHashTableIter all;
  gpointer text, entry;

  for (g_hash_table_iter_init (&all, columns); g_hash_table_iter_next (&all, &text, &entry);) {
    const TrackedColumn *column = entry;

    if ((location == NULL || strcmp (location, column->location) == 0)
        && hw_masks_match (masks, &column->origin))
      share_entry (text, entry, selected);
  }
  return selected;
}

GPtrArray *
tracked_columns_subtract (GHashTable *first, GHashTable *second)
{
  GPtrArray *texts = g_ptr_array_new ();
  GHashTableIter all;
  gpointer text;

  for (g_hash_table_iter_init (&all, first); g_hash_table_iter_next (&all, &text, NULL);)
    if (!g_hash_table_contains (second, text))
      g_ptr_array_add (texts, text);
  return texts;
}
