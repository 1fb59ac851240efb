/* A parameter: its declaration, its schema, and its values as PostgreSQL takes them. */
#include "internal.h"

#define SYNTAX "-- @param NAME TYPE [optional] [= DEFAULT][: DESCRIPTION]"
#define DECLARATION_PATTERN                                                                        \
  "^:?(?<name>[A-Za-z_][A-Za-z0-9_]{0,62})\\s+(?<type>\\w+)\\s*(?:\\((?<choices>[^()]*)\\))?"      \
  "(?<array>\\[\\])?\\s*(?<optional>(?i)optional)?"                                                \
  "(?:\\s*=\\s*(?<default>\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^']|'')*'|\\[.*?\\]|\\{.*?\\}|\\S+?))?"    \
  "\\s*(?::$|:\\s+(?<description>.*))?$"

static const HwSqlType types[] = {
  { "string", "text", "string", HW_FORM_TEXT, NULL, NULL },
  { "enum", "text", "string", HW_FORM_TEXT, NULL, NULL },
  { "integer", "int4", "integer", HW_FORM_INTEGER, NULL, NULL },
  /* A string, as in results, since many clients round a number of more than 15 digits. */
  { "bigint", "int8", "string", HW_FORM_DECIMAL, "^-?[0-9]{1,19}$", NULL },
  { "number", "numeric", "number", HW_FORM_DECIMAL, NULL, NULL },
  { "boolean", "bool", "boolean", HW_FORM_BOOLEAN, NULL, NULL },
  { "date", "date", "string", HW_FORM_DATE, NULL, "2031-03-09" },
  { "time", "time", "string", HW_FORM_TEXT, "^[0-9]{2}:[0-9]{2}(:[0-9]{2}(\\.[0-9]{1,6})?)?$",
    NULL },
  { "timestamp", "timestamp", "string", HW_FORM_TIMESTAMP, NULL, "2031-03-09T02:30:00" },
  { "timestamptz", "timestamptz", "string", HW_FORM_TIMESTAMP_WITH_ZONE, NULL,
    "2031-03-09T02:30:00Z" },
  { "interval", "interval", "string", HW_FORM_TEXT, NULL, "5 days" },
  { "uuid", "uuid", "string", HW_FORM_TEXT, "^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){4}[0-9a-fA-F]{8}$",
    NULL },
  { "json", "jsonb", "object", HW_FORM_JSON, NULL, NULL },
};

/* What those who write SQL all day would call them. */
static const struct {
  const char *name, *meaning;
} synonyms[] = {
  { "text", "string" },    { "int", "integer" },  { "numeric", "number" },
  { "decimal", "number" }, { "bool", "boolean" }, { "jsonb", "json" },
};

static const char *const reserved_names[] = { "project_id", "confirmation", "idempotency_key",
                                              NULL };

void
hw_sql_parameter_free (HwSqlParameter *parameter)
{
  g_string_free (parameter->description, TRUE);
  hw_json_free (parameter->fallback);
  hw_json_free (parameter->choices);
  g_free (parameter->name);
  g_free (parameter);
}

static const HwSqlType *
find_type (const char *name, GError **error)
{
  g_autoptr (HwJson) known = hw_json_new_array ();
  g_autofree char *listing = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (synonyms); i++)
    if (g_ascii_strcasecmp (name, synonyms[i].name) == 0)
      name = synonyms[i].meaning;
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    if (g_ascii_strcasecmp (name, types[i].name) == 0)
      return &types[i];
    hw_json_append_string (known, types[i].name);
  }
  listing = hw_json_join (known, ", ");
  hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("there is no type \"%s\""), name);
  hw_error_set_hint (error, _ ("The types are %s. Add [] for an array."), listing);
  return NULL;
}

static HwJson *
read_string (const char *text)
{
  g_autoptr (GString) content = g_string_new (NULL);

  if (*text == '\'' || *text == '"')
    hw_scan_quoted (text, FALSE, content);
  else
    g_string_assign (content, text);
  return hw_json_new_string (content->str);
}

static gboolean
read_choices (HwSqlParameter *parameter, const char *list, GError **error)
{
  g_auto (GStrv) choices = g_strsplit (list, ",", -1);
  gboolean is_enum = strcmp (parameter->type->name, "enum") == 0;

  if (is_enum != (*choices != NULL))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Write it as in enum(open, closed)."),
                    _ ("an enum has values in brackets, and no other type has"));
  if (is_enum)
    parameter->choices = hw_json_new_array ();
  for (GStrv choice = choices; *choice != NULL; choice++) {
    g_autoptr (HwJson) value = read_string (g_strstrip (*choice));

    if (**choice == '\0' || hw_json_contains (parameter->choices, hw_json_as_string (value)))
      return hw_fail (error, HW_CODE_VALIDATION, _ ("Write it as in enum(open, closed)."),
                      _ ("a value of the enum is missing or repeated"));
    hw_json_append (parameter->choices, g_steal_pointer (&value));
  }
  return TRUE;
}

/* The default goes the way of a caller's value, so that a bad one is met now. */
static gboolean
read_default (HwSqlParameter *parameter, const char *text, GError **error)
{
  g_autoptr (HwJson) definition = hw_json_new_object (), arguments = hw_json_new_object ();
  g_autoptr (HwSchema) schema = NULL;
  g_autofree char *encoded = NULL;
  HwJson *value;

  if (*text == '\0' || g_ascii_strcasecmp (text, "null") == 0)
    return TRUE;
  hw_json_set (hw_json_set_object (definition, "properties"), parameter->name,
               hw_sql_parameter_to_schema (parameter));
  schema = hw_schema_new (definition, error);
  if (schema == NULL)
    return FALSE;
  /* The schema reads a string as whatever else it wants. */
  value = *text == '"' ? hw_json_parse (text, -1, error) : read_string (text);
  if (value == NULL)
    return FALSE;
  hw_json_set (arguments, parameter->name, value);
  if (!hw_schema_apply (schema, arguments, HW_SCHEMA_STRICT, error))
    return FALSE;
  parameter->fallback = hw_json_steal (arguments, parameter->name);
  return hw_sql_parameter_encode (parameter, parameter->fallback, &encoded, error);
}

static char *
dup_part (const GMatchInfo *match, const char *name)
{
  return g_match_info_fetch_named (match, name) ?: g_strdup ("");
}

static HwSqlParameter *
read_parts (const GMatchInfo *match, GError **error)
{
  g_autoptr (HwSqlParameter) parameter = g_new0 (HwSqlParameter, 1);
  g_autofree char *type = dup_part (match, "type"), *choices = dup_part (match, "choices"),
                  *array = dup_part (match, "array"), *optional = dup_part (match, "optional"),
                  *fallback = dup_part (match, "default"),
                  *description = dup_part (match, "description");

  parameter->name = dup_part (match, "name");
  parameter->description = g_string_new (description);
  parameter->is_array = *array != '\0';
  parameter->is_required = *optional == '\0' && *fallback == '\0';
  if (g_strv_contains (reserved_names, parameter->name)) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Give the parameter another name."),
             _ ("%s is an argument that Howdah adds to tools itself"), parameter->name);
    return NULL;
  }
  parameter->type = find_type (type, error);
  if (parameter->type == NULL || !read_choices (parameter, choices, error))
    return NULL;
  if (!read_default (parameter, fallback, error)) {
    g_prefix_error (error, _ ("the default is not valid: "));
    hw_error_set_hint (error, "%s", _ ("Write the default as a caller would give it, in JSON."));
    return NULL;
  }
  return g_steal_pointer (&parameter);
}

static gpointer
compile_declaration (G_GNUC_UNUSED gpointer data)
{
  return g_regex_new (DECLARATION_PATTERN, 0, 0, NULL);
}

HwSqlParameter *
hw_sql_parameter_parse (const char *declaration, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const GRegex *pattern = g_once (&once, compile_declaration, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (g_regex_match (pattern, declaration, 0, &match))
    return read_parts (match, error);
  hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("this is not how a parameter is declared"));
  hw_error_set_hint (error, _ ("The form is `%s`, as in `-- @param city string: Where to look.`"),
                     SYNTAX);
  return NULL;
}

HwJson *
hw_sql_parameter_to_schema (const HwSqlParameter *parameter)
{
  HwJson *schema = hw_json_new_object (), *item = schema;

  if (parameter->is_array) {
    hw_json_set_string (schema, "type", "array");
    item = hw_json_set_object (schema, "items");
  }
  hw_json_set_string (item, "type", parameter->type->json_type);
  hw_json_set_string (item, "pattern", parameter->type->pattern);
  hw_json_set_copy (item, "enum", parameter->choices);
  if (parameter->type->example != NULL)
    hw_json_append_string (hw_json_set_array (item, "examples"), parameter->type->example);
  hw_json_set_copy (schema, "default", parameter->fallback);
  if (parameter->description->len > 0)
    hw_json_set_string (schema, "description", parameter->description->str);
  return schema;
}

gboolean
hw_sql_parameter_encode (const HwSqlParameter *parameter, const HwJson *value, char **text,
                         GError **error)
{
  const HwType type = { .form = parameter->type->form, .array = parameter->is_array };
  const char *rule = hw_value_encode (&type, value, HW_VALUE_TO_STORE, text);

  if (rule == NULL)
    return TRUE;
  return hw_fail_field (error, HW_CODE_VALIDATION, parameter->name, "Correct it and call again.",
                        "\"%s\" takes %s", parameter->name, rule);
}
