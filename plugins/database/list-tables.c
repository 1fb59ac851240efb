/* list_tables, and the same descriptions as resources. */
#include "database.h"

#define MAX_CHOICES 1000

typedef struct {
  const char *search, *schema, *table;
  gboolean partitions, only_names;
  const HwJson *after;
  guint limit;
} Selection;

static HwResult *
select_tables (HwCall *call, const Selection *selection, GError **error)
{
  g_autofree char *limit = g_strdup_printf ("%u", selection->limit);
  HwConnection *connection = hw_call_get_connection (call, error);

  if (connection == NULL)
    return NULL;
  if (!hw_connection_begin (connection, HW_ACCESS_READ, error))
    return NULL;
  /* The planner overrates this statement, and would spend seconds compiling it. */
  if (!hw_connection_execute (connection, error, "SET LOCAL jit = off"))
    return NULL;
  return hw_connection_query (
      connection, hw_plugin_get_sql (hw_call_get_plugin (call), "list-tables.sql"),
      HW_PARAMETERS (selection->search, selection->schema, selection->partitions ? "true" : "false",
                     hw_json_string_at (selection->after, 0),
                     hw_json_string_at (selection->after, 1), limit, selection->table,
                     selection->only_names ? "true" : "false"),
      error);
}

static char *
dup_scope (HwCall *call)
{
  return g_strdup_printf ("tables\n%s\n%d\n%s\n%s", hw_project_get_id (hw_call_get_project (call)),
                          hw_call_get_boolean (call, "include_partitions"),
                          hw_call_get_string (call, "schema_name") ?: "",
                          hw_call_get_string (call, "search") ?: "");
}

static char *
dup_next_cursor (const HwPage *page, const char *scope)
{
  const HwJson *last = hw_json_at (hw_page_get_items (page), hw_page_count (page) - 1);
  g_autoptr (HwJson) position = hw_json_new_array ();

  hw_json_append (position, hw_json_copy (hw_json_get (last, "schema_name")));
  hw_json_append (position, hw_json_copy (hw_json_get (last, "table_name")));
  return hw_cursor_encode (scope, position);
}

/* @masks is this table's entry of hw_masks_list(). */
static void
mark_masks (HwJson *table, const HwJson *masks)
{
  g_autoptr (HwJson) columns = hw_json_steal (table, "columns");
  HwJson *marked = hw_json_set_array (table, "columns");

  for (guint i = 0; i < hw_json_length (columns); i++) {
    HwJson *column = hw_json_append (marked, hw_json_copy (hw_json_at (columns, i)));

    if (!hw_json_contains (hw_json_get (masks, "columns"), hw_json_get_string (column, "name")))
      continue;
    hw_json_set_boolean (column, "masked", TRUE);
    /* It is the value of every row that was given none. */
    hw_json_free (hw_json_steal (column, "default"));
  }
  hw_json_set_string (table, "blocked", hw_json_get_string (masks, "blocked"));
  if (hw_json_get (masks, "blocked") != NULL)
    hw_json_set_integer (table, "estimated_rows", 0);
}

static gboolean
is_same_table (const HwJson *first, const HwJson *second)
{
  return hw_json_equal (hw_json_get (first, "table_name"), hw_json_get (second, "table_name"))
         && hw_json_equal (hw_json_get (first, "schema_name"), hw_json_get (second, "schema_name"));
}

static HwJson *
list_masks (HwConnection *connection, const HwResult *tables, GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint row = 0; row < hw_result_count_rows (tables); row++) {
    HwJson *name = hw_json_append (names, hw_json_new_object ());

    hw_json_set_string (name, "schema_name", hw_result_get_text (tables, row, "schema_name"));
    hw_json_set_string (name, "table_name", hw_result_get_text (tables, row, "table_name"));
  }
  return hw_masks_list (connection, names, error);
}

static gboolean
fill_page (HwCall *call, const Selection *selection, HwPage *page, GError **error)
{
  g_autoptr (HwResult) tables = select_tables (call, selection, error);
  g_autoptr (HwJson) masks = NULL;

  if (tables == NULL)
    return FALSE;
  if (hw_project_has_masks (hw_call_get_project (call))) {
    masks = list_masks (hw_call_get_connection (call, NULL), tables, error);
    if (masks == NULL)
      return FALSE;
  }
  for (guint row = 0; row < hw_result_count_rows (tables) && !hw_page_has_more (page); row++) {
    HwJson *table = hw_json_parse (hw_result_get_text_at (tables, row, 0), -1, error);

    if (table == NULL)
      return FALSE;
    for (guint i = 0; i < hw_json_length (masks); i++)
      if (is_same_table (table, hw_json_at (masks, i)))
        mark_masks (table, hw_json_at (masks, i));
    hw_page_add (page, table);
  }
  return TRUE;
}

gboolean
database_list_tables (HwCall *call, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");
  guint limit = (guint) hw_call_get_integer (call, "limit");
  g_autofree char *scope = dup_scope (call), *next = NULL;
  g_autoptr (HwPage) page = hw_page_new (limit, hw_call_get_page_bytes (call));
  g_autoptr (HwJson) after = NULL;
  Selection selection = { hw_call_get_string (call, "search"),
                          hw_call_get_string (call, "schema_name"),
                          .partitions = hw_call_get_boolean (call, "include_partitions"),
                          .limit = limit + 1 };

  if (cursor != NULL) {
    after = hw_cursor_decode (scope, cursor, error);
    if (after == NULL)
      return FALSE;
    selection.after = after;
  }
  if (!fill_page (call, &selection, page, error))
    return FALSE;
  next = dup_next_cursor (page, scope);
  hw_page_finish (page, hw_call_get_result (call), "tables", next);
  return TRUE;
}

gboolean
database_read_schema (HwCall *call, GError **error)
{
  Selection selection = { .schema = hw_call_get_string (call, "schema"),
                          .table = hw_call_get_string (call, "table"),
                          .partitions = TRUE,
                          .limit = 1 };
  g_autoptr (HwPage) page = hw_page_new (1, hw_call_get_page_bytes (call));
  g_autoptr (HwJson) table = NULL;
  g_autofree char *text = NULL;

  if (!fill_page (call, &selection, page, error))
    return FALSE;
  if (hw_page_count (page) == 0)
    return hw_fail (error, HW_CODE_RESOURCE_NOT_FOUND, "list_tables shows those that there are.",
                    "the project has no such table");
  table = hw_json_copy (hw_json_at (hw_page_get_items (page), 0));
  /* Subscribers would hear of every insert. */
  hw_json_free (hw_json_steal (table, "estimated_rows"));
  text = hw_json_to_string (table, HW_JSON_COMPACT);
  hw_call_add_text (call, text);
  return TRUE;
}

gboolean
database_choose_table (HwCall *call, GError **error)
{
  Selection selection = { hw_call_get_string (call, "table") ?: hw_call_get_string (call, "schema"),
                          .only_names = TRUE, .limit = MAX_CHOICES };
  g_autoptr (HwResult) tables = select_tables (call, &selection, error);

  for (guint row = 0; tables != NULL && row < hw_result_count_rows (tables); row++) {
    const char *schema = hw_result_get_text (tables, row, "schema_name");
    const char *table = hw_result_get_text (tables, row, "table_name");
    g_autofree char *title = g_strconcat (schema, ".", table, NULL);

    hw_call_add_choice (call, title, "schema", schema, "table", table, NULL);
  }
  return tables != NULL;
}
