#include "capture.h"
#include "../base/image.h"
#include "../undo/locate.h"

static RecordEntry *
new_entry (const Forecast *forecast, const Effect *effect)
{
  Session *session = forecast->overlay->session;
  RecordEntry *entry = session_new (session, RecordEntry, 1);
  const GPtrArray *none = session_new_list (session);
  gboolean deletes = effect->action == HW_WRITE_DELETE;

  *entry = (RecordEntry){
    .step = forecast->number,
    .action = effect->action,
    .cascaded = effect->cause != NULL,
    .relation = effect->relation,
    .fingerprinted = deletes ? none : effect->relation->stored,
    .key = deletes ? none : effect->relation->key,
    .restored = deletes ? effect->relation->stored : none,
    .assigned = none,
  };
  return entry;
}

static const char *
make_row_sql (Session *session, const Relation *relation, const char *before)
{
  return session_format (session, "pg_catalog.concat (%s, %s, %s)",
                         image_fingerprint_sql (session, relation->stored),
                         image_sql (session, relation->key), before);
}

RecordEntry *
capture_insert (const Forecast *forecast, GPtrArray *entries, const char **row_sql)
{
  RecordEntry *entry = new_entry (forecast, forecast->step->effect);

  *row_sql = make_row_sql (forecast->overlay->session, entry->relation, "'()'");
  g_ptr_array_add (entries, entry);
  return entry;
}

gboolean
capture_offspring (const Forecast *forecast, const Offspring *offspring, RecordEntry *inserted,
                   GPtrArray *entries, const char **obstacle, GError **error)
{
  Session *session = forecast->overlay->session;
  const Relation *older = NULL;
  const GPtrArray *effects = offspring_find (offspring, inserted, &older, error);

  if (effects == NULL)
    return FALSE;
  if (older != NULL)
    *obstacle =
        session_format (session, "a trigger has made rows of %s refer to the new ones", older->sql);
  for (guint i = 0; i < effects->len; i++) {
    const Effect *effect = effects->pdata[i];
    Relation *relation = effect->relation;
    RecordEntry *entry = new_entry (forecast, effect_new (session, relation, HW_WRITE_INSERT));
    g_autoptr (HwQuery) query =
        hw_query_new ("SELECT pg_catalog.string_agg (%S, '') FROM %S",
                      make_row_sql (session, relation, "'()'"), relation->sql);
    const HwResult *rows;

    if (!relation->may_delete || relation->rules != 0)
      *obstacle = session_format (session, "a trigger has added rows to %s that cannot be removed",
                                  relation->sql);
    effect_append_where (effect, query);
    rows = session_run (session, query, error);
    if (rows == NULL)
      return FALSE;
    entry->text = hw_result_get_text_at (rows, 0, 0);
    g_ptr_array_add (entries, entry);
  }
  return TRUE;
}

static const GPtrArray *
list_set_columns (Session *session, const Effect *effect)
{
  const GPtrArray *stored = effect->relation->stored;
  GPtrArray *columns = session_new_list (session);

  for (guint i = 0; i < stored->len; i++)
    if (effect_find_value (effect, ((const Column *) stored->pdata[i])->name) != NULL)
      g_ptr_array_add (columns, stored->pdata[i]);
  return columns;
}

/* A cascade may come back to these very rows, and set other columns in them. */
static const GPtrArray *
list_restored (const Forecast *forecast, const Effect *effect)
{
  if (effect_needs_whole_rows (effect) || forecast->cascades->len > 0)
    return effect->relation->stored;
  return list_set_columns (forecast->overlay->session, effect);
}

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

void
capture_prepare (Session *session, Effect *effect)
{
  const GPtrArray *key = effect->relation->key;

  if (effect->action != HW_WRITE_UPDATE)
    return;
  /* Only an overlay works out generated columns. */
  for (guint i = 0; i < key->len; i++)
    if (((const Column *) key->pdata[i])->computed)
      return;
  effect->recorder = session_new (session, Recorder, 1);
  *effect->recorder = (Recorder){
    .carried = image_sql (session, list_set_columns (session, effect)),
    .row_sql = make_row_sql (session, effect->relation, CARRIED),
    .text = session_own (session, g_string_new (NULL), free_string),
  };
}

/* A row that several keys update goes into the entry of the first. */
static void
append_updated_rows (const Forecast *forecast, const Effect *effect, const RecordEntry *entry,
                     HwQuery *query)
{
  const Overlay *overlay = forecast->overlay;

  hw_query_append (query, "%S, '') FROM ",
                   make_row_sql (overlay->session, entry->relation, CARRIED));
  overlay_append_rows (overlay, effect, forecast->end,
                       image_sql (overlay->session, entry->restored), query);
  hw_query_append (query, " AS updated WHERE true");
  for (guint i = forecast->first; i < effect->index; i++) {
    const Effect *earlier = overlay->effects->pdata[i];

    if (earlier->action != HW_WRITE_UPDATE || !effect_reaches (earlier, effect->relation))
      continue;
    hw_query_append (query, " AND ");
    effect_append_rows (earlier, PART, PLACE, query);
    hw_query_append (query, " IS NOT TRUE");
  }
}

static gboolean
capture_effect (const Forecast *forecast, const Effect *effect, GPtrArray *entries, GError **error)
{
  Session *session = forecast->overlay->session;
  RecordEntry *entry = new_entry (forecast, effect);
  g_autoptr (HwQuery) query = hw_query_new ("SELECT pg_catalog.string_agg (");
  const HwResult *rows;

  entry->assigned = list_set_columns (session, effect);
  if (effect->recorder != NULL) {
    entry->restored = entry->assigned;
    entry->text = effect->recorder->text->str;
    g_ptr_array_add (entries, entry);
    return TRUE;
  }
  if (effect->action == HW_WRITE_DELETE) {
    hw_query_append (query, "'0()' || %S, '') FROM ", image_sql (session, entry->restored));
    overlay_append_rows (forecast->overlay, effect, forecast->first, NULL, query);
    hw_query_append (query, " AS deleted");
  } else {
    entry->restored = list_restored (forecast, effect);
    append_updated_rows (forecast, effect, entry, query);
  }
  rows = session_run (session, query, error);
  if (rows == NULL)
    return FALSE;
  entry->text = hw_result_get_text_at (rows, 0, 0);
  if (entry->text != NULL)
    g_ptr_array_add (entries, entry);
  return TRUE;
}

gboolean
capture_effects (const Forecast *forecast, GPtrArray *entries, GError **error)
{
  for (guint i = forecast->first; i < forecast->end; i++)
    if (!capture_effect (forecast, forecast->overlay->effects->pdata[i], entries, error))
      return FALSE;
  return TRUE;
}

static gboolean
is_touched_later (const GPtrArray *entries, const RecordEntry *entry)
{
  for (guint i = 0; i < entries->len; i++) {
    const RecordEntry *other = entries->pdata[i];

    if (other->step > entry->step && relation_overlaps (other->relation, entry->relation))
      return TRUE;
  }
  return FALSE;
}

gboolean
capture_finish (Session *session, const GPtrArray *entries, gboolean fired_triggers,
                const char **obstacle, GError **error)
{
  for (guint i = 0; i < entries->len; i++) {
    RecordEntry *entry = entries->pdata[i];
    const GPtrArray *found;

    if (entry->action == HW_WRITE_DELETE || !(fired_triggers || entry->cascaded))
      continue;
    found = locate_rows (overlay_new (session), entry, FALSE, located_new_set (session), error);
    if (found == NULL)
      return FALSE;
    for (guint row = 0; row < found->len; row++)
      if (found->pdata[row] != NULL)
        g_array_index (entry->rows, RecordRow, row).fingerprint =
            ((const Located *) found->pdata[row])->fingerprint;
    if (g_ptr_array_find ((GPtrArray *) found, NULL, NULL) && !is_touched_later (entries, entry))
      *obstacle = session_format (
          session, "a trigger has removed rows of %s, or changed what identifies them",
          entry->relation->sql);
  }
  return TRUE;
}
