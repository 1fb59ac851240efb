/* One project's masks, which may change while its connections are in use. */
#include "database/pool.h"
#include "internal.h"
#include "private/extension-private.h"

struct HwMaskSet {
  char *project_id;
  const HwMaskingInterface *masking; /* atomic; NULL until that has seen the project */
  guint serial;                      /* atomic; 0 while there is no pattern */

  GMutex mutex;
  GPtrArray *patterns;
  GHashTable *ids;
  GHashTable *names;
  GArray *discovered;
};

/* No UTF-8 name holds this byte. */
static char *
dup_name_key (const HwColumnName *name)
{
  return g_strjoin ("\xFF", name->schema, name->table, name->column, NULL);
}

static char *
dup_id_key (HwColumnId id)
{
  return g_strdup_printf ("%u.%d", id.table, id.number);
}

static void
clear_masked_column (gpointer data)
{
  HwMaskedColumn *column = data;

  g_free ((char *) column->name.schema);
  g_free ((char *) column->name.table);
  g_free ((char *) column->name.column);
}

static GArray *
new_columns (void)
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

void
hw_pool_enable_masks (HwPool *pool, const char *project_id)
{
  HwMaskSet *set = g_atomic_rc_box_new0 (HwMaskSet);

  set->project_id = g_strdup (project_id);
  set->patterns = g_ptr_array_new ();
  set->ids = new_keys ();
  set->names = new_keys ();
  set->discovered = new_columns ();
  g_mutex_init (&set->mutex);
  pool->masks = set;
}

static void
clear_set (gpointer data)
{
  HwMaskSet *set = data;

  g_free (set->project_id);
  g_ptr_array_unref (set->patterns);
  g_hash_table_unref (set->ids);
  g_hash_table_unref (set->names);
  g_array_unref (set->discovered);
  g_mutex_clear (&set->mutex);
}

void
hw_mask_set_unref (HwMaskSet *set)
{
  g_atomic_rc_box_release_full (set, clear_set);
}

const HwMaskingInterface *
hw_host_get_masking (HwHost *host)
{
  return hw_host_get_interface (host, HW_MASKING_INTERFACE, 1);
}

gboolean
hw_host_has_masks (HwHost *host)
{
  const HwMaskingInterface *masking = hw_host_get_masking (host);

  return masking == NULL || masking->has_masks (masking);
}

void
hw_project_update_masks (const HwProject *project, HwHost *host, guint generation)
{
  const HwMaskingInterface *masking = hw_host_get_masking (host);
  HwMaskSet *set = project->pool->masks;

  if (masking == NULL)
    return;
  masking->update_project (masking, project, set, generation);
  g_atomic_pointer_set (&set->masking, masking);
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
      g_hash_table_add (ids, dup_id_key (column->id));
    if (column->name.column != NULL)
      g_hash_table_add (names, dup_name_key (&column->name));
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
  add_keys (set->discovered, set->ids, set->names);
  if (!have_same_keys (old_ids, set->ids) || !have_same_keys (old_names, set->names))
    advance_serial (set);
}

GArray *
hw_mask_set_take_discovered (HwMaskSet *set)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);
  GArray *taken = set->discovered;

  set->discovered = new_columns ();
  return taken;
}

static gboolean
is_named (const HwMaskSet *set, const HwColumnName *name)
{
  g_autofree char *key = dup_name_key (name);

  return g_hash_table_contains (set->names, key) || hw_masks_match (set->patterns, name);
}

gboolean
hw_mask_set_covers (HwMaskSet *set, const HwMaskedColumn *column)
{
  g_autofree char *id = dup_id_key (column->id);
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);
  HwMaskedColumn discovered;

  if (g_hash_table_contains (set->ids, id))
    return set->patterns->len > 0;
  if (!is_named (set, &column->name))
    return FALSE;
  /* It may be renamed before the next refresh, and must not slip away in between. */
  discovered = (HwMaskedColumn){ column->id,
                                 { g_strdup (column->name.schema), g_strdup (column->name.table),
                                   g_strdup (column->name.column) } };
  g_array_append_val (set->discovered, discovered);
  g_hash_table_add (set->ids, g_steal_pointer (&id));
  return TRUE;
}

gboolean
hw_masks_prepare_loan (HwConnection *connection, GError **error)
{
  HwMaskSet *set = connection->pool->masks;
  const HwMaskingInterface *masking;

  if (set == NULL)
    return TRUE;
  masking = g_atomic_pointer_get (&set->masking);
  if (masking == NULL)
    return hw_fail (error, HW_CODE_INTERNAL,
                    "A plugin must not use a project in its init function.",
                    "the project's masks are not known yet");
  if (hw_mask_set_get_serial (set) == 0)
    return TRUE;
  return masking->refresh (masking, set->project_id, connection, FALSE, error);
}

static gboolean
has_discovered (HwMaskSet *set)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&set->mutex);

  return set->discovered->len > 0;
}

void
hw_masks_end_loan (HwConnection *connection)
{
  HwMaskSet *set = hw_pool_get_masks (connection->pool);
  const HwMaskingInterface *masking;

  if (set == NULL || !has_discovered (set))
    return;
  masking = g_atomic_pointer_get (&set->masking);
  hw_connection_rollback (connection);
  connection->cancellable = NULL;
  /* After a failure, the next loan tries again and reports it. */
  if (!connection->spent)
    masking->refresh (masking, set->project_id, connection, TRUE, NULL);
}
