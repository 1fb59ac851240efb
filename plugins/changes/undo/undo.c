/* undo_change. Its check and its handler both foresee all the steps, last to first, in an overlay.
 * The handler does so under locks, and then writes. */
#include "../changes.h"
#include "../history/history.h"
#include "../propose/preview.h"
#include "locate.h"
#include "step.h"

#define SAMPLE_ROWS 3
#define MAX_SAMPLED_EFFECTS 6

typedef struct {
  guint number;
  guint first, end; /* its effects in the overlay */
  const GPtrArray *reversals;
  const GPtrArray *unseen;
} UndoStep;

typedef struct {
  Session *session;
  const char *id;
  GPtrArray *entries;
  Overlay *overlay;
  GPtrArray *steps; /* of UndoStep, in the order of undoing */
} Undo;

static gboolean
load (Undo *undo, GError **error)
{
  const GPtrArray *texts = history_read_record (undo->session, undo->id, error);

  if (texts == NULL)
    return FALSE;
  undo->entries = record_read (undo->session, texts->pdata[0], error);
  if (undo->entries == NULL)
    return FALSE;
  for (guint i = 1; i < texts->len; i++)
    record_apply_aliases (undo->session, undo->entries, texts->pdata[i]);
  return TRUE;
}

static gboolean
check_possible (const Effect *effect, GError **error)
{
  const Relation *relation = effect->relation;
  HwColumnTrait privilege =
      effect->action == HW_WRITE_INSERT ? HW_COLUMN_INSERTABLE : HW_COLUMN_UPDATABLE;
  gboolean may_write = effect->action != HW_WRITE_DELETE || relation->may_delete;

  for (guint i = 0; i < effect->values->len; i++) {
    const Value *value = effect->values->pdata[i];

    may_write &= value->kind != VALUE_CELLS || hw_column_is (value->column->described, privilege);
  }
  if (!may_write)
    return hw_fail (error, "ROW_WRITE_PERMISSION_DENIED",
                    "Ask the database's owner for that privilege.",
                    "the project's role may no longer %s rows of %s",
                    effect_name_action (effect->action), relation->sql);
  if ((relation->rules & effect->action) == 0)
    return TRUE;
  hw_fail (error, "CHANGE_NOT_UNDOABLE", "Nothing has changed. Mend the rows with a new change.",
           "the table %s has been given a rule since the change", relation->sql);
  hw_error_set_variant (error, "table_changed");
  return FALSE;
}

static gboolean
inspect (const Undo *undo, UndoStep *step, gboolean deferred, GError **error)
{
  Inspection *inspection = violations_begin (undo->overlay, TRUE);

  for (guint i = step->first; i < step->end; i++) {
    const Effect *effect = undo->overlay->effects->pdata[i];

    if (!check_possible (effect, error)
        || !violations_inspect (inspection, effect, deferred, error))
      return FALSE;
    if (inspection->found->len > 0)
      return conflict_fail_violation (undo->session, inspection->found->pdata[0], error);
  }
  if (!deferred)
    step->unseen = inspection->unseen;
  return TRUE;
}

static gboolean
foresee (Undo *undo, GError **error)
{
  Session *session = undo->session;
  const GPtrArray *entries = undo->entries;
  guint last =
      entries->len > 0 ? ((const RecordEntry *) entries->pdata[entries->len - 1])->step : 0;
  GHashTable *verified = located_new_set (session);

  undo->overlay = overlay_new (session);
  undo->steps = session_new_list (session);
  if (!reversal_lock_earlier (session, entries, last, error))
    return FALSE;
  for (guint number = last; number > 0; number--) {
    UndoStep *step = session_new (session, UndoStep, 1);

    step->number = number;
    step->first = undo->overlay->effects->len;
    step->reversals = reversal_plan (undo->overlay, entries, number, verified, error);
    step->end = undo->overlay->effects->len;
    if (step->reversals == NULL || !inspect (undo, step, FALSE, error))
      return FALSE;
    g_ptr_array_add (undo->steps, step);
  }
  for (guint i = 0; i < undo->steps->len; i++)
    if (!inspect (undo, undo->steps->pdata[i], TRUE, error))
      return FALSE;
  return TRUE;
}

static gint64
count_rows (const Undo *undo)
{
  gint64 count = 0;

  for (guint i = 0; i < undo->overlay->effects->len; i++)
    count += ((const Effect *) undo->overlay->effects->pdata[i])->count;
  return count;
}

static gboolean
describe (const Undo *undo, GError **error)
{
  Session *session = undo->session;
  const GPtrArray *effects = undo->overlay->effects;
  HwJson *preview = hw_call_get_result (session->call);
  HwJson *changes;

  hw_json_set_integer (preview, "row_count", count_rows (undo));
  changes = hw_json_set_array (preview, "changes");
  hw_json_set_array (preview, "not_undone");
  hw_call_summarize (session->call,
                     effects->len > 0 ? "Undo the change %s:"
                                      : "Undo the change %s, which left every row as it was.",
                     undo->id);
  for (guint i = 0; i < effects->len; i++) {
    const Effect *effect = effects->pdata[i];
    HwJson *item = hw_json_append (changes, hw_json_new_object ());

    hw_json_set_string (item, "action", effect_name_action (effect->action));
    relation_describe (effect->relation, item);
    hw_json_set_integer (item, "row_count", effect->count);
    hw_call_summarize (session->call, "%s", preview_word_effect (session, effect, FALSE));
    if (i < MAX_SAMPLED_EFFECTS
        && !preview_add_samples (undo->overlay, effect, i, i + 1, SAMPLE_ROWS, item, error))
      return FALSE;
  }
  hw_call_summarize (session->call, "An undo cannot itself be undone.");
  for (guint i = 0; i < effects->len; i++)
    if (!preview_add_undo_caveat (session, effects->pdata[i], "This sets off", error))
      return FALSE;
  return TRUE;
}

/* Writing moves rows, so only the first step can use the places that were foreseen. */
static gboolean
write_steps (const Undo *undo, Restoration *restoration, GError **error)
{
  Session *session = undo->session;

  for (guint i = 0; i < undo->steps->len; i++) {
    const UndoStep *step = undo->steps->pdata[i];
    const GPtrArray *reversals =
        i == 0 ? step->reversals
               : reversal_plan (overlay_new (session), undo->entries, step->number, NULL, error);

    if (reversals == NULL || !undo_step (restoration, reversals, step->unseen, error))
      return FALSE;
  }
  if (!hw_connection_execute (session->connection, error, "SET CONSTRAINTS ALL IMMEDIATE"))
    return FALSE;
  return relations_check_shapes (session, error);
}

static gboolean
write_and_commit (const Undo *undo, GError **error)
{
  Session *session = undo->session;
  HwJson *result = hw_call_get_result (session->call);
  Restoration restoration = { session, undo->entries,
                              .altered = session_own_json (session, hw_json_new_array ()) };
  HistoryItem item = { .id = history_new_id (session), .undoes = undo->id };

  if (!write_steps (undo, &restoration, error)) {
    /* Such as an exclusion constraint, or a key that a mask kept from being tested. */
    if (hw_error_has_sqlstate (*error, "23")) {
      session_translate_error (session->call, error);
      g_prefix_error (error, "the rows cannot be put back: ");
      hw_error_set_code (error, "CHANGE_CONFLICT");
      hw_error_set_variant (error, "constraint");
      hw_error_set_hint (
          error, "Nothing has changed. Change the rows that are in the way, and try again.");
    }
    return FALSE;
  }
  item.aliases = restoration.aliases;
  hw_json_set_string (result, "change_id", undo->id);
  hw_json_set_string (result, "status", "undone");
  hw_json_set_integer (result, "row_count", count_rows (undo));
  if (hw_json_length (restoration.altered) > 0)
    hw_json_set_copy (result, "altered", restoration.altered);
  return history_commit (session, &item, error);
}

static gboolean
run (HwCall *call, HwAccess access, GError **error)
{
  g_autoptr (Session) session = session_begin (call, access, error);
  Undo undo = { .session = session, .id = hw_call_get_string (call, "change_id") };
  gboolean replayed;

  if (session == NULL || !history_replay (session, &replayed, error))
    return FALSE;
  if (replayed)
    return TRUE;
  if (!load (&undo, error) || !foresee (&undo, error))
    return FALSE;
  return session->writing ? write_and_commit (&undo, error) : describe (&undo, error);
}

gboolean
changes_propose_undo (HwCall *call, GError **error)
{
  if (run (call, HW_ACCESS_SNAPSHOT, error))
    return TRUE;
  return session_translate_error (call, error);
}

gboolean
changes_undo (HwCall *call, GError **error)
{
  if (run (call, HW_ACCESS_WRITE, error))
    return TRUE;
  return session_translate_error (call, error);
}
