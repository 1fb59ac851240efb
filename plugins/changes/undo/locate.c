#include "locate.h"
#include "../base/image.h"

const char *
located_name (Session *session, const Located *located)
{
  return session_own (session, g_strconcat (located->part, " ", located->place, NULL), g_free);
}

GHashTable *
located_new_set (Session *session)
{
  return session_own (session, g_hash_table_new (g_str_hash, g_str_equal),
                      (GDestroyNotify) g_hash_table_unref);
}

static void
append_key_condition (Session *session, const RecordEntry *entry, HwQuery *query)
{
  g_autoptr (GPtrArray) keys = g_ptr_array_new ();

  for (guint row = 0; row < entry->rows->len; row++)
    g_ptr_array_add (keys, (gpointer) g_array_index (entry->rows, RecordRow, row).key);
  hw_query_append (query, "EXISTS (SELECT FROM ");
  image_append_rows (session, entry->key, keys, query);
  hw_query_append (query, " AS wanted WHERE true");
  for (guint i = 0; i < entry->key->len; i++) {
    const HwColumn *column = ((const Column *) entry->key->pdata[i])->described;

    hw_query_append (query, " AND present.%S OPERATOR (%I.=) wanted.%S", hw_column_get_sql (column),
                     hw_column_get_operator_schema (column), hw_column_get_sql (column));
  }
  hw_query_append (query, ")");
}

static void
append_fingerprint_condition (Session *session, const RecordEntry *entry, HwQuery *query)
{
  g_autoptr (GPtrArray) fingerprints = g_ptr_array_new_with_free_func (g_free);

  for (guint row = 0; row < entry->rows->len; row++)
    g_ptr_array_add (fingerprints, g_strdup (HW_DIGITS (
                                       g_array_index (entry->rows, RecordRow, row).fingerprint)));
  hw_query_append (query, "%S = ANY (%V::pg_catalog.int8[])",
                   image_fingerprint_sql (session, entry->fingerprinted),
                   image_join_array (session, fingerprints));
}

/* Appends the condition that a column has a value which it did not get by being added. */
static void
append_is_filled (const Column *column, HwQuery *query)
{
  hw_query_append (query, "pg_catalog.num_nonnulls (%I) = 1", column->name);
  if (column->initial != NULL)
    hw_query_append (query,
                     " AND pg_catalog.concat (%I) COLLATE pg_catalog.\"C\" <> %V::pg_catalog.text",
                     column->name, column->initial);
  else if (column->expression != NULL && column->nameable)
    hw_query_append (query,
                     " AND pg_catalog.concat (%I) COLLATE pg_catalog.\"C\""
                     " <> pg_catalog.concat ((%S)::%S)",
                     column->name, column->expression, column->type_sql);
}

/* A column that was added since is no part of a fingerprint. But removing a row would lose what has
 * been written to that column, so that spoils the fingerprint. */
static void
append_fingerprint (Session *session, const RecordEntry *entry, HwQuery *query)
{
  const GPtrArray *known = entry->fingerprinted;
  const GPtrArray *stored = entry->relation->stored;
  gint64 last = known->len > 0 ? ((const Column *) known->pdata[known->len - 1])->number : 0;

  hw_query_append (query, "%S # (false", image_fingerprint_sql (session, known));
  for (guint i = 0; i < stored->len && entry->action == HW_WRITE_INSERT; i++) {
    const Column *column = stored->pdata[i];

    if (column->number <= last)
      continue;
    hw_query_append (query, " OR ");
    append_is_filled (column, query);
  }
  hw_query_append (query, ")::pg_catalog.int4");
}

static const HwResult *
find_candidates (Overlay *overlay, const RecordEntry *entry, gboolean lock, GError **error)
{
  Session *session = overlay->session;
  g_autoptr (HwQuery) query = hw_query_new ("SELECT " PART ", " PLACE ", " IS_NEW ", ");

  append_fingerprint (session, entry, query);
  hw_query_append (query, ", %S, %S FROM ", image_sql (session, entry->restored),
                   image_sql (session, entry->key));
  overlay_append_table (overlay, entry->relation, TRUE, query);
  hw_query_append (query, " AS present WHERE ");
  if (entry->key->len > 0)
    append_key_condition (session, entry, query);
  else
    append_fingerprint_condition (session, entry, query);
  if (lock)
    hw_query_append (query, " FOR UPDATE OF present");
  return session_run (session, query, error);
}

/* Returns a queue of Located for each key, or else for each fingerprint. */
static GHashTable *
index_candidates (Session *session, const RecordEntry *entry, const HwResult *candidates,
                  GHashTable *taken)
{
  GHashTable *index =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_queue_free);
  Located *all = session_new (session, Located, hw_result_count_rows (candidates));

  for (guint row = 0; row < hw_result_count_rows (candidates); row++) {
    const char *fingerprint = hw_result_get_text_at (candidates, row, 3);
    const char *name =
        entry->key->len > 0 ? hw_result_get_text_at (candidates, row, 5) : fingerprint;

    all[row] = (Located){
      .part = hw_result_get_text_at (candidates, row, 0),
      .place = hw_result_get_text_at (candidates, row, 1),
      .is_new = *hw_result_get_text_at (candidates, row, 2) == 't',
      .fingerprint = g_ascii_strtoll (fingerprint, NULL, 10),
      .values = hw_result_get_text_at (candidates, row, 4),
    };
    if (g_hash_table_contains (taken, located_name (session, &all[row])))
      continue;
    if (!g_hash_table_contains (index, name))
      g_hash_table_insert (index, (gpointer) name, g_queue_new ());
    g_queue_push_tail (g_hash_table_lookup (index, name), &all[row]);
  }
  return index;
}

/* A key has several rows only if it is deferred or has been dropped. */
static Located *
take_likeliest (GQueue *queue, gint64 fingerprint)
{
  for (GList *link = queue->head; link != NULL; link = link->next) {
    Located *located = link->data;

    if (located->fingerprint == fingerprint) {
      g_queue_delete_link (queue, link);
      return located;
    }
  }
  return g_queue_pop_head (queue);
}

GPtrArray *
locate_rows (Overlay *overlay, RecordEntry *entry, gboolean lock, GHashTable *taken, GError **error)
{
  Session *session = overlay->session;
  const GArray *rows = record_entry_get_rows (session, entry);
  const HwResult *candidates = find_candidates (overlay, entry, lock, error);
  GPtrArray *found = session_new_list (session);
  g_autoptr (GHashTable) index = NULL;

  if (candidates == NULL)
    return NULL;
  index = index_candidates (session, entry, candidates, taken);
  for (guint i = 0; i < rows->len; i++) {
    const RecordRow *row = &g_array_index (rows, RecordRow, i);
    GQueue *queue =
        g_hash_table_lookup (index, entry->key->len > 0 ? row->key : HW_DIGITS (row->fingerprint));
    Located *located = queue != NULL ? take_likeliest (queue, row->fingerprint) : NULL;

    g_ptr_array_add (found, located);
    if (located != NULL)
      g_hash_table_add (taken, (gpointer) located_name (session, located));
  }
  return found;
}

void
located_give_rows (Session *session, Effect *effect, const GPtrArray *rows)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  g_autoptr (GPtrArray) places = g_ptr_array_new ();
  g_autoptr (GHashTable) by_part =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < rows->len; i++) {
    const Located *located = rows->pdata[i];

    g_ptr_array_add (parts, (gpointer) located->part);
    g_ptr_array_add (places, (gpointer) located->place);
    if (!g_hash_table_contains (by_part, located->part))
      g_hash_table_insert (by_part, (gpointer) located->part, g_ptr_array_new ());
    g_ptr_array_add (g_hash_table_lookup (by_part, located->part), (gpointer) located->place);
  }
  effect->row_parts = image_join_array (session, parts);
  effect->row_places = image_join_array (session, places);
  for (guint i = 0; i < parts->len; i++) {
    const GPtrArray *own = g_hash_table_lookup (by_part, parts->pdata[i]);

    if (own == NULL)
      continue;
    effect_add_part (session, effect,
                     (Part){ g_ascii_strtoll (parts->pdata[i], NULL, 10),
                             image_join_array (session, own), own->len });
    g_hash_table_remove (by_part, parts->pdata[i]);
  }
}
