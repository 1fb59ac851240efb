#include "foreign-key.h"

static const HwJson *
read_names (Session *session, const HwResult *keys, guint row, const char *column)
{
  return session_own_json (session, hw_result_get_json (keys, row, column));
}

static ForeignKey *
read_key (Session *session, const HwResult *keys, guint row)
{
  ForeignKey *key = session_new (session, ForeignKey, 1);

  *key = (ForeignKey){
    .name = hw_result_get_text (keys, row, "name"),
    .child = {
      .oid = hw_result_get_integer (keys, row, "child_oid"),
      .schema = hw_result_get_text (keys, row, "child_schema"),
      .name = hw_result_get_text (keys, row, "child_name"),
      .columns = read_names (session, keys, row, "child_columns"),
      .visible = hw_result_get_boolean (keys, row, "child_visible"),
    },
    .parent = {
      .oid = hw_result_get_integer (keys, row, "parent_oid"),
      .schema = hw_result_get_text (keys, row, "parent_schema"),
      .name = hw_result_get_text (keys, row, "parent_name"),
      .columns = read_names (session, keys, row, "parent_columns"),
      .visible = hw_result_get_boolean (keys, row, "parent_visible"),
    },
    .outgoing = hw_result_get_boolean (keys, row, "outgoing"),
    .incoming = hw_result_get_boolean (keys, row, "incoming"),
    .deferred = hw_result_get_boolean (keys, row, "deferred"),
    .validated = hw_result_get_boolean (keys, row, "validated"),
    .takes_moves_for_deletes = hw_result_get_boolean (keys, row, "takes_moves_for_deletes"),
    .on_delete = (Reaction) *hw_result_get_text (keys, row, "on_delete"),
    .on_update = (Reaction) *hw_result_get_text (keys, row, "on_update"),
    .cleared_columns = read_names (session, keys, row, "cleared_columns"),
    .condition = hw_result_get_text (keys, row, "condition"),
  };
  return key;
}

const GPtrArray *
foreign_keys_list (Session *session, Relation *relation, GError **error)
{
  const HwResult *keys;

  if (relation->foreign_keys != NULL)
    return relation->foreign_keys;
  keys = session_ask (session, "list-foreign-keys.sql", HW_PARAMETERS (HW_DIGITS (relation->oid)),
                      error);
  if (keys == NULL)
    return NULL;
  relation->foreign_keys = session_new_list (session);
  for (guint row = 0; row < hw_result_count_rows (keys); row++)
    g_ptr_array_add (relation->foreign_keys, read_key (session, keys, row));
  return relation->foreign_keys;
}

gboolean
foreign_key_find_side (Session *session, const KeySide *side, Relation **relation, GError **error)
{
  *relation = NULL;
  if (!side->visible)
    return TRUE;
  return relation_find (session, side->oid, relation, error);
}

const char *
foreign_key_quote_side (Session *session, const KeySide *side)
{
  g_autoptr (HwQuery) sql = hw_query_new ("%I.%I", side->schema, side->name);

  return session_keep (session, hw_query_get_sql (sql));
}
