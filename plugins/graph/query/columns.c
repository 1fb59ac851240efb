/* Which columns are a row's properties. The configuration and the caller's rights set the bounds,
 * and the call's `columns` chooses within them. */
#include "query.h"

/* Returns what follows @name and a dot at the beginning of @text, or NULL. */
static const char *
skip_qualifier (const char *text, const char *name)
{
  if (text == NULL || !g_str_has_prefix (text, name))
    return NULL;
  return text[strlen (name)] == '.' ? text + strlen (name) + 1 : NULL;
}

/* @choice is `column`, `table.column` or `schema.table.column`. Any of these may have dots of its
 * own, so it is compared with each form and never split. */
static gboolean
names_column (const char *choice, const Space *space, const char *column)
{
  const char *after_schema = skip_qualifier (choice, space->schema);

  return strcmp (choice, column) == 0
         || g_strcmp0 (skip_qualifier (choice, space->table), column) == 0
         || g_strcmp0 (skip_qualifier (after_schema, space->table), column) == 0;
}

static gboolean
is_registered (const Space *space, const char *column)
{
  const HwJson *names = hw_json_get (space->registration, "columns");

  return hw_json_length (names) == 0 || hw_json_contains (names, column);
}

gboolean
columns_include (const View *view, guint space, const HwColumn *column)
{
  const Space *table = &view->layout->spaces[space];
  const HwJson *choices = hw_call_get (view->call, "columns");
  const char *name = hw_column_get_name (column);

  if (!hw_column_is (column, HW_COLUMN_READABLE) || !view_shows_column (view, space, name))
    return FALSE;
  if (!is_registered (table, name))
    return FALSE;
  for (guint i = 0; i < hw_json_length (choices); i++)
    if (names_column (hw_json_string_at (choices, i), table, name))
      return TRUE;
  if (hw_json_length (choices) > 0)
    return FALSE;
  /* A vector is long, so somebody has to name it. */
  return !hw_column_is (column, HW_COLUMN_VECTOR)
         || hw_json_length (hw_json_get (table->registration, "columns")) > 0;
}

/* How far one of the call's columns is from being shown, in the table where it is nearest. */
typedef enum {
  STANDING_UNKNOWN,
  STANDING_NEEDS_SCOPE,
  STANDING_SHOWN,
} Standing;

typedef struct {
  const View *view;
  const HwJson *choices;
  Standing *standings;
  guint n_shown;
  guint space;
} Check;

static void
check_column (Check *check, const char *name)
{
  const Space *space = &check->view->layout->spaces[check->space];

  for (guint i = 0; i < hw_json_length (check->choices); i++) {
    if (check->standings[i] == STANDING_SHOWN
        || !names_column (hw_json_string_at (check->choices, i), space, name))
      continue;
    check->standings[i] =
        view_shows_column (check->view, check->space, name) ? STANDING_SHOWN : STANDING_NEEDS_SCOPE;
    check->n_shown += check->standings[i] == STANDING_SHOWN;
  }
}

static gboolean
check_table (G_GNUC_UNUSED HwConnection *connection, const HwTable *table, gpointer data,
             G_GNUC_UNUSED GError **error)
{
  Check *check = data;
  const Space *space = &check->view->layout->spaces[check->space];

  for (guint i = 0; i < hw_table_count_columns (table); i++) {
    const HwColumn *column = hw_table_get_column (table, i);

    if (hw_column_is (column, HW_COLUMN_READABLE)
        && is_registered (space, hw_column_get_name (column)))
      check_column (check, hw_column_get_name (column));
  }
  return TRUE;
}

/* Describing a table costs a statement, which its list of columns can often spare. */
static gboolean
may_have_choice (const Check *check)
{
  const Space *space = &check->view->layout->spaces[check->space];
  const HwJson *names = hw_json_get (space->registration, "columns");

  for (guint i = 0; i < hw_json_length (check->choices); i++)
    for (guint j = 0; check->standings[i] != STANDING_SHOWN && j < hw_json_length (names); j++)
      if (names_column (hw_json_string_at (check->choices, i), space, hw_json_string_at (names, j)))
        return TRUE;
  return hw_json_length (names) == 0;
}

static gboolean
refuse_choice (const Check *check, guint index, GError **error)
{
  const char *choice = hw_json_string_at (check->choices, index);

  if (check->standings[index] == STANDING_UNKNOWN)
    return hw_fail_field (error, CODE_COLUMN_NOT_FOUND, "columns",
                          "Name a column, or table.column; get_graph_configuration shows them.",
                          "no table of the graph shows a column \"%s\"", choice);
  hw_call_require_scope (check->view->call, SCOPE_ROWS, error);
  g_prefix_error (error, "column \"%s\" was not chosen for the graph by the operator: ", choice);
  return FALSE;
}

gboolean
columns_check (const View *view, GError **error)
{
  const HwJson *choices = hw_call_get (view->call, "columns");
  guint count = hw_json_length (choices);
  g_autofree Standing *standings = g_new0 (Standing, count);
  Check check = { .view = view, .choices = choices, .standings = standings };

  for (; check.n_shown < count && check.space < view->layout->n_tables; check.space++) {
    const Space *space = &view->layout->spaces[check.space];

    if (may_have_choice (&check)
        && !hw_table_use (view->connection, space->schema, space->table, check_table, &check,
                          error))
      return FALSE;
  }
  for (guint i = 0; i < count; i++)
    if (standings[i] != STANDING_SHOWN)
      return refuse_choice (&check, i, error);
  return TRUE;
}
