#include "reader.h"

#define ALL_ACTIONS (HW_WRITE_INSERT | HW_WRITE_UPDATE | HW_WRITE_DELETE)

/* The host checks those of the other tools, but a step's depend on its action. */
static const struct {
  const char *name, *alias;
  HwWriteEvents actions;
} members[] = {
  { "action", NULL, ALL_ACTIONS },
  { "schema", "schema_name", ALL_ACTIONS },
  { "table", "table_name", ALL_ACTIONS },
  { "rows", NULL, HW_WRITE_INSERT },
  { "returning", NULL, HW_WRITE_INSERT },
  { "set", "values", HW_WRITE_UPDATE },
  { "allow_rounding", NULL, HW_WRITE_INSERT | HW_WRITE_UPDATE },
  { "filter", NULL, HW_WRITE_UPDATE | HW_WRITE_DELETE },
  { "all_rows", NULL, HW_WRITE_UPDATE | HW_WRITE_DELETE },
};

/* @word is an action, or the name of a tool that begins with one. */
static HwWriteEvents
parse_action (const char *word)
{
  if (g_str_has_prefix (word, "insert"))
    return HW_WRITE_INSERT;
  return g_str_has_prefix (word, "update") ? HW_WRITE_UPDATE : HW_WRITE_DELETE;
}

static gboolean
check_scopes (HwCall *call, const char *action, const HwJson *arguments, GError **error)
{
  g_autofree char *scope =
      g_strconcat ("mcp:changes:", effect_name_action (parse_action (action)), NULL);

  if (!hw_call_require_scope (call, scope, error))
    return FALSE;
  if (hw_json_length (hw_json_get (arguments, "returning")) == 0)
    return TRUE;
  return hw_call_require_scope (call, READING_SCOPE, error);
}

gboolean
steps_check_scopes (HwCall *call, GError **error)
{
  const HwJson *changes = hw_call_get (call, "changes");

  if (changes == NULL)
    return check_scopes (call, hw_call_get_tool_name (call), hw_call_get_arguments (call), error);
  for (guint i = 0; i < hw_json_length (changes); i++) {
    const HwJson *change = hw_json_at (changes, i);

    if (!check_scopes (call, hw_json_get_string (change, "action"), change, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
refuse (const Reader *reader, const char *name, const char *variant, const char *hint,
        const char *problem, GError **error)
{
  hw_fail_field (error, HW_CODE_VALIDATION, name, hint, "\"%.64s\" %s", name, problem);
  hw_error_set_variant (error, variant);
  return step_blame (reader->session, reader->step, error);
}

/* A client that must send every member gives an empty one where it means none. */
static gboolean
says_nothing (const HwJson *value)
{
  if (hw_json_kind (value) == HW_JSON_BOOLEAN)
    return !hw_json_as_boolean (value);
  return hw_json_kind (value) == HW_JSON_NULL
         || (hw_json_kind (value) >= HW_JSON_ARRAY && hw_json_length (value) == 0);
}

static const char *
find_member (const Reader *reader, const char *given)
{
  for (gsize i = 0; i < G_N_ELEMENTS (members); i++)
    if (strcmp (given, members[i].name) == 0 || g_strcmp0 (given, members[i].alias) == 0)
      return (members[i].actions & reader->action) != 0 ? members[i].name : NULL;
  return NULL;
}

static gboolean
read_members (Reader *reader, const HwJson *change, GError **error)
{
  HwJson *arguments = session_own_json (reader->session, hw_json_new_object ());

  for (guint i = 0; i < hw_json_length (change); i++) {
    const char *given = hw_json_key_at (change, i);
    const char *name = find_member (reader, given);
    const HwJson *value = hw_json_at (change, i);

    if (says_nothing (value))
      continue;
    if (name == NULL)
      return refuse (reader, given, "argument_unexpected",
                     "An insert has table and rows, an update has table, filter and set, and a "
                     "delete has table and filter. The idempotency_key goes beside changes.",
                     "is not an argument of this action", error);
    if (hw_json_get (arguments, name) != NULL
        && !hw_json_equal (hw_json_get (arguments, name), value))
      return refuse (reader, name, "argument_unexpected", "Give it once.",
                     "is given twice, with different values", error);
    hw_json_set_copy (arguments, name, value);
  }
  if (hw_json_get (arguments, "schema") == NULL)
    hw_json_set_string (arguments, "schema", "public");
  reader->arguments = arguments;
  return TRUE;
}

static gboolean
require (const Reader *reader, const char *name, HwJsonKind kind, GError **error)
{
  if (hw_json_kind (hw_json_get (reader->arguments, name)) == kind)
    return TRUE;
  return refuse (reader, name, "argument_required", "Give it as the tool for this action takes it.",
                 kind == HW_JSON_STRING ? "is required, as a string"
                                        : "is required, and may not be empty",
                 error);
}

static gboolean
read_filter (const Reader *reader, GError **error)
{
  const HwJson *filter = hw_json_get (reader->arguments, "filter");
  HwFilterClass class = hw_filter_classify (filter);

  if (class != HW_FILTER_EMPTY)
    reader->step->filter = filter;
  if (hw_json_get_boolean (reader->arguments, "all_rows")) {
    if (class == HW_FILTER_EMPTY)
      return TRUE;
    return refuse (reader, "all_rows", "argument_unexpected", "Leave one of them out.",
                   "is true, but there is a filter too", error);
  }
  if (class == HW_FILTER_SELECTIVE)
    return TRUE;
  return refuse (reader, "filter", "argument_required",
                 "Give a filter that picks the rows. If you mean every row of the table, leave the "
                 "filter out and set all_rows to true.",
                 class == HW_FILTER_EMPTY ? "is missing or empty" : "lets every value pass", error);
}

static gboolean
check_target (const Reader *reader, const Relation *relation, GError **error)
{
  if (!hw_table_check_writable (relation->table, error))
    return FALSE;
  if (relation->columns->len == 0)
    return hw_fail (error, "ROW_TARGET_UNSUPPORTED", "Add a column to it first.",
                    "%s has no columns", relation->sql);
  if (relation->has_foreign_member)
    return hw_fail (error, "ROW_TARGET_UNSUPPORTED",
                    "Name one of its other partitions or children.",
                    "a part of %s is a foreign table", relation->sql);
  if ((relation->replacing_rules & reader->action) != 0)
    return hw_fail (
        error, "ROW_TARGET_UNSUPPORTED", "Change the table that the rule writes to.",
        "a rule on %s does something else in place of this, so no preview would be true",
        relation->sql);
  if (reader->action == HW_WRITE_DELETE && !relation->may_delete)
    return hw_fail (error, CODE_DENIED, "Ask the database's owner for DELETE on it.",
                    "the project's role may not delete from %s", relation->sql);
  if (reader->action != HW_WRITE_INSERT && relation->stored->len == 0)
    return hw_fail (error, CODE_DENIED, "Ask the database's owner for SELECT on it.",
                    "the project's role may not read %s, so there can be no preview",
                    relation->sql);
  return TRUE;
}

static gboolean
check_shape (const Reader *reader, GError **error)
{
  if (!require (reader, "table", HW_JSON_STRING, error)
      || !require (reader, "schema", HW_JSON_STRING, error))
    return FALSE;
  if (reader->action == HW_WRITE_INSERT)
    return require (reader, "rows", HW_JSON_ARRAY, error);
  if (reader->action == HW_WRITE_UPDATE && !require (reader, "set", HW_JSON_OBJECT, error))
    return FALSE;
  return read_filter (reader, error);
}

static gboolean
read_step (const Reader *reader, GError **error)
{
  Step *step = reader->step;
  Relation *relation;

  if (!check_shape (reader, error))
    return FALSE;
  relation = relation_load (reader->session, hw_json_get_string (reader->arguments, "schema"),
                            hw_json_get_string (reader->arguments, "table"), error);
  if (relation == NULL || !check_target (reader, relation, error))
    return step_blame (reader->session, step, error);
  step->effect = effect_new (reader->session, relation, reader->action);
  step->returning = session_new_list (reader->session);
  if (reader->action == HW_WRITE_DELETE)
    return TRUE;
  if (!reader_read_values (reader, error))
    return step_blame (reader->session, step, error);
  step->n_given = step->effect->values->len;
  effect_complete (reader->session, step->effect);
  return TRUE;
}

GPtrArray *
steps_read (Session *session, GError **error)
{
  const HwJson *changes = hw_call_get (session->call, "changes");
  GPtrArray *steps = session_new_list (session);

  for (guint i = 0; i < MAX (hw_json_length (changes), 1); i++) {
    const HwJson *change = hw_json_at (changes, i);
    Reader reader = {
      session,
      session_new (session, Step, 1),
      parse_action (hw_json_get_string (change, "action") ?: hw_call_get_tool_name (session->call)),
      hw_call_get_arguments (session->call),
    };

    reader.step->prefix = change != NULL ? session_format (session, "changes.%u", i) : NULL;
    if (change != NULL && !read_members (&reader, change, error))
      return NULL;
    if (!read_step (&reader, error))
      return NULL;
    g_ptr_array_add (steps, reader.step);
  }
  return steps;
}

gboolean
step_blame (Session *session, const Step *step, GError **error)
{
  const char *field;

  session_translate_error (session->call, error);
  if (step->prefix == NULL)
    return FALSE;
  field = hw_json_get_string (hw_error_get_details (*error), "field");
  hw_error_set_detail (
      error, "field",
      hw_json_new_string (field != NULL ? session_format (session, "%s.%s", step->prefix, field)
                                        : step->prefix));
  g_prefix_error (error, "%s: ", step->prefix);
  return FALSE;
}
