#include "relation.h"
#include "image.h"

#define REGCLASS_TYPE 2205

const Column *
relation_find_column (const Relation *relation, const char *name)
{
  for (guint i = 0; i < relation->columns->len; i++) {
    const Column *column = relation->columns->pdata[i];

    if (strcmp (column->name, name) == 0)
      return column;
  }
  return NULL;
}

const Column *
relation_find_number (const Relation *relation, gint64 number)
{
  for (guint i = 0; i < relation->columns->len; i++) {
    const Column *column = relation->columns->pdata[i];

    if (column->number == number)
      return column;
  }
  return NULL;
}

gboolean
relation_covers (const Relation *relation, gint64 oid)
{
  return hw_json_contains (relation->members, HW_DIGITS (oid));
}

gboolean
relation_overlaps (const Relation *relation, const Relation *other)
{
  return relation_covers (relation, other->oid) || relation_covers (other, relation->oid);
}

gboolean
relation_is_inherited (const Relation *relation)
{
  return hw_table_is (relation->table, HW_TABLE_INHERITED);
}

void
relation_describe (const Relation *relation, HwJson *object)
{
  hw_json_set_string (object, "schema", hw_table_get_schema (relation->table));
  hw_json_set_string (object, "table", hw_table_get_name (relation->table));
}

/* The cast from text to regclass takes only the name of a table that exists. */
static const char *
format_from_text (Session *session, const HwColumn *column)
{
  if (hw_column_get_base_type (column) != REGCLASS_TYPE)
    return hw_column_get_type_sql (column);
  return session_format (session, "pg_catalog.bpchar::%s", hw_column_get_type_sql (column));
}

static void
read_columns (Session *session, Relation *relation, const HwJson *facts)
{
  relation->columns = session_new_list (session);
  relation->stored = session_new_list (session);
  for (guint i = 0; i < hw_table_count_columns (relation->table); i++) {
    const HwColumn *described = hw_table_get_column (relation->table, i);
    const HwJson *fact = hw_json_at (facts, i);
    Column *column = session_new (session, Column, 1);

    *column = (Column){
      .described = described,
      .name = hw_column_get_name (described),
      .type_sql = hw_column_get_type_sql (described),
      .from_text_sql = format_from_text (session, described),
      .type = hw_json_get_string (fact, "type"),
      .number = hw_json_get_integer (fact, "number"),
      .readable = hw_column_is (described, HW_COLUMN_READABLE),
      .nameable = hw_json_get_boolean (fact, "nameable"),
      .computed = hw_json_get_boolean (fact, "computed"),
      .partitions = hw_json_get_boolean (fact, "partitions"),
      .expression = hw_json_get_string (fact, "expression"),
      .initial = hw_json_get_string (fact, "initial"),
      .inputs = hw_json_get (fact, "inputs"),
    };
    g_ptr_array_add (relation->columns, column);
    if (column->readable && !column->computed)
      g_ptr_array_add (relation->stored, column);
  }
}

static void
choose_key (Session *session, Relation *relation)
{
  g_autoptr (HwJson) keys = hw_table_list_row_keys (relation->table);

  relation->key = session_new_list (session);
  for (guint i = 0; i < hw_json_length (keys); i++) {
    const HwJson *names = hw_json_at (keys, i);

    for (guint j = 0; j < hw_json_length (names); j++) {
      const Column *column = relation_find_column (relation, hw_json_string_at (names, j));

      if (column->readable && column->nameable)
        g_ptr_array_add (relation->key, (gpointer) column);
    }
    if (relation->key->len == hw_json_length (names))
      return;
    g_ptr_array_set_size (relation->key, 0);
  }
}

static void
choose_place (Session *session, Relation *relation)
{
  gboolean has_unique_key = relation->key->len > 0 && !relation_is_inherited (relation);

  relation->addressable = hw_table_is (relation->table, HW_TABLE_READABLE);
  if (relation->addressable) {
    relation->part_sql = "tableoid";
    relation->place_sql = "ctid";
    relation->place_type = "pg_catalog.tid";
    return;
  }
  relation->part_sql = session_format (session, "'%s'::pg_catalog.oid", HW_DIGITS (relation->oid));
  relation->place_sql = image_sql (session, has_unique_key ? relation->key : relation->stored);
  relation->place_type = "pg_catalog.text";
}

static gboolean
read_facts (Session *session, Relation *relation, GError **error)
{
  const HwResult *facts =
      session_ask (session, "describe-relation.sql", HW_PARAMETERS (relation->sql), error);
  const HwJson *columns;

  if (facts == NULL)
    return FALSE;
  columns = session_own_json (
      session, hw_json_parse (hw_result_get_text (facts, 0, "columns") ?: "[]", -1, error));
  if (columns == NULL)
    return FALSE;
  relation->oid = hw_result_get_integer (facts, 0, "oid");
  relation->members = session_own_json (session, hw_result_get_json (facts, 0, "members"));
  relation->member_array = hw_result_get_text (facts, 0, "member_array");
  relation->shape = hw_result_get_integer (facts, 0, "shape");
  relation->has_policies = hw_result_get_boolean (facts, 0, "has_policies");
  relation->may_hide_rows = hw_result_get_boolean (facts, 0, "may_hide_rows");
  relation->has_unvalidated = hw_result_get_boolean (facts, 0, "has_unvalidated");
  relation->has_foreign_member = hw_result_get_boolean (facts, 0, "has_foreign_member");
  relation->may_delete = hw_result_get_boolean (facts, 0, "may_delete");
  relation->may_lock = hw_result_get_boolean (facts, 0, "may_lock");
  relation->triggers = (HwWriteEvents) hw_result_get_integer (facts, 0, "triggers");
  relation->early_triggers = (HwWriteEvents) hw_result_get_integer (facts, 0, "early_triggers");
  relation->rules = (HwWriteEvents) hw_result_get_integer (facts, 0, "rules");
  relation->replacing_rules = (HwWriteEvents) hw_result_get_integer (facts, 0, "replacing_rules");
  read_columns (session, relation, columns);
  choose_key (session, relation);
  choose_place (session, relation);
  return TRUE;
}

Relation *
relation_load (Session *session, const char *schema, const char *name, GError **error)
{
  Relation *relation;

  for (guint i = 0; i < session->relations->len; i++) {
    relation = session->relations->pdata[i];
    if (strcmp (hw_table_get_schema (relation->table), schema) == 0
        && strcmp (hw_table_get_name (relation->table), name) == 0)
      return relation;
  }
  relation = session_new (session, Relation, 1);
  relation->table =
      session_own (session, hw_table_describe (session->connection, schema, name, error),
                   (GDestroyNotify) hw_table_unref);
  if (relation->table == NULL)
    return NULL;
  relation->sql = hw_table_get_sql (relation->table);
  if (!read_facts (session, relation, error))
    return NULL;
  g_ptr_array_add (session->relations, relation);
  return relation;
}

gboolean
relation_find (Session *session, gint64 oid, Relation **relation, GError **error)
{
  g_autoptr (GError) failure = NULL;
  const HwResult *names;

  for (guint i = 0; i < session->relations->len; i++) {
    *relation = session->relations->pdata[i];
    if ((*relation)->oid == oid)
      return TRUE;
  }
  *relation = NULL;
  names = session_ask (session, "find-relation.sql", HW_PARAMETERS (HW_DIGITS (oid)), error);
  if (names == NULL)
    return FALSE;
  if (hw_result_count_rows (names) == 0)
    return TRUE;
  *relation = relation_load (session, hw_result_get_text (names, 0, "schema"),
                             hw_result_get_text (names, 0, "name"), &failure);
  if (*relation != NULL && (*relation)->oid != oid)
    return hw_fail (error, HW_CODE_TABLE_CHANGED, "Call again.",
                    "the table %s was replaced during the call", (*relation)->sql);
  if (*relation != NULL || hw_error_is (failure, HW_CODE_MASKED))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
relations_check_shapes (Session *session, GError **error)
{
  for (guint i = 0; i < session->relations->len; i++) {
    const Relation *relation = session->relations->pdata[i];
    const HwResult *now =
        session_ask (session, "sum-shape.sql", HW_PARAMETERS (relation->member_array), error);

    if (now == NULL)
      return FALSE;
    if (hw_result_get_integer (now, 0, "shape") != relation->shape)
      return hw_fail (error, HW_CODE_OUTDATED, "Nothing was written. Call again.",
                      "the table %s was altered during the call", relation->sql);
  }
  return TRUE;
}
