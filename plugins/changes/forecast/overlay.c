/* Each update and insert wraps the subquery of those before it. Deletes all go into one WHERE at
 * the end, since they find their rows by places, which no later effect changes. */
#include "overlay.h"
#include "../base/image.h"

typedef struct {
  const Overlay *overlay;
  const Relation *relation;
  const Effect *focus; /* if only its rows are wanted */
  gboolean own;
  const char *carried;
  HwQuery *query;
} View;

Overlay *
overlay_new (Session *session)
{
  Overlay *overlay = session_new (session, Overlay, 1);

  overlay->session = session;
  overlay->locks = session->writing;
  overlay->effects = session_new_list (session);
  return overlay;
}

void
overlay_add (Overlay *overlay, Effect *effect)
{
  effect->index = overlay->effects->len;
  g_ptr_array_add (overlay->effects, effect);
}

/* No real row has the offset 0, nor a key whose image begins with a word. */
void
overlay_add_insert (Overlay *overlay, Effect *effect, guint count)
{
  Session *session = overlay->session;
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  const char *oid = session_keep (session, HW_DIGITS (effect->relation->oid));

  for (guint i = 0; i < count; i++) {
    guint number = ++overlay->n_new_rows;

    g_ptr_array_add (
        places, g_strdup_printf (effect->relation->addressable ? "(%u,0)" : "new %010u", number));
    g_ptr_array_add (parts, (gpointer) oid);
  }
  effect->row_parts = image_join_array (session, parts);
  effect->row_places = image_join_array (session, places);
  effect_add_part (session, effect, (Part){ effect->relation->oid, effect->row_places, count });
  overlay_add (overlay, effect);
}

/* Unlike a cast, this gives a NULL even of a domain that forbids it. */
static void
append_null (const Relation *relation, const Column *column, HwQuery *query)
{
  hw_query_append (query, "(NULL::%S).%I", relation->sql, column->name);
}

static void
append_default (const Relation *relation, const Column *column, HwQuery *query)
{
  if (column->expression != NULL && column->nameable)
    hw_query_append (query, "(%S)::%S", column->expression, column->type_sql);
  else
    append_null (relation, column, query);
}

void
overlay_append_value (const Effect *effect, const Value *value, HwQuery *query)
{
  const Column *column = value->column;
  int number = (int) column->number;

  if (value->kind == VALUE_CONSTANT) {
    hw_query_append (query, "%V::%S::%S", value->text, value->source_type ?: column->type_sql,
                     column->type_sql);
  } else if (value->kind == VALUE_DEFAULT) {
    append_default (effect->relation, column, query);
  } else if (value->kind != VALUE_CELLS) {
    append_null (effect->relation, column, query);
  } else if (!g_ptr_array_find (value->cells, default_cell, NULL)) {
    hw_query_append (query, "\"howdah %d\"::%S", number, column->from_text_sql);
  } else {
    g_autoptr (GString) given = g_string_new (NULL);

    for (guint i = 0; i < value->cells->len; i++)
      g_string_append_c (given, value->cells->pdata[i] != default_cell ? 'y' : 'n');
    hw_query_append (query,
                     "CASE pg_catalog.substr (%V::pg_catalog.text, \"howdah row\"::int, 1)"
                     " WHEN 'y' THEN \"howdah %d\"::%S ELSE ",
                     given->str, number, column->from_text_sql);
    append_default (effect->relation, column, query);
    hw_query_append (query, " END");
  }
}

void
overlay_append_cells (Session *session, const Effect *effect, HwQuery *query)
{
  g_autoptr (HwQuery) names = hw_query_new ("\"howdah cell part\", \"howdah cell place\"");

  hw_query_append (
      query, "ROWS FROM (pg_catalog.unnest (%V::pg_catalog.oid[]), pg_catalog.unnest (%V::%S[])",
      effect->row_parts, effect->row_places, effect->relation->place_type);
  for (guint i = 0; i < effect->values->len; i++) {
    const Value *value = effect->values->pdata[i];

    if (value->kind != VALUE_CELLS)
      continue;
    hw_query_append (query, ", pg_catalog.unnest (%V::pg_catalog.text[])",
                     image_join_array (session, value->cells));
    hw_query_append (names, ", \"howdah %d\"", (int) value->column->number);
  }
  hw_query_append (query, ") WITH ORDINALITY AS \"howdah cells\" (%S, \"howdah row\")",
                   hw_query_get_sql (names));
}

static void
open_layer (const View *view)
{
  hw_query_append (view->query, "SELECT " PART ", " PLACE ", " IS_NEW ", " CARRIED);
}

static gboolean
has_kind (const Effect *effect, ValueKind kind)
{
  for (guint i = 0; i < effect->values->len; i++)
    if (((const Value *) effect->values->pdata[i])->kind == kind)
      return TRUE;
  return FALSE;
}

/* Opens a layer that passes its rows on, with the effect's computed columns worked out anew. A
 * formula is immutable, so rows that the effect does not touch keep their values. */
static void
open_computing (const View *view, const Effect *effect)
{
  open_layer (view);
  for (guint i = 0; i < view->relation->columns->len; i++) {
    const Column *column = view->relation->columns->pdata[i];
    const Value *value = effect_find_value (effect, column->name);

    if (value != NULL && value->kind == VALUE_COMPUTED && column->expression != NULL)
      hw_query_append (view->query, ", (%S)::%S AS %I", column->expression, column->type_sql,
                       column->name);
    else
      hw_query_append (view->query, ", %I", column->name);
  }
  hw_query_append (view->query, " FROM (");
}

static void
append_real_rows (const View *view)
{
  const Relation *relation = view->relation;

  hw_query_append (
      view->query, "SELECT %S AS " PART ", %S AS " PLACE ", false AS " IS_NEW ", %S AS " CARRIED,
      relation->part_sql, relation->place_sql, view->carried ?: "NULL::pg_catalog.text");
  for (guint i = 0; i < relation->columns->len; i++) {
    const Column *column = relation->columns->pdata[i];

    hw_query_append (view->query, ", ");
    if (column->readable) {
      hw_query_append (view->query, "%I", column->name);
      continue;
    }
    append_null (relation, column, view->query);
  }
  hw_query_append (view->query, " FROM %S%S", view->own ? "ONLY " : "", relation->sql);
}

static void
append_new_rows (const View *view, const Effect *effect)
{
  open_computing (view, effect);
  hw_query_append (view->query,
                   "SELECT \"howdah cell part\" AS " PART ", \"howdah cell place\" AS " PLACE
                   ", true AS " IS_NEW ", NULL::pg_catalog.text AS " CARRIED);
  for (guint i = 0; i < effect->values->len; i++) {
    const Value *value = effect->values->pdata[i];

    hw_query_append (view->query, ", ");
    overlay_append_value (effect, value, view->query);
    hw_query_append (view->query, " AS %I", value->column->name);
  }
  hw_query_append (view->query, " FROM ");
  overlay_append_cells (view->overlay->session, effect, view->query);
  hw_query_append (view->query, ") AS layer");
}

static void
append_updated_column (const View *view, const Effect *effect, const Column *column)
{
  const Value *value = effect_find_value (effect, column->name);
  HwQuery *query = view->query;

  if (value == NULL || value->kind == VALUE_COMPUTED) {
    hw_query_append (query, ", %I", column->name);
    return;
  }
  hw_query_append (query, ", CASE WHEN ");
  /* The focus may be a copy of the effect with only some of its rows. */
  if (view->focus != NULL && view->focus->values == effect->values)
    hw_query_append (query, "true");
  else if (has_kind (effect, VALUE_CELLS))
    hw_query_append (query, "\"howdah row\" IS NOT NULL");
  else
    effect_append_rows (effect, PART, PLACE, query);
  hw_query_append (query, " THEN ");
  overlay_append_value (effect, value, query);
  hw_query_append (query, " ELSE %I END AS %I", column->name, column->name);
}

static gboolean
shows (const View *view, const Effect *effect)
{
  if (!effect_reaches (effect, view->relation))
    return FALSE;
  if (effect->action != HW_WRITE_INSERT || !view->own)
    return TRUE;
  return effect->relation == view->relation;
}

/* Appends the rows after the first @depth effects, the deleted ones included. */
static void
append_layers (const View *view, guint depth)
{
  const Effect *effect = NULL;

  while (depth > 0 && effect == NULL) {
    effect = view->overlay->effects->pdata[--depth];
    if (effect->action == HW_WRITE_DELETE || !shows (view, effect))
      effect = NULL;
  }
  if (effect == NULL) {
    append_real_rows (view);
    return;
  }
  if (effect->action == HW_WRITE_INSERT) {
    /* A role that may only insert must not touch the table. */
    if (effect != view->focus) {
      append_layers (view, depth);
      hw_query_append (view->query, " UNION ALL ");
    }
    append_new_rows (view, effect);
    return;
  }
  open_computing (view, effect);
  open_layer (view);
  for (guint i = 0; i < view->relation->columns->len; i++)
    append_updated_column (view, effect, view->relation->columns->pdata[i]);
  hw_query_append (view->query, " FROM (");
  append_layers (view, depth);
  hw_query_append (view->query, ") AS layer");
  if (has_kind (effect, VALUE_CELLS)) {
    hw_query_append (view->query, " LEFT JOIN ");
    overlay_append_cells (view->overlay->session, effect, view->query);
    hw_query_append (view->query,
                     " ON " PART " = \"howdah cell part\" AND " PLACE " = \"howdah cell place\"");
  }
  hw_query_append (view->query, ") AS layer");
}

static void
append_view (const View *view, guint depth)
{
  hw_query_append (view->query, "(SELECT * FROM (");
  append_layers (view, depth);
  hw_query_append (view->query, ") AS layer WHERE ");
  if (view->focus != NULL)
    effect_append_rows (view->focus, PART, PLACE, view->query);
  else
    hw_query_append (view->query, "true");
  for (guint i = 0; i < depth; i++) {
    const Effect *effect = view->overlay->effects->pdata[i];

    if (effect->action != HW_WRITE_DELETE || !shows (view, effect))
      continue;
    /* PostgreSQL 14 would turn NOT into `<> ALL`, for which it makes no hash table. */
    hw_query_append (view->query, " AND ");
    effect_append_rows (effect, PART, PLACE, view->query);
    hw_query_append (view->query, " IS NOT TRUE");
  }
  hw_query_append (view->query, ")");
}

void
overlay_append_table (const Overlay *overlay, const Relation *relation, gboolean own,
                      HwQuery *query)
{
  View view = { overlay, relation, .own = own && relation_is_inherited (relation), .query = query };

  append_view (&view, overlay->effects->len);
}

void
overlay_append_rows (const Overlay *overlay, const Effect *effect, guint depth, const char *carried,
                     HwQuery *query)
{
  View view = { overlay, effect->relation, effect, .carried = carried, .query = query };

  append_view (&view, depth);
}
