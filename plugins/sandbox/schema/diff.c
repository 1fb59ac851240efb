/* Compares two digests, in either of the contract's forms. */
#include "schema.h"

#define MAX_LISTED 50

static const Section table_parts[] = {
  { "columns", "Columns", "column" },
  { "indexes", "Indexes", "index" },
  { "constraints", "Constraints", "constraint" },
  { NULL },
};

/* An item as it was and as it is; one of them is NULL if it was added or removed. */
typedef struct {
  const HwJson *before, *after;
} Change;

static char *
dup_name (const HwJson *item)
{
  const char *schema = hw_json_get_string (item, "schema"),
             *name = hw_json_get_string (item, "name");

  return schema != NULL ? g_strconcat (schema, ".", name, NULL) : g_strdup (name);
}

/* Names may have dots, and no name has this byte. */
static char *
dup_identity (const HwJson *item)
{
  return g_strconcat (hw_json_get_string (item, "schema") ?: "", "\xFF",
                      hw_json_get_string (item, "name"), NULL);
}

static GArray *
list_changes (const HwJson *before, const HwJson *after)
{
  g_autoptr (GHashTable) unmatched = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GArray *changes = g_array_new (FALSE, FALSE, sizeof (Change));

  for (guint i = 0; i < hw_json_length (before); i++)
    g_hash_table_insert (unmatched, dup_identity (hw_json_at (before, i)),
                         (HwJson *) hw_json_at (before, i));
  for (guint i = 0; i < hw_json_length (after); i++) {
    g_autofree char *identity = dup_identity (hw_json_at (after, i));
    const Change change = { g_hash_table_lookup (unmatched, identity), hw_json_at (after, i) };

    if (!g_hash_table_remove (unmatched, identity) || !hw_json_equal (change.before, change.after))
      g_array_append_val (changes, change);
  }
  for (guint i = 0; i < hw_json_length (before); i++) {
    g_autofree char *identity = dup_identity (hw_json_at (before, i));
    const Change change = { hw_json_at (before, i), NULL };

    if (g_hash_table_remove (unmatched, identity))
      g_array_append_val (changes, change);
  }
  return changes;
}

static const char *
get_verb (const Change *change)
{
  return change->before == NULL ? "added" : change->after == NULL ? "removed" : "changed";
}

static HwJson *
open_list (HwJson *result, const char *verb, const Section *section)
{
  g_autofree char *key = g_strconcat (verb, section->title, NULL);

  return hw_json_ensure_array (result, key);
}

/* Sets the section's three lists, and returns whether any has an item. */
static gboolean
compare_section (const Section *section, const HwJson *before, const HwJson *after, HwJson *result)
{
  const HwJson *old = hw_json_get (before, section->key);
  g_autoptr (GArray) changes =
      list_changes (old, old != NULL ? hw_json_get (after, section->key) : NULL);

  open_list (result, "added", section);
  open_list (result, "removed", section);
  open_list (result, "changed", section);
  for (guint i = 0; i < changes->len; i++) {
    const Change *change = &g_array_index (changes, Change, i);
    HwJson *list = open_list (result, get_verb (change), section), *table;
    g_autofree char *name = dup_name (change->after ?: change->before);

    if (change->before == NULL || hw_json_get (change->after, "relationKind") == NULL) {
      hw_json_append_string (list, name);
      continue;
    }
    table = hw_json_append (list, hw_json_new_object ());
    hw_json_set_string (table, "table", name);
    for (const Section *part = table_parts; part->key != NULL; part++)
      compare_section (part, change->before, change->after, table);
    hw_json_set_boolean (
        table, "viewDefinitionChanged",
        !hw_json_has_string (change->before, "viewDefinitionHash",
                             hw_json_get_string (change->after, "viewDefinitionHash")));
  }
  return changes->len > 0;
}

void
compare_digests (const HwJson *before, const HwJson *after, HwJson *result)
{
  gboolean changed;

  hw_json_set_copy (result, "beforeChecksum", hw_json_get (before, "checksum"));
  hw_json_set_copy (result, "afterChecksum", hw_json_get (after, "checksum"));
  hw_json_set_boolean (result, "changed", FALSE);
  changed = compare_section (&(Section){ "tables", "Tables", NULL }, before, after, result);
  for (const Section *section = sections; section->key != NULL; section++)
    changed |= compare_section (section, before, after, result);
  hw_json_set_boolean (result, "changed", changed);
}

static void
note_object (HwJson *diff, const char *kind, const char *key, const Change *change)
{
  HwJson *counts = hw_json_edit (diff, "changedObjects"),
         *list = hw_json_edit (diff, get_verb (change)), *object;
  g_autofree char *before = NULL, *after = NULL;

  hw_json_set_integer (counts, get_verb (change),
                       hw_json_get_integer (counts, get_verb (change)) + 1);
  if (hw_json_length (list) == MAX_LISTED) {
    hw_json_set_boolean (diff, "truncated", TRUE);
    return;
  }
  object = hw_json_append (list, hw_json_new_object ());
  hw_json_set_string (object, "kind", kind);
  hw_json_set_string (object, "key", key);
  if (change->before == NULL || change->after == NULL)
    return;
  before = dup_hash (change->before, HW_JSON_CANONICAL);
  after = dup_hash (change->after, HW_JSON_CANONICAL);
  hw_json_set_string (object, "beforeFingerprint", before);
  hw_json_set_string (object, "afterFingerprint", after);
}

static void
note_section (HwJson *diff, const Section *section, const char *table, const Change *owner)
{
  g_autoptr (GArray) changes = list_changes (hw_json_get (owner->before, section->key),
                                             hw_json_get (owner->after, section->key));

  for (guint i = 0; i < changes->len; i++) {
    const Change *change = &g_array_index (changes, Change, i);
    const char *name = hw_json_get_string (change->after ?: change->before, "name");
    g_autofree char *key = table != NULL ? g_strconcat (table, ".", name, NULL) : g_strdup (name);

    note_object (diff, section->kind, key, change);
  }
}

/* In this form a table's parts are objects of their own. */
static HwJson *
dup_without_parts (const HwJson *table)
{
  HwJson *bare = table != NULL ? hw_json_new_object () : NULL;

  if (bare != NULL)
    hw_json_carry (bare, table, "relationKind viewDefinitionHash");
  return bare;
}

HwJson *
list_changed_objects (Job *job, const HwJson *before, const HwJson *after)
{
  g_autoptr (GArray) tables =
      list_changes (hw_json_get (before, "tables"), hw_json_get (after, "tables"));
  HwJson *diff = hw_json_parse ("{\"changedObjects\":{\"added\":0,\"removed\":0,\"changed\":0},"
                                "\"added\":[],\"removed\":[],\"changed\":[],\"truncated\":false}",
                                -1, NULL);

  hw_json_set_copy (diff, "fromFingerprint", hw_json_get (before, "checksum"));
  hw_json_set_copy (diff, "toFingerprint", hw_json_get (after, "checksum"));
  for (guint i = 0; i < tables->len; i++) {
    const Change *table = &g_array_index (tables, Change, i);
    g_autoptr (HwJson) old = dup_without_parts (table->before),
                       new = dup_without_parts (table->after);
    g_autofree char *name = dup_name (table->after ?: table->before);

    if (old == NULL || new == NULL || !hw_json_equal (old, new))
      note_object (diff, hw_json_get_string (new ?: old, "relationKind"), name,
                   &(Change){ old, new });
    for (const Section *part = table_parts; part->key != NULL; part++)
      note_section (diff, part, name, table);
  }
  for (const Section *section = sections; section->key != NULL; section++)
    note_section (diff, section, NULL, &(Change){ before, after });
  job->changed_objects = hw_json_copy (hw_json_get (diff, "changedObjects"));
  return diff;
}
