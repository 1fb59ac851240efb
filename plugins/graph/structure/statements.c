/* The SQL that turns rows into ids, and ids into rows. */
#include "layout.h"

static const char *
get_type (const Space *space, const char *column, const char *member)
{
  return hw_json_get_string (hw_json_get (space->types, column), member);
}

/* The text is the same in every session, and reads back as the value. */
static void
append_text (const char *type, const char *operand, HwQuery *query)
{
  if (strcmp (type, "numeric") == 0)
    hw_query_append (query, "pg_catalog.trim_scale (%S)::text", operand);
  else if (g_str_has_suffix (type, "citext"))
    hw_query_append (query, "pg_catalog.lower (%S::text)", operand);
  else if (strcmp (type, "timestamp with time zone") == 0)
    hw_query_append (query,
                     "pg_catalog.regexp_replace ((%S AT TIME ZONE 'UTC')::text, ' ([^ ]+)', %L)",
                     operand, "T\\1+00:00");
  else
    hw_query_append (query, "%S::text", operand);
}

/* With @wanted, of `w` and not of the table. */
static void
append_key (const Space *space, const HwJson *columns, gboolean wanted, HwQuery *query)
{
  guint count = hw_json_length (columns);
  g_autoptr (HwQuery) operands = hw_query_new (""), texts = hw_query_new ("");

  for (guint i = 0; i < count; i++) {
    const char *name = hw_json_string_at (columns, i), *type = get_type (space, name, "sql");
    g_autoptr (HwQuery) operand =
        wanted ? hw_query_new ("w.key_%d", i) : hw_query_new ("t.%I", name);

    hw_query_append (operands, i > 0 ? ", %S" : "%S", hw_query_get_sql (operand));
    hw_query_append (texts, i > 0 ? ", " : "");
    /* These are sent as that very text, and a cast would only slow a build. */
    if (count == 1
        && (strcmp (type, "integer") == 0 || strcmp (type, "bigint") == 0
            || strcmp (type, "uuid") == 0))
      hw_query_append (texts, "%S", hw_query_get_sql (operand));
    else
      append_text (type, hw_query_get_sql (operand), texts);
  }
  if (count == 1)
    hw_query_append (query, "%S", hw_query_get_sql (texts));
  else
    hw_query_append (
        query,
        "CASE WHEN pg_catalog.num_nulls (%S) = 0 THEN pg_catalog.array_to_json (ARRAY[%S]) END",
        hw_query_get_sql (operands), hw_query_get_sql (texts));
}

void
append_id (const Space *space, HwQuery *query)
{
  append_key (space, space->id_columns, FALSE, query);
}

void
append_wanted_id (const Space *space, HwQuery *query)
{
  append_key (space, space->id_columns, TRUE, query);
}

void
append_targets (const Space *space, HwQuery *query)
{
  for (guint i = 0; i < space->links->len; i++) {
    hw_query_append (query, ", ");
    append_key (space, ((Link *) space->links->pdata[i])->columns, FALSE, query);
  }
}

void
append_wanted (const Space *space, HwQuery *query, const HwJson *keys)
{
  g_autofree char *text = hw_json_to_string (keys, HW_JSON_COMPACT);

  hw_query_append (query, " FROM (SELECT ordinality - 1 AS place");
  for (guint i = 0; i < hw_json_length (space->id_columns); i++)
    hw_query_append (query, ", (value ->> %d)::%S AS key_%d", i,
                     get_type (space, hw_json_string_at (space->id_columns, i), "sql"), i);
  hw_query_append (query, " FROM pg_catalog.jsonb_array_elements (%V) WITH ORDINALITY) AS w", text);
}

void
append_lookup (const Space *space, HwQuery *query)
{
  hw_query_append (query, " FROM %S AS t", space->sql);
  for (guint i = 0; i < hw_json_length (space->id_columns); i++) {
    const char *name = hw_json_string_at (space->id_columns, i);

    hw_query_append (query, " %S t.%I::%S OPERATOR (%I.=) w.key_%d", i > 0 ? "AND" : "WHERE", name,
                     get_type (space, name, "sql"), get_type (space, name, "operators"), i);
  }
}

HwJson *
split_id (const Space *space, const char *id)
{
  guint count = hw_json_length (space->id_columns);
  g_autoptr (HwJson) given = count > 1 ? hw_json_parse (id, -1, NULL) : NULL;
  g_autoptr (HwJson) parts = hw_json_new_array ();

  if (count == 1)
    hw_json_append_string (parts, id);
  for (guint i = 0; hw_json_kind (given) == HW_JSON_ARRAY && i < hw_json_length (given); i++) {
    const char *text = hw_json_string_at (given, i) ?: hw_json_as_digits (hw_json_at (given, i));

    if (text == NULL)
      return NULL;
    hw_json_append_string (parts, text);
  }
  return hw_json_length (parts) == count ? g_steal_pointer (&parts) : NULL;
}
