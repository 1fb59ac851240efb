/* One project's masks, which may change while its connections are in use. */
#include "internal.h"

struct HwMaskSet {
  HwMaskSurveyFunc survey;
  gpointer survey_data;
  guint serial; /* atomic; 0 while there is no pattern */

  GMutex mutex;
  GPtrArray *patterns;
  GHashTable *ids;
  GHashTable *names;
  GArray *noticed;
};

HwColumnName
hw_column_name_copy (const HwColumnName *name)
{
  return (HwColumnName){ g_strdup (name->schema), g_strdup (name->table), g_strdup (name->column) };
}

void
hw_column_name_clear (HwColumnName *name)
{
  g_clear_pointer (&name->schema, g_free);
  g_clear_pointer (&name->table, g_free);
  g_clear_pointer (&name->column, g_free);
}

/* No UTF-8 name holds this byte. */
char *
hw_column_name_dup_key (const HwColumnName *name)
{
  return g_strjoin ("\xFF", name->schema, name->table, name->column, NULL);
}

char *
hw_column_id_dup_key (HwColumnId id)
{
  return g_strdup_printf ("%u.%d", id.table, id.number);
}

static void
clear_masked_column (gpointer column)
{
  hw_column_name_clear (&((HwMaskedColumn *) column)->name);
}

GArray *
hw_masked_columns_new (void)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (HwMaskedColumn));

  g_array_set_clear_func (columns, clear_masked_column);
  return columns;
}

static GHashTable *
new_keys (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

HwMaskSet *
hw_mask_set_new (HwMaskSurveyFunc survey, gpointer data)
{
  HwMaskSet *set = g_atomic_rc_box_new0 (HwMaskSet);

  set->survey = survey;
  set->survey_data = data;
  set->patterns = g_ptr_array_new ();
  set->ids = new_keys ();
  set->names = new_keys ();
  set->noticed = hw_masked_columns_new ();
  g_mutex_init (&set->mutex);
  return set;
}

static void
clear_set (gpointer data)
{
  HwMaskSet *set = data;

  g_ptr_array_unref (set->patterns);
  g_hash_table_unref (set->ids);
  g_hash_table_unref (set->names);
  g_array_unref (set->noticed);
  g_mutex_clear (&set->mutex);
}

void
hw_mask_set_unref (HwMaskSet *set)
{
  g_atomic_rc_box_release_full (set, clear_set);
}

/* Counted across sets, so that a number never comes back after a spell without masks. */
static void
advance_serial (HwMaskSet *set)
{
  static guint last;
  guint next = (guint) g_atomic_int_add (&last, 1) + 1;

  g_atomic_int_set (&set->serial, set->patterns->len > 0 ? next : 0);
}

guint
hw_mask_set_get_serial (const HwMaskSet *set)
{
  return set != NULL ? (guint) g_atomic_int_get (&set->serial) : 0;
}

void
hw_mask_set_put_patterns (HwMaskSet *set, GPtrArray *masks)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);

  g_ptr_array_unref (set->patterns);
  set->patterns = g_ptr_array_ref (masks);
  advance_serial (set);
}

GPtrArray *
hw_mask_set_ref_patterns (HwMaskSet *set)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);

  return g_ptr_array_ref (set->patterns);
}

static void
add_keys (const GArray *columns, GHashTable *ids, GHashTable *names)
{
  for (guint i = 0; i < columns->len; i++) {
    const HwMaskedColumn *column = &g_array_index (columns, HwMaskedColumn, i);

    if (column->id.table != 0)
      g_hash_table_add (ids, hw_column_id_dup_key (column->id));
    if (column->name.column != NULL)
      g_hash_table_add (names, hw_column_name_dup_key (&column->name));
  }
}

static gboolean
have_same_keys (GHashTable *first, GHashTable *second)
{
  GHashTableIter keys;
  gpointer key;

  for (g_hash_table_iter_init (&keys, first); g_hash_table_iter_next (&keys, &key, NULL);)
    if (!g_hash_table_contains (second, key))
      return FALSE;
  return g_hash_table_size (first) == g_hash_table_size (second);
}

void
hw_mask_set_put_columns (HwMaskSet *set, const GArray *columns)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);
  g_autoptr (GHashTable) old_ids = set->ids, old_names = set->names;

  set->ids = new_keys ();
  set->names = new_keys ();
  add_keys (columns, set->ids, set->names);
  add_keys (set->noticed, set->ids, set->names);
  if (!have_same_keys (old_ids, set->ids) || !have_same_keys (old_names, set->names))
    advance_serial (set);
}

void
hw_mask_set_take_noticed (HwMaskSet *set, GArray *columns)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);
  gsize count;
  g_autofree HwMaskedColumn *noticed = g_array_steal (set->noticed, &count);

  g_array_append_vals (columns, noticed, (guint) count);
}

static gboolean
is_named (const HwMaskSet *set, const HwColumnName *name)
{
  g_autofree char *key = hw_column_name_dup_key (name);

  return g_hash_table_contains (set->names, key) || hw_masks_match (set->patterns, name);
}

gboolean
hw_mask_set_covers (HwMaskSet *set, const HwMaskedColumn *column)
{
  g_autofree char *id = hw_column_id_dup_key (column->id);
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);
  HwMaskedColumn noticed;

  if (g_hash_table_contains (set->ids, id))
    return set->patterns->len > 0;
  if (!is_named (set, &column->name))
    return FALSE;
  /* It may be renamed before the next survey, and must not slip away in between. */
  noticed = (HwMaskedColumn){ column->id, hw_column_name_copy (&column->name) };
  g_array_append_val (set->noticed, noticed);
  g_hash_table_add (set->ids, g_steal_pointer (&id));
  return TRUE;
}

gboolean
hw_masks_prepare_loan (HwConnection *connection, GError **error)
{
  HwMaskSet *set = hw_pool_get_masks (connection->pool);

  return set == NULL || set->survey (connection, FALSE, set->survey_data, error);
}

static gboolean
has_noticed (HwMaskSet *set)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);

  return set->noticed->len > 0;
}

void
hw_masks_end_loan (HwConnection *connection)
{
  HwMaskSet *set = hw_pool_get_masks (connection->pool);

  if (set == NULL || !has_noticed (set))
    return;
  hw_connection_rollback (connection);
  connection->cancellable = NULL;
  /* After a failure, the next loan tries again and reports it. */
  if (!connection->spent)
    set->survey (connection, TRUE, set->survey_data, NULL);
}
