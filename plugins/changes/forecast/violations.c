#include "violations.h"
#include "references.h"

/* A query for the rows that break a constraint, which its maker continues after FROM. */
typedef struct {
  Violation violation;
  HwPage *page;
  HwQuery *query;
} Search;

static void
clear_search (Search *search)
{
  hw_page_free (search->page);
  hw_query_free (search->query);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, clear_search)

Inspection *
violations_begin (Overlay *overlay, gboolean undoing)
{
  Inspection *inspection = session_new (overlay->session, Inspection, 1);

  *inspection = (Inspection){ overlay, undoing, session_new_list (overlay->session),
                              session_new_list (overlay->session) };
  return inspection;
}

static Search
begin_search (ViolationKind kind, const char *name, const Effect *effect, const Relation *relation)
{
  Search search = { { kind, name, effect, relation, .count = 0 },
                    hw_page_new (MAX_NAMED_ROWS, 0),
                    hw_query_new ("SELECT ") };
  const GPtrArray *columns = relation->key->len > 0 ? relation->key : relation->stored;

  for (guint i = 0; i < MIN (columns->len, MAX_NAMING_COLUMNS); i++)
    hw_page_select (search.page, ((const Column *) columns->pdata[i])->described, search.query);
  hw_query_append (search.query, "%Spg_catalog.count (*) OVER () AS \"howdah count\" FROM ",
                   columns->len > 0 ? ", " : "");
  return search;
}

static void
add_violation (Inspection *inspection, const Violation *violation)
{
  g_ptr_array_add (
      inspection->found,
      session_own (inspection->overlay->session, g_memdup2 (violation, sizeof *violation), g_free));
}

static gboolean
finish_search (Inspection *inspection, Search *search, GError **error)
{
  Session *session = inspection->overlay->session;
  const HwResult *rows;
  HwJson *keys;

  hw_query_append (search->query, " LIMIT %d", MAX_NAMED_ROWS);
  rows = session_run (session, search->query, error);
  if (rows == NULL)
    return FALSE;
  if (hw_result_count_rows (rows) == 0)
    return TRUE;
  keys = session_own_json (session, hw_json_new_array ());
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append (keys, hw_page_read_row (search->page, rows, row, 6));
  search->violation.count = hw_result_get_integer (rows, 0, "howdah count");
  search->violation.rows = keys;
  add_violation (inspection, &search->violation);
  return TRUE;
}

/* A masked column counts as unknown, or proposals could test guesses at it and leave no trace. */
static gboolean
is_known (const Inspection *inspection, const Relation *relation, const Column *column)
{
  const GPtrArray *effects = inspection->overlay->effects;

  if (column == NULL || !column->readable || hw_column_is (column->described, HW_COLUMN_MASKED))
    return FALSE;
  for (guint i = 0; i < effects->len; i++) {
    const Effect *effect = effects->pdata[i];
    const Value *value = effect_find_value (effect, column->name);

    if (value != NULL && effect_reaches (effect, relation) && value_is_unknown (value, G_MAXUINT))
      return FALSE;
  }
  return TRUE;
}

static gboolean
are_known (const Inspection *inspection, const Relation *relation, const HwJson *names)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (!is_known (inspection, relation,
                   relation_find_column (relation, hw_json_string_at (names, i))))
      return FALSE;
  return TRUE;
}

/* Whether a trigger of the first @depth effects may have done what the overlay does not show. */
static gboolean
is_past_triggers (const Inspection *inspection, guint depth)
{
  for (guint i = 0; i < depth && !inspection->undoing; i++)
    if (effect_fires_triggers (inspection->overlay->effects->pdata[i]))
      return TRUE;
  return FALSE;
}

static void
append_own_rows (const Inspection *inspection, const Effect *effect, HwQuery *query)
{
  overlay_append_rows (inspection->overlay, effect, inspection->overlay->effects->len, NULL, query);
}

static gboolean
is_testable (const Inspection *inspection, const Effect *effect, const HwJson *inputs)
{
  gboolean concerned = effect->action == HW_WRITE_INSERT;

  for (guint i = 0; i < hw_json_length (inputs); i++) {
    const Column *column =
        relation_find_number (effect->relation, hw_json_as_integer (hw_json_at (inputs, i), 0));

    if (!is_known (inspection, effect->relation, column))
      return FALSE;
    concerned |= effect_find_value (effect, column->name) != NULL;
  }
  return concerned;
}

static gboolean
inspect_constraint (Inspection *inspection, const Effect *effect, guint row, GError **error)
{
  const HwResult *constraints = effect->relation->constraints;
  const char *condition = hw_result_get_text (constraints, row, "condition");
  const char *terms = hw_result_get_text (constraints, row, "terms");
  g_auto (Search) search =
      begin_search (terms != NULL ? VIOLATION_UNIQUE : VIOLATION_CHECK,
                    hw_result_get_text (constraints, row, "name"), effect, effect->relation);

  if (terms == NULL) {
    append_own_rows (inspection, effect, search.query);
    hw_query_append (search.query, " AS own WHERE (%S) IS FALSE", condition);
    return finish_search (inspection, &search, error);
  }
  /* The terms' names could be those of columns too, so they stay a level below. */
  append_own_rows (inspection, effect, search.query);
  hw_query_append (search.query,
                   " AS named WHERE (" PART ", " PLACE ") IN (SELECT " PART ", " PLACE
                   " FROM (SELECT " PART ", " PLACE ", %S FROM ",
                   terms);
  append_own_rows (inspection, effect, search.query);
  hw_query_append (search.query,
                   " AS own WHERE %S) AS own WHERE EXISTS (SELECT FROM (SELECT " PART ", " PLACE
                   ", %S FROM ",
                   condition, terms);
  overlay_append_table (inspection->overlay, effect->relation, TRUE, search.query);
  hw_query_append (search.query,
                   " AS other WHERE %S) AS other WHERE %S"
                   " AND (own." PART ", own." PLACE ") <> (other." PART ", other." PLACE ")))",
                   condition, hw_result_get_text (constraints, row, "clash"));
  return finish_search (inspection, &search, error);
}

static gboolean
inspect_values (Inspection *inspection, const Effect *effect, GError **error)
{
  Session *session = inspection->overlay->session;
  Relation *relation = effect->relation;

  for (guint i = 0; i < effect->values->len; i++) {
    const Value *value = effect->values->pdata[i];

    if (hw_column_is (value->column->described, HW_COLUMN_REQUIRED) && value_has_null (value))
      add_violation (inspection, &(Violation){ VIOLATION_NOT_NULL, value->column->name, effect,
                                               relation, .count = 0 });
  }
  if (is_past_triggers (inspection, effect->index))
    return TRUE;
  if (relation->constraints == NULL)
    relation->constraints = session_ask (session, "list-constraints.sql",
                                         HW_PARAMETERS (HW_DIGITS (relation->oid)), error);
  if (relation->constraints == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (relation->constraints); row++) {
    g_autoptr (HwJson) inputs = hw_result_get_json (relation->constraints, row, "inputs");

    if (is_testable (inspection, effect, inputs)
        && !inspect_constraint (inspection, effect, row, error))
      return FALSE;
  }
  return TRUE;
}

/* The overlay does not know into which partition a row goes. */
static gboolean
may_gain_unseen_rows (const Overlay *overlay, const Relation *relation)
{
  for (guint i = 0; i < overlay->effects->len; i++) {
    const Effect *effect = overlay->effects->pdata[i];

    if (effect->relation != relation && relation_covers (effect->relation, relation->oid))
      return TRUE;
  }
  return relation->may_hide_rows;
}

static gboolean
inspect_parents (Inspection *inspection, const Effect *effect, const ForeignKey *key,
                 GError **error)
{
  const Overlay *overlay = inspection->overlay;
  g_auto (Search) search = begin_search (VIOLATION_NO_PARENT, key->name, effect, effect->relation);
  Relation *parent;

  if (is_past_triggers (inspection, key->deferred ? overlay->effects->len : effect->index)
      || !are_known (inspection, effect->relation, key->child.columns))
    return TRUE;
  if (!foreign_key_find_side (overlay->session, &key->parent, &parent, error))
    return FALSE;
  if (parent == NULL || may_gain_unseen_rows (overlay, parent)
      || !are_known (inspection, parent, key->parent.columns))
    return TRUE;
  append_own_rows (inspection, effect, search.query);
  hw_query_append (search.query, " AS child WHERE NOT ");
  references_append_parented (overlay, parent, key, search.query);
  references_append_referring (effect->relation, key, search.query);
  return finish_search (inspection, &search, error);
}

static gboolean
search_children (Inspection *inspection, const Effect *effect, const ForeignKey *key,
                 const Relation *child, gboolean may_find_new_parent, GError **error)
{
  g_auto (Search) search = begin_search (VIOLATION_REFERRED_TO, key->name, effect, child);

  search.violation.may_be_averted =
      is_past_triggers (inspection, inspection->overlay->effects->len);
  overlay_append_table (inspection->overlay, child, TRUE, search.query);
  hw_query_append (search.query, " AS child WHERE ");
  references_append_orphaned (inspection->overlay, effect, key, search.query);
  if (may_find_new_parent) {
    hw_query_append (search.query, " AND NOT ");
    references_append_parented (inspection->overlay, effect->relation, key, search.query);
  }
  return finish_search (inspection, &search, error);
}

static gboolean
inspect_children (Inspection *inspection, const Effect *effect, const ForeignKey *key,
                  gboolean deferred, GError **error)
{
  Reaction reaction;
  gboolean cascades;
  Relation *child;

  if (!effect_meets_key (effect, key, &reaction))
    return TRUE;
  cascades = reaction != REACTION_NONE && reaction != REACTION_RESTRICT;
  if (deferred != (key->deferred && reaction == REACTION_NONE)
      || (cascades && !inspection->undoing))
    return TRUE;
  if (!references_find_child (inspection->overlay->session, effect, key, &child, error))
    return FALSE;
  if (cascades
      && (child == NULL || child->may_hide_rows || !effect->relation->may_lock
          || effect->relation->has_policies))
    g_ptr_array_add (inspection->unseen, (gpointer) key);
  if (child == NULL)
    return TRUE;
  return search_children (inspection, effect, key, child, reaction == REACTION_NONE, error);
}

gboolean
violations_inspect (Inspection *inspection, const Effect *effect, gboolean deferred, GError **error)
{
  const GPtrArray *keys = foreign_keys_list (inspection->overlay->session, effect->relation, error);
  gboolean may_be_mended = !inspection->undoing && effect_may_be_diverted (effect);
  gboolean has_final_values = effect->action != HW_WRITE_DELETE && !may_be_mended;

  if (keys == NULL)
    return FALSE;
  if (has_final_values && !deferred && !inspect_values (inspection, effect, error))
    return FALSE;
  for (guint i = 0; i < keys->len; i++) {
    const ForeignKey *key = keys->pdata[i];
    gboolean refers =
        has_final_values && key->outgoing && effect_sets_any (effect, key->child.columns);

    if (refers && key->deferred == deferred && !inspect_parents (inspection, effect, key, error))
      return FALSE;
    if (!inspect_children (inspection, effect, key, deferred, error))
      return FALSE;
  }
  return TRUE;
}
