/* Sets of sightings, and their form as JSON. */
#include "masking/internal.h"

static void
free_sighting (gpointer data)
{
  HwSighting *sighting = data;

  hw_column_name_clear (&sighting->origin);
  hw_column_name_clear (&sighting->name);
  g_free (sighting->place);
  g_free (sighting->database);
  g_free (sighting->neighbours);
  g_free (sighting);
}

static HwSighting *
copy_sighting (const HwSighting *sighting)
{
  HwSighting *copy = g_memdup2 (sighting, sizeof *sighting);

  copy->place = g_strdup (sighting->place);
  copy->database = g_strdup (sighting->database);
  copy->origin = hw_column_name_copy (&sighting->origin);
  copy->name = hw_column_name_copy (&sighting->name);
  copy->neighbours = g_strdup (sighting->neighbours);
  return copy;
}

GHashTable *
hw_sightings_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_sighting);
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

char *
hw_sighting_dup_origin_text (const HwSighting *sighting)
{
  g_autoptr (HwJson) parts = write_name (&sighting->origin);

  return hw_json_to_string (parts, HW_JSON_COMPACT);
}

void
hw_sightings_add (GHashTable *sightings, const HwSighting *sighting)
{
  g_autoptr (HwJson) json = hw_json_new_object ();

  hw_json_set (json, "origin", write_name (&sighting->origin));
  hw_json_set (json, "name", write_name (&sighting->name));
  hw_json_set_string (json, "place", sighting->place);
  hw_json_set_string (json, "database", sighting->database);
  hw_json_set_integer (json, "table", sighting->id.table);
  hw_json_set_integer (json, "number", sighting->id.number);
  hw_json_set_boolean (json, "heir", sighting->heir);
  hw_json_set_integer (json, "position", sighting->position);
  hw_json_set_string (json, "neighbours", sighting->neighbours);
  g_hash_table_insert (sightings, hw_json_to_string (json, HW_JSON_COMPACT),
                       copy_sighting (sighting));
}

/* The names are borrowed from @parts. */
static gboolean
read_name (const HwJson *parts, HwColumnName *name)
{
  *name =
      (HwColumnName){ (char *) hw_json_string_at (parts, 0), (char *) hw_json_string_at (parts, 1),
                      (char *) hw_json_string_at (parts, 2) };
  return name->schema != NULL && name->table != NULL && name->column != NULL;
}

gboolean
hw_sightings_add_json (GHashTable *sightings, const HwJson *json)
{
  HwSighting sighting = {
    .place = (char *) hw_json_get_string (json, "place"),
    .database = (char *) hw_json_get_string (json, "database"),
    .id = { (guint32) hw_json_get_integer (json, "table"),
            (gint32) hw_json_get_integer (json, "number") },
    .heir = hw_json_get_boolean (json, "heir"),
    .position = (guint) hw_json_get_integer (json, "position"),
    .neighbours = (char *) hw_json_get_string (json, "neighbours"),
  };

  if (sighting.place == NULL || sighting.database == NULL || hw_json_get (json, "table") == NULL
      || hw_json_get (json, "number") == NULL)
    return FALSE;
  if (!read_name (hw_json_get (json, "origin"), &sighting.origin)
      || !read_name (hw_json_get (json, "name"), &sighting.name))
    return FALSE;
  hw_sightings_add (sightings, &sighting);
  return TRUE;
}

static void
add_copy (gpointer text, gpointer sighting, gpointer sightings)
{
  g_hash_table_insert (sightings, g_strdup (text), copy_sighting (sighting));
}

void
hw_sightings_add_all (GHashTable *sightings, GHashTable *others)
{
  g_hash_table_foreach (others, add_copy, sightings);
}

GHashTable *
hw_sightings_select (GHashTable *sightings, const GPtrArray *masks, const char *place)
{
  GHashTable *selected = hw_sightings_new ();
  GHashTableIter all;
  gpointer text, value;

  for (g_hash_table_iter_init (&all, sightings); g_hash_table_iter_next (&all, &text, &value);) {
    const HwSighting *sighting = value;

    if ((place == NULL || strcmp (place, sighting->place) == 0)
        && hw_masks_match (masks, &sighting->origin))
      add_copy (text, value, selected);
  }
  return selected;
}
