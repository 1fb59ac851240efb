#include "preview.h"

#define MAX_SAMPLE_COLUMNS 100
#define MAX_WORDED_COLUMNS 10
/* A page keeps 3,200 of these for other things. */
#define SAMPLE_ROW_BYTES 5248
/* The result, its preview, that one's list of changes, a change, its rows and the row. */
#define SAMPLE_DEPTH 6

static gboolean
is_shown (const Effect *effect, const Column *column, guint position)
{
  const Value *value = effect_find_value (effect, column->name);
  gboolean is_given = value != NULL && value->kind != VALUE_DEFAULT;

  if (!column->readable)
    return FALSE;
  if (position < MAX_SAMPLE_COLUMNS || g_ptr_array_find (effect->relation->key, column, NULL))
    return TRUE;
  return is_given && effect->values->len <= MAX_SAMPLE_COLUMNS;
}

static gboolean
read_samples (const Overlay *overlay, const Effect *effect, guint depth, guint n_rows,
              HwJson *samples, GError **error)
{
  const GPtrArray *columns = effect->relation->columns;
  g_autoptr (HwPage) page = hw_page_new (n_rows, SAMPLE_ROW_BYTES);
  g_autoptr (HwQuery) query = hw_query_new ("SELECT ");
  const HwResult *rows;

  for (guint i = 0; i < columns->len; i++) {
    const Column *column = columns->pdata[i];

    if (is_shown (effect, column, i))
      hw_page_select (page, column->described, query);
  }
  hw_query_append (query, " FROM ");
  overlay_append_rows (overlay, effect, depth, NULL, query);
  hw_query_append (query, " AS sample ORDER BY " PART ", " PLACE " LIMIT %d", (int) n_rows);
  rows = session_run (overlay->session, query, error);
  if (rows == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append (samples, hw_page_read_row (page, rows, row, SAMPLE_DEPTH));
  return TRUE;
}

/* The overlay has NULL for what only the write will tell, and that must not pass for the value. */
static void
leave_out_unknown (const Effect *effect, HwJson *object)
{
  HwJson *samples = hw_json_edit (object, "after");

  for (guint i = 0; i < effect->values->len; i++) {
    const Value *value = effect->values->pdata[i];

    if (!value_is_unknown (value, G_MAXUINT))
      continue;
    hw_json_append_string (hw_json_ensure_array (object, "filled_by_database"),
                           value->column->name);
    for (guint row = 0; row < hw_json_length (samples); row++)
      if (value_is_unknown (value, row)
          && !hw_column_is (value->column->described, HW_COLUMN_MASKED))
        hw_json_free (hw_json_steal ((HwJson *) hw_json_at (samples, row), value->column->name));
  }
}

/* The first rows of the effect, so that a sample does not cost a pass over all of them. */
static const Effect *
narrow (Session *session, const Effect *effect, guint n_rows, Effect *narrowed)
{
  const Part *part = effect->parts->pdata[0];
  const char *end = part->places;

  /* Each ctid of an array ends like this. */
  for (guint i = 0; i < n_rows && end != NULL; i++)
    end = strstr (end + 1, ")\"");
  if (!effect->relation->addressable || effect->action == HW_WRITE_INSERT || end == NULL)
    return effect;
  *narrowed = *effect;
  narrowed->parts = session_new_list (session);
  effect_add_part (
      session, narrowed,
      (Part){ part->oid,
              session_format (session, "%.*s)\"}", (int) (end - part->places), part->places), 0 });
  return narrowed;
}

gboolean
preview_add_samples (const Overlay *overlay, const Effect *effect, guint first, guint end,
                     guint n_rows, HwJson *object, GError **error)
{
  HwJson *before, *after;
  Effect narrowed;

  if (effect->relation->stored->len == 0 || !session_may_show_rows (overlay->session))
    return TRUE;
  before = hw_json_set_array (object, "before");
  after = hw_json_set_array (object, "after");
  if (effect->count == 0)
    return TRUE;
  effect = narrow (overlay->session, effect, n_rows, &narrowed);
  if (effect->action != HW_WRITE_INSERT
      && !read_samples (overlay, effect, first, n_rows, before, error))
    return FALSE;
  if (effect->action != HW_WRITE_DELETE
      && !read_samples (overlay, effect, end, n_rows, after, error))
    return FALSE;
  leave_out_unknown (effect, object);
  return TRUE;
}

void
preview_add_caveat (Session *session, const char *sentence)
{
  HwJson *caveats = hw_json_ensure_array (hw_call_get_result (session->call), "not_undone");

  if (hw_json_contains (caveats, sentence))
    return;
  hw_json_append_string (caveats, sentence);
  hw_call_summarize (session->call, "%s", sentence);
  hw_call_pin (session->call, "%s",
               g_strdelimit ((char *) session_keep (session, sentence), "\n", ' '));
}

gboolean
preview_name_triggers (Session *session, const Effect *effect, const char **names, GError **error)
{
  *names = NULL;
  if (!effect_fires_triggers (effect))
    return TRUE;
  *names = session_own (session,
                        hw_connection_describe_triggers (session->connection, effect->relation->sql,
                                                         effect_get_events (effect), error),
                        g_free);
  return *names != NULL;
}

const char *
preview_word_effect (Session *session, const Effect *effect, gboolean all_rows)
{
  const char *rows = session_count_rows (session, effect->count);
  g_autoptr (GString) words = g_string_new (NULL);
  guint n_set = 0;

  if (effect->action == HW_WRITE_INSERT)
    return session_format (session, "Insert %s into %s.", rows, effect->relation->sql);
  g_string_printf (words, "%s %s of %s%s", effect->action == HW_WRITE_UPDATE ? "Update" : "Delete",
                   rows, effect->relation->sql, all_rows ? " (all that it has)" : "");
  for (guint i = 0; i < effect->values->len; i++) {
    const Column *column = ((const Value *) effect->values->pdata[i])->column;

    if (!column->computed && ++n_set <= MAX_WORDED_COLUMNS)
      g_string_append_printf (words, "%s\"%s\"", n_set == 1 ? ", setting " : ", ", column->name);
  }
  if (n_set > MAX_WORDED_COLUMNS)
    g_string_append_printf (words, " and %u more", n_set - MAX_WORDED_COLUMNS);
  return session_format (session, "%s.", words->str);
}

gboolean
preview_add_undo_caveat (Session *session, const Effect *effect, const char *opening,
                         GError **error)
{
  gboolean may_alter = effect->action != HW_WRITE_DELETE && effect_may_be_diverted (effect);
  const char *triggers;

  if (!preview_name_triggers (session, effect, &triggers, error))
    return FALSE;
  if (triggers != NULL)
    preview_add_caveat (session,
                        session_format (session, "%s %s on %s%s.", opening, triggers,
                                        effect->relation->sql,
                                        may_alter ? ", which may replace restored values" : ""));
  return TRUE;
}
