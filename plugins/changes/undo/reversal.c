#include "reversal.h"
#include "../base/image.h"
#include "../forecast/match.h"
#include "locate.h"

/* PostgreSQL cannot lock through an overlay's joins and unions. */
static gboolean
locks (const Overlay *overlay, const RecordEntry *entry)
{
  return overlay->session->writing && overlay->effects->len == 0
         && match_can_lock (entry->relation, effect_reverse_action (entry->action));
}

gboolean
reversal_lock_earlier (Session *session, const GPtrArray *entries, guint step, GError **error)
{
  Overlay *overlay = overlay_new (session);

  for (guint i = 0; i < entries->len; i++) {
    RecordEntry *entry = entries->pdata[i];

    if (entry->step >= step || entry->action == HW_WRITE_DELETE || !locks (overlay, entry))
      continue;
    if (locate_rows (overlay, entry, TRUE, located_new_set (session), error) == NULL)
      return FALSE;
  }
  return TRUE;
}

/* A row that several steps touched is compared once, as the whole change left it. */
static gboolean
verify (Session *session, const RecordEntry *entry, const GPtrArray *found, GHashTable *verified,
        GError **error)
{
  g_autoptr (GPtrArray) changed = g_ptr_array_new ();

  for (guint i = 0; i < found->len; i++) {
    RecordRow *row = &g_array_index (entry->rows, RecordRow, i);
    const Located *located = found->pdata[i];
    gboolean is_first_look =
        located != NULL && verified != NULL && !located->is_new
        && g_hash_table_add (verified, (gpointer) located_name (session, located));

    if (located == NULL || (is_first_look && located->fingerprint != row->fingerprint))
      g_ptr_array_add (changed, row);
  }
  if (changed->len == 0)
    return TRUE;
  return conflict_fail_changed (session, entry, changed, error);
}

/* Leaving out the rows that had the new value already would tell which those are. */
static gboolean
is_always_set (const RecordEntry *entry, const Column *column)
{
  return hw_column_is (column->described, HW_COLUMN_MASKED)
         && g_ptr_array_find ((GPtrArray *) entry->assigned, column, NULL);
}

/* With @present, a list of Located, only the columns in which some row differs are set. Setting the
 * others would need privileges and fire triggers for nothing. */
static void
give_values (Session *session, const Reversal *reversal, const GPtrArray *present)
{
  const GPtrArray *columns = reversal->entry->restored;
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  g_autofree gboolean *differs = g_new0 (gboolean, columns->len);

  for (guint row = 0; row < reversal->images->len; row++) {
    const char **fields = image_split (session, reversal->images->pdata[row], columns->len);
    const char **now =
        present != NULL
            ? image_split (session, ((const Located *) present->pdata[row])->values, columns->len)
            : NULL;

    g_ptr_array_add (wanted, fields);
    for (guint i = 0; i < columns->len; i++)
      differs[i] |= now == NULL || g_strcmp0 (fields[i], now[i]) != 0;
  }
  for (guint i = 0; i < columns->len; i++) {
    Value *value;

    if (!differs[i] && !is_always_set (reversal->entry, columns->pdata[i]))
      continue;
    value = effect_add_value (session, reversal->effect, columns->pdata[i], VALUE_CELLS);
    for (guint row = 0; row < wanted->len; row++)
      g_ptr_array_add (value->cells, ((char **) wanted->pdata[row])[i]);
  }
  effect_complete (session, reversal->effect);
}

static void
plan_update (Session *session, Reversal *reversal, const GPtrArray *found)
{
  g_autoptr (GPtrArray) differing = g_ptr_array_new ();
  const GPtrArray *assigned = reversal->entry->assigned;
  gboolean sets_all = FALSE;

  for (guint i = 0; i < assigned->len; i++)
    sets_all |= is_always_set (reversal->entry, assigned->pdata[i]);
  for (guint i = 0; i < found->len; i++) {
    const char *before = g_array_index (reversal->entry->rows, RecordRow, i).before;
    const Located *located = found->pdata[i];

    if (!sets_all && strcmp (located->values, before) == 0)
      continue;
    g_ptr_array_add (differing, found->pdata[i]);
    g_ptr_array_add (reversal->images, (gpointer) before);
    g_ptr_array_add (reversal->present, (gpointer) located->values);
  }
  located_give_rows (session, reversal->effect, differing);
  give_values (session, reversal, differing);
}

static Reversal *
plan_entry (Overlay *overlay, RecordEntry *entry, GHashTable *taken, GHashTable *verified,
            GError **error)
{
  Session *session = overlay->session;
  const GArray *rows = record_entry_get_rows (session, entry);
  Reversal *reversal = session_new (session, Reversal, 1);
  const GPtrArray *found;

  *reversal =
      (Reversal){ effect_new (session, entry->relation, effect_reverse_action (entry->action)),
                  entry, session_new_list (session), session_new_list (session) };
  if (entry->action == HW_WRITE_DELETE) {
    for (guint i = 0; i < rows->len; i++)
      g_ptr_array_add (reversal->images, (gpointer) g_array_index (rows, RecordRow, i).before);
    give_values (session, reversal, NULL);
    return reversal;
  }
  reversal->effect->locked = locks (overlay, entry);
  found = locate_rows (overlay, entry, reversal->effect->locked, taken, error);
  if (found == NULL || !verify (session, entry, found, verified, error))
    return NULL;
  if (entry->action == HW_WRITE_INSERT)
    located_give_rows (session, reversal->effect, found);
  else
    plan_update (session, reversal, found);
  return reversal;
}

GPtrArray *
reversal_plan (Overlay *overlay, const GPtrArray *entries, guint step, GHashTable *verified,
               GError **error)
{
  GPtrArray *reversals = session_new_list (overlay->session);
  GHashTable *taken = located_new_set (overlay->session);

  for (guint i = 0; i < entries->len; i++) {
    RecordEntry *entry = entries->pdata[i];
    Reversal *reversal;

    if (entry->step != step)
      continue;
    reversal = plan_entry (overlay, entry, taken, verified, error);
    if (reversal == NULL)
      return NULL;
    if (reversal->effect->count > 0 || reversal->images->len > 0)
      g_ptr_array_add (reversals, reversal);
  }
  for (guint i = 0; i < reversals->len; i++) {
    const Reversal *reversal = reversals->pdata[i];

    if (reversal->effect->action == HW_WRITE_INSERT)
      overlay_add_insert (overlay, reversal->effect, reversal->images->len);
    else
      overlay_add (overlay, reversal->effect);
  }
  return reversals;
}
