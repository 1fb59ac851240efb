/* Keyset paging.
 *
 * A position is the sort values of a row, and a count of rows to skip after it. The count is
 * normally 0. It takes over where values cannot: when they are too long for a cursor, and in a
 * view, where nothing tells one row from its twin. A view whose order cannot be named has no keys
 * at all, and is only counted through. */
#include "keyset.h"

/* As base64, this stays within the 2 KiB that a page keeps for its cursor. */
#define MAX_POSITION_BYTES 1400

typedef struct {
  const HwColumn *column; /* NULL for a system column */
  const char *sql;
  const char *operator_schema;
  gboolean descending;
  gboolean nulls_first;
  gboolean nullable;
  guint cell;
} Key;

struct Keyset {
  const HwTable *table;
  GArray *keys;
  gboolean unique;
  gboolean own_order; /* of the view, rather than the caller's */
  gboolean unsorted;

  HwJson *after; /* NULL from the start */
  gint64 skip;

  guint passed;
  GString *last; /* for each key, 'n' for NULL or 'v' and the text, then NUL */
};

#define KEY(keyset, index) (&g_array_index ((keyset)->keys, Key, index))

Keyset *
keyset_new (const HwTable *table)
{
  Keyset *keyset = g_new0 (Keyset, 1);

  keyset->table = table;
  keyset->keys = g_array_new (FALSE, FALSE, sizeof (Key));
  keyset->last = g_string_new (NULL);
  return keyset;
}

void
keyset_free (Keyset *keyset)
{
  g_array_unref (keyset->keys);
  hw_json_free (keyset->after);
  g_string_free (keyset->last, TRUE);
  g_free (keyset);
}

static void
add_key (Keyset *keyset, const HwSortKey *term)
{
  /* A child need not have its parent's NOT NULL, and a foreign partition need not obey it. */
  gboolean unchecked = hw_table_is (keyset->table, HW_TABLE_INHERITED)
                       || (hw_table_get_kind (keyset->table) == HW_TABLE_PARTITIONED
                           && hw_json_length (hw_table_get_keys (keyset->table)) == 0);
  Key key = { .column = term->column,
              .sql = hw_column_get_sql (term->column),
              .operator_schema = hw_column_get_operator_schema (term->column),
              .descending = term->descending,
              .nulls_first = term->nulls_first,
              .nullable = unchecked || hw_column_is (term->column, HW_COLUMN_NULLABLE) };

  for (guint i = 0; i < keyset->keys->len; i++)
    if (KEY (keyset, i)->column == term->column)
      return;
  g_array_append_val (keyset->keys, key);
}

void
keyset_add (Keyset *keyset, const HwColumn *column, gboolean descending)
{
  add_key (keyset, &(HwSortKey){ column, descending, .nulls_first = descending });
}

static gboolean
has_masked_column (const HwTable *table)
{
  for (guint i = 0; i < hw_table_count_columns (table); i++)
    if (hw_column_is (hw_table_get_column (table, i), HW_COLUMN_MASKED))
      return TRUE;
  return FALSE;
}

gboolean
keyset_add_own_order (Keyset *keyset, HwConnection *connection, GError **error)
{
  HwTableKind kind = hw_table_get_kind (keyset->table);
  g_autoptr (GArray) terms = NULL;
  gboolean hidden;

  if (kind != HW_TABLE_VIEW && kind != HW_TABLE_MATERIALIZED_VIEW)
    return TRUE;
  terms = hw_table_find_order (keyset->table, connection, &hidden, error);
  if (terms == NULL)
    return FALSE;
  for (guint i = 0; i < terms->len; i++)
    add_key (keyset, &g_array_index (terms, HwSortKey, i));
  keyset->own_order = TRUE;
  /* A materialized view's positions have its order. A hidden order may be a masked column's. */
  keyset->unsorted = hidden && kind == HW_TABLE_VIEW && !has_masked_column (keyset->table);
  return TRUE;
}

gboolean
keyset_is_unsorted (const Keyset *keyset)
{
  return keyset->unsorted;
}

void
keyset_declare_unique (Keyset *keyset)
{
  keyset->unique = TRUE;
}

static void
add_system_column (Keyset *keyset, const char *name, gboolean descending)
{
  Key key = { .sql = name,
              .operator_schema = "pg_catalog",
              .descending = descending,
              .nulls_first = descending };

  g_array_append_val (keyset->keys, key);
}

static const HwColumn *
get_key_column (const HwTable *table, const HwJson *names, guint index)
{
  return hw_table_find_column (table, hw_json_string_at (names, index));
}

/* The columns of the first key that tells all rows apart and that the role can read. */
static const HwJson *
find_row_key (const HwTable *table)
{
  const HwJson *keys = hw_table_get_keys (table);

  for (guint i = 0; i < hw_json_length (keys); i++) {
    const HwJson *names = hw_json_get (hw_json_at (keys, i), "columns");
    gboolean usable = TRUE;

    for (guint j = 0; usable && j < hw_json_length (names); j++)
      usable = hw_column_is (get_key_column (table, names, j), HW_COLUMN_READABLE)
               && !hw_column_is (get_key_column (table, names, j), HW_COLUMN_NULLABLE);
    if (usable)
      return names;
  }
  return NULL;
}

/* A materialized view lies as its query left it, which DISTINCT may have sorted by any column. */
static gboolean
may_reveal_positions (const HwTable *table)
{
  HwTableKind kind = hw_table_get_kind (table);

  if (kind == HW_TABLE_MATERIALIZED_VIEW)
    return !has_masked_column (table);
  return kind != HW_TABLE_VIEW && kind != HW_TABLE_FOREIGN;
}

/* Ties go the way of the last sort column, so that one index can serve the whole order. */
static void
break_ties (Keyset *keyset)
{
  const HwTable *table = keyset->table;
  HwTableKind kind = hw_table_get_kind (table);
  const HwJson *names = find_row_key (table);
  gboolean descending = !keyset->own_order && keyset->keys->len > 0
                        && KEY (keyset, keyset->keys->len - 1)->descending;

  if (keyset->unsorted || keyset->unique)
    return;
  for (guint i = 0; i < hw_json_length (names); i++)
    keyset_add (keyset, get_key_column (table, names, i), descending);
  keyset->unique = names != NULL && !hw_table_is (table, HW_TABLE_INHERITED);
  if (keyset->unique)
    return;

  keyset->unique = may_reveal_positions (table) && hw_table_is (table, HW_TABLE_READABLE);
  if (keyset->unique && (kind == HW_TABLE_PARTITIONED || hw_table_is (table, HW_TABLE_INHERITED)))
    add_system_column (keyset, "tableoid", descending);
  if (keyset->unique)
    add_system_column (keyset, "ctid", descending);
  for (guint i = 0; !keyset->unique && i < hw_table_count_columns (table); i++)
    if (hw_column_is (hw_table_get_column (table, i), HW_COLUMN_READABLE)
        && !hw_column_is (hw_table_get_column (table, i), HW_COLUMN_MASKED))
      keyset_add (keyset, hw_table_get_column (table, i), descending);
}

/* The keys are part of it, so that a cursor dies with the primary key that it was made for. */
static char *
dup_full_scope (const Keyset *keyset, const char *scope)
{
  GString *full = g_string_new (scope);

  for (guint i = 0; i < keyset->keys->len; i++)
    g_string_append (g_string_append_c (full, KEY (keyset, i)->descending ? '-' : '+'),
                     KEY (keyset, i)->sql);
  return g_string_free (full, FALSE);
}

gboolean
keyset_resume (Keyset *keyset, const char *scope, const char *cursor, GError **error)
{
  g_autofree char *full_scope = NULL;
  g_autoptr (HwJson) position = NULL;

  break_ties (keyset);
  if (cursor == NULL)
    return TRUE;
  full_scope = dup_full_scope (keyset, scope);
  position = hw_cursor_decode (full_scope, cursor, error);
  if (position == NULL)
    return FALSE;
  keyset->after = hw_json_steal (position, "after");
  keyset->skip = hw_json_get_integer (position, "skip");
  if (keyset->skip < 0 || keyset->skip > G_MAXINT
      || (keyset->after != NULL && hw_json_length (keyset->after) != keyset->keys->len))
    return hw_cursor_refuse (error);
  return TRUE;
}

void
keyset_append_select (Keyset *keyset, const GPtrArray *selected, HwQuery *query)
{
  guint next_cell = selected->len;

  for (guint i = 0; keyset->unique && i < keyset->keys->len; i++) {
    Key *key = KEY (keyset, i);

    if (key->column != NULL && g_ptr_array_find ((GPtrArray *) selected, key->column, &key->cell))
      continue;
    key->cell = next_cell++;
    hw_query_append (query, "%Spg_catalog.substr(t.%S::text, 1, %d)", key->cell > 0 ? ", " : "",
                     key->sql, MAX_POSITION_BYTES + 1);
  }
}

static const char *
get_value (const Keyset *keyset, guint index)
{
  return hw_json_string_at (keyset->after, index);
}

static void
append_comparison (const Key *key, const char *operator, const char * value, HwQuery *query)
{
  hw_query_append (query, "t.%S OPERATOR(%I.%S) %V", key->sql, key->operator_schema, operator,
                   value);
}

static gboolean
is_uniform (const Keyset *keyset)
{
  for (guint i = 0; i < keyset->keys->len; i++)
    if (KEY (keyset, i)->nullable || KEY (keyset, i)->descending != KEY (keyset, 0)->descending
        || strcmp (KEY (keyset, i)->operator_schema, KEY (keyset, 0)->operator_schema) != 0)
      return FALSE;
  return TRUE;
}

static void
append_row_comparison (const Keyset *keyset, HwQuery *query)
{
  for (guint i = 0; i < keyset->keys->len; i++)
    hw_query_append (query, "%St.%S", i == 0 ? "(" : ", ", KEY (keyset, i)->sql);
  hw_query_append (query, ") OPERATOR(%I.%S) ", KEY (keyset, 0)->operator_schema,
                   KEY (keyset, 0)->descending ? "<" : ">");
  for (guint i = 0; i < keyset->keys->len; i++)
    hw_query_append (query, "%S%V", i == 0 ? "(" : ", ", get_value (keyset, i));
  hw_query_append (query, ")");
}

/* Past the position in this key, or level with it and past it in the rest. */
static void
append_key_by_key (const Keyset *keyset, guint index, HwQuery *query)
{
  const Key *key = KEY (keyset, index);
  const char *value = get_value (keyset, index);

  hw_query_append (query, "(");
  if (value != NULL)
    append_comparison (key, key->descending ? "<" : ">", value, query);
  else
    hw_query_append (query, key->nulls_first ? "t.%S IS NOT NULL" : "false", key->sql);
  if (value != NULL && key->nullable && !key->nulls_first)
    hw_query_append (query, " OR t.%S IS NULL", key->sql);

  if (index + 1 < keyset->keys->len) {
    hw_query_append (query, " OR ");
    if (value != NULL)
      append_comparison (key, "=", value, query);
    else
      hw_query_append (query, "t.%S IS NULL", key->sql);
    hw_query_append (query, " AND ");
    append_key_by_key (keyset, index + 1, query);
  }
  hw_query_append (query, ")");
}

void
keyset_append_condition (const Keyset *keyset, HwQuery *query)
{
  const Key *first = KEY (keyset, 0);

  if (keyset->after == NULL || keyset->keys->len == 0)
    return;
  hw_query_append (query, " AND ");
  if (is_uniform (keyset)) {
    append_row_comparison (keyset, query);
    return;
  }
  /* Implied by what follows, but in a form that an index can start from. */
  if (get_value (keyset, 0) != NULL && (first->nulls_first || !first->nullable)) {
    append_comparison (first, first->descending ? "<=" : ">=", get_value (keyset, 0), query);
    hw_query_append (query, " AND ");
  }
  append_key_by_key (keyset, 0, query);
}

/* Rows that are counted through must come in the same order each time, and 1.0 ties with 1.00. */
static void
append_spellings (const Keyset *keyset, HwQuery *query)
{
  for (guint i = 0; i < keyset->keys->len; i++)
    if (!hw_column_is (KEY (keyset, i)->column, HW_COLUMN_CANONICAL))
      hw_query_append (query, ", t.%I::text COLLATE \"C\"",
                       hw_column_get_name (KEY (keyset, i)->column));
}

void
keyset_append_order (const Keyset *keyset, guint limit, HwQuery *query)
{
  g_autofree char *skip =
      keyset->skip > 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, keyset->skip) : NULL;

  for (guint i = 0; i < keyset->keys->len; i++) {
    const Key *key = KEY (keyset, i);

    hw_query_append (query, "%St.%S%S", i == 0 ? " ORDER BY " : ", ", key->sql,
                     key->descending ? " DESC" : "");
    if (key->nulls_first != key->descending)
      hw_query_append (query, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
  }
  if (!keyset->unique)
    append_spellings (keyset, query);
  /* A literal, since with a parameter PostgreSQL would plan the statement anew every time. */
  hw_query_append (query, " LIMIT %d", (int) limit);
  if (skip != NULL)
    hw_query_append (query, " OFFSET %V", skip);
}

void
keyset_pass (Keyset *keyset, const HwResult *result, guint row)
{
  keyset->passed++;
  g_string_truncate (keyset->last, 0);
  for (guint i = 0; keyset->unique && i < keyset->keys->len; i++) {
    const char *text = hw_result_get_text_at (result, row, KEY (keyset, i)->cell);

    g_string_append_c (keyset->last, text != NULL ? 'v' : 'n');
    g_string_append_len (keyset->last, text ?: "", (gssize) strlen (text ?: "") + 1);
  }
}

/* NULL if the last row's values cannot serve. */
static HwJson *
dup_last_values (const Keyset *keyset)
{
  g_autoptr (HwJson) values = hw_json_new_array ();
  g_autofree char *text = NULL;

  if (!keyset->unique)
    return NULL;
  for (const char *next = keyset->last->str; *next != '\0'; next += strlen (next) + 1)
    hw_json_append_string (values, *next == 'v' ? next + 1 : NULL);
  text = hw_json_to_string (values, HW_JSON_COMPACT);
  return strlen (text) <= MAX_POSITION_BYTES ? g_steal_pointer (&values) : NULL;
}

char *
keyset_dup_cursor (const Keyset *keyset, const char *scope)
{
  g_autofree char *full_scope = dup_full_scope (keyset, scope);
  g_autoptr (HwJson) position = hw_json_new_object ();
  HwJson *values = dup_last_values (keyset);

  if (values != NULL || keyset->after != NULL)
    hw_json_set (position, "after", values ?: hw_json_copy (keyset->after));
  if (values == NULL)
    hw_json_set_integer (position, "skip", keyset->skip + keyset->passed);
  return hw_cursor_encode (full_scope, position);
}
