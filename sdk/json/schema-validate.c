/* Holds a value against a compiled schema, and words the contract's argument errors. */
#include "private/json-private.h"
#include "private/schema-private.h"

#include <howdah/error.h>
#include <math.h>

/* The way from the root to a value. It lives on the stack and becomes text only for an error. */
typedef struct Path {
  const struct Path *parent;
  const char *key; /* NULL for an item */
  guint index;
} Path;

typedef struct {
  gboolean mending; /* whether values may be changed */
  gboolean lenient;
  gboolean reading; /* whether they are for a tool that only reads */
  GError **error;
} Validation;

static gboolean validate (const Validation *validation, const HwSchema *schema, HwJson *value,
                          const Path *path);

static void
append_path (GString *text, const Path *path)
{
  if (path == NULL)
    return;
  append_path (text, path->parent);
  if (text->len > 0)
    g_string_append_c (text, '.');
  if (path->key != NULL)
    g_string_append_printf (text, "%.64s", path->key);
  else
    g_string_append_printf (text, "%u", path->index);
}

static gboolean G_GNUC_PRINTF (4, 5) refuse (const Validation *validation, const Path *path,
                                             const char *variant, const char *format, ...)
{
  g_autoptr (GString) field = g_string_new (NULL);
  g_autofree char *rule = NULL;
  va_list arguments;

  va_start (arguments, format);
  rule = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  append_path (field, path);
  if (field->len == 0)
    g_string_append (field, "arguments");
  hw_fail_field (validation->error, HW_CODE_VALIDATION, field->str, NULL, "\"%s\" %s", field->str,
                 rule);
  hw_error_set_hint (validation->error,
                     "Correct \"%s\" and call again; the tool's input schema has its rules.",
                     field->str);
  hw_error_set_variant (validation->error, variant);
  return FALSE;
}

static gboolean
refuse_limit (const Validation *validation, const Path *path, const char *variant,
              const char *constraint, const char *rule, const HwJson *limit, const char *unit)
{
  refuse (validation, path, variant, "must %s %s%s", rule, hw_json_as_digits (limit), unit);
  hw_error_set_detail (validation->error, "constraint", hw_json_new_string (constraint));
  hw_error_set_detail (validation->error, "limit", hw_json_copy (limit));
  return FALSE;
}

static gboolean
has_type (const HwSchema *schema, const HwJson *value)
{
  double number;

  if (schema->types == 0 || (schema->types & 1U << value->kind) != 0)
    return TRUE;
  number = hw_json_as_double (value, NAN);
  return (schema->types & HW_SCHEMA_INTEGER) != 0 && number == floor (number);
}

static gboolean
check_type (const Validation *validation, const HwSchema *schema, const HwJson *value,
            const Path *path)
{
  g_autofree char *expected = NULL;

  if (has_type (schema, value))
    return TRUE;
  expected = hw_json_to_string (schema->type, HW_JSON_COMPACT);
  refuse (validation, path, "argument_type", "must be of type %s", expected);
  hw_error_set_detail (validation->error, "expected_type", hw_json_copy (schema->type));
  return FALSE;
}

static gboolean
check_choices (const Validation *validation, const HwSchema *schema, const HwJson *value,
               const Path *path)
{
  g_autofree char *choices = NULL;

  if (schema->choices == NULL)
    return TRUE;
  for (guint i = 0; i < hw_json_length (schema->choices); i++)
    if (hw_json_equal (value, hw_json_at (schema->choices, i)))
      return TRUE;
  choices = hw_json_to_string (schema->choices, HW_JSON_COMPACT);
  return refuse (validation, path, "argument_format", "must be one of %s", choices);
}

static gboolean
check_number (const Validation *validation, const HwSchema *schema, const HwJson *value,
              const Path *path)
{
  /* An absent limit reads as NaN, with which every comparison is false. */
  double number = hw_json_as_double (value, 0);
  double steps = number / hw_json_as_double (schema->multiple_of, NAN);

  if (number < hw_json_as_double (schema->minimum, NAN))
    return refuse_limit (validation, path, "argument_at_least", "ge", "be at least",
                         schema->minimum, "");
  if (number > hw_json_as_double (schema->maximum, NAN))
    return refuse_limit (validation, path, "argument_at_most", "le", "be at most", schema->maximum,
                         "");
  if (number <= hw_json_as_double (schema->above, NAN))
    return refuse_limit (validation, path, "argument_greater_than", "gt", "be greater than",
                         schema->above, "");
  if (number >= hw_json_as_double (schema->below, NAN))
    return refuse_limit (validation, path, "argument_less_than", "lt", "be less than",
                         schema->below, "");
  if (fabs (steps - round (steps)) > 1e-9)
    return refuse_limit (validation, path, "argument_multiple_of", "multiple_of",
                         "be a multiple of", schema->multiple_of, "");

  /* What passes must be what the handler can read. */
  if (!isfinite (number)
      || (schema->types == HW_SCHEMA_INTEGER && hw_json_as_integer (value, 0) == 0 && number != 0))
    return refuse (validation, path, "argument_limit", "is too large a number");
  return TRUE;
}

static gboolean
check_length (const Validation *validation, const HwSchema *schema, const HwJson *value,
              const Path *path)
{
  gboolean text = value->kind == HW_JSON_STRING;
  const char *unit = text                           ? " character(s)"
                     : value->kind == HW_JSON_ARRAY ? " item(s)"
                                                    : " field(s)";
  gint64 length;

  if (schema->shortest == NULL && schema->longest == NULL)
    return TRUE;
  length = text ? g_utf8_strlen (value->text, -1) : (gint64) hw_json_length (value);
  if (length < hw_json_as_integer (schema->shortest, 0))
    return refuse_limit (validation, path, "argument_minimum_length", "min_length", "have at least",
                         schema->shortest, unit);
  if (length > hw_json_as_integer (schema->longest, G_MAXINT64))
    return refuse_limit (validation, path, "argument_maximum_length", "max_length", "have at most",
                         schema->longest, unit);
  return TRUE;
}

/* Some clients send numbers, booleans, arrays and objects as strings, and an id as an integer. */
static HwJson *
mend_type (const HwSchema *schema, HwJson *container, guint index)
{
  HwJson *child = hw_json_edit_at (container, index);
  g_autoptr (HwJson) mended = NULL;

  if (has_type (schema, child))
    return child;
  if (child->kind == HW_JSON_STRING)
    mended = hw_json_parse (child->text, child->length, NULL);
  else if (child->kind == HW_JSON_NUMBER && strpbrk (child->text, ".eE") == NULL)
    mended = hw_json_new_string (child->text);
  if (mended == NULL || !has_type (schema, mended))
    return child;
  return hw_json_replace_at (container, index, g_steal_pointer (&mended));
}

/* A lone name or object stands for a list of one. A list that failed to parse does not. */
static HwJson *
list_lone_item (const HwSchema *schema, const HwJson *value)
{
  HwJson *list;

  if (schema->items == NULL || has_type (schema, value) || !has_type (schema->items, value))
    return NULL;
  if (value->kind != HW_JSON_OBJECT && (value->kind != HW_JSON_STRING || *value->text == '['))
    return NULL;
  list = hw_json_new_array ();
  hw_json_append (list, hw_json_copy (value));
  return list;
}

static HwJson *
respell_choice (const HwSchema *schema, const HwJson *value)
{
  if (value->kind != HW_JSON_STRING || hw_json_contains (schema->choices, value->text))
    return NULL;
  for (guint i = 0; i < hw_json_length (schema->choices); i++) {
    const char *choice = hw_json_string_at (schema->choices, i);

    if (choice != NULL && g_ascii_strcasecmp (choice, value->text) == 0)
      return hw_json_new_string (choice);
  }
  return NULL;
}

static gboolean
validate_child (const Validation *validation, const HwSchema *schema, HwJson *container,
                const Path *path)
{
  HwJson *child = validation->mending ? mend_type (schema, container, path->index)
                                      : hw_json_edit_at (container, path->index);
  HwJson *meant = NULL;

  /* Only a read is guessed at, since a wrong guess there costs nothing. */
  if (validation->reading)
    meant = list_lone_item (schema, child) ?: respell_choice (schema, child);
  if (meant != NULL)
    child = hw_json_replace_at (container, path->index, meant);
  return validate (validation, schema, child, path);
}

static gboolean
validate_items (const Validation *validation, const HwSchema *schema, HwJson *array,
                const Path *path)
{
  g_autoptr (GTree) seen =
      schema->unique_items
          ? g_tree_new_full ((GCompareDataFunc) (GCallback) strcmp, NULL, g_free, NULL)
          : NULL;

  for (guint i = 0; i < array->length; i++) {
    Path item = { .parent = path, .index = i };

    if (schema->items != NULL && !validate_child (validation, schema->items, array, &item))
      return FALSE;
    if (seen == NULL)
      continue;
    g_tree_insert (seen, hw_json_to_string (hw_json_at (array, i), HW_JSON_CANONICAL), NULL);
    if ((guint) g_tree_nnodes (seen) <= i)
      return refuse (validation, &item, "argument_format", "repeats an earlier item");
  }
  return TRUE;
}

static gboolean
refuse_unknown (const Validation *validation, const HwSchema *schema, const Path *path)
{
  const char *description = hw_json_as_string (schema->description);
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < schema->properties->len; i++)
    g_string_append_printf (known, "%s%s", i > 0 ? ", " : "",
                            g_array_index (schema->properties, HwSchemaProperty, i).name);
  refuse (validation, path, "argument_unexpected", "is not a known field");
  /* To remove it is not always right: a filter would then choose other rows. */
  hw_error_set_hint (validation->error, "Correct or remove it. The known fields are: %s.%s%s",
                     known->len > 0 ? known->str : "none", description != NULL ? " " : "",
                     description ?: "");
  return FALSE;
}

static void
drop_absent_members (const Validation *validation, const HwSchema *schema, HwJson *object)
{
  for (guint i = hw_json_length (object); i-- > 0;) {
    const char *name = hw_json_key_at (object, i);
    const HwSchemaProperty *property = hw_schema_find_property (schema, name);
    gboolean absent = validation->lenient && schema->closed;

    if (property != NULL) {
      HwJson *value = mend_type (property->schema, object, i);

      absent = hw_schema_is_unset (property, value)
               || (validation->reading && hw_schema_narrows_nothing (property, value));
      hw_schema_drop_condition_nulls (property, value);
    }
    if (absent)
      hw_json_free (hw_json_steal (object, name));
  }
}

static gboolean
validate_members (const Validation *validation, const HwSchema *schema, HwJson *object,
                  const Path *path)
{
  /* Rendered rows stay unparsed unless the schema has something to say about them. */
  if (schema->properties->len == 0 && !schema->closed && schema->other_properties == NULL)
    return TRUE;

  for (guint i = 0; i < hw_json_length (object); i++) {
    Path member = { .parent = path, .key = hw_json_key_at (object, i), .index = i };
    const HwSchemaProperty *property = hw_schema_find_property (schema, member.key);

    if (property == NULL && schema->closed)
      return refuse_unknown (validation, schema, &member);
    if (property != NULL && !validate_child (validation, property->schema, object, &member))
      return FALSE;
    member.key = "*";
    if (property == NULL && schema->other_properties != NULL
        && !validate_child (validation, schema->other_properties, object, &member))
      return FALSE;
  }

  for (guint i = 0; i < schema->properties->len; i++) {
    const HwSchemaProperty *property = &g_array_index (schema->properties, HwSchemaProperty, i);
    Path member = { .parent = path, .key = property->name };

    if (hw_json_get (object, property->name) != NULL)
      continue;
    if (property->required)
      return refuse (validation, &member, "argument_required", "is required");
    if (validation->mending && property->schema->fallback != NULL)
      hw_json_set (object, property->name, hw_json_copy (property->schema->fallback));
  }
  return TRUE;
}

static gboolean
check_alternatives (const Validation *validation, const HwSchema *schema, const HwJson *value,
                    const Path *path)
{
  for (guint i = 0; i < schema->alternatives->len; i++)
    if (hw_schema_check (g_ptr_array_index (schema->alternatives, i), value, NULL))
      return TRUE;
  return schema->alternatives->len == 0
         || refuse (validation, path, "argument_format", "has none of the allowed forms");
}

static gboolean
validate (const Validation *validation, const HwSchema *schema, HwJson *value, const Path *path)
{
  if (!check_type (validation, schema, value, path)
      || !check_choices (validation, schema, value, path)
      || !check_alternatives (validation, schema, value, path))
    return FALSE;

  switch (value->kind) {
  case HW_JSON_NUMBER:
    return check_number (validation, schema, value, path);
  case HW_JSON_STRING:
    if (!check_length (validation, schema, value, path))
      return FALSE;
    if (schema->pattern == NULL
        || (g_utf8_validate (value->text, -1, NULL)
            && g_regex_match (schema->pattern, value->text, 0, NULL)))
      return TRUE;
    return refuse (validation, path, "argument_format", "must match %s",
                   g_regex_get_pattern (schema->pattern));
  case HW_JSON_ARRAY:
    return check_length (validation, schema, value, path)
           && validate_items (validation, schema, value, path);
  case HW_JSON_OBJECT:
    if (validation->mending)
      drop_absent_members (validation, schema, value);
    return check_length (validation, schema, value, path)
           && validate_members (validation, schema, value, path);
  default:
    return TRUE;
  }
}

gboolean
hw_schema_check (const HwSchema *schema, const HwJson *value, GError **error)
{
  Validation validation = { .error = error };
  g_autoptr (HwJson) null = value == NULL ? hw_json_new_null () : NULL;

  /* Without mending, nothing is written through the pointer. */
  return validate (&validation, schema, value != NULL ? (HwJson *) value : null, NULL);
}

gboolean
hw_schema_apply (const HwSchema *schema, HwJson *arguments, HwSchemaMode mode, GError **error)
{
  Validation validation = { .mending = TRUE, .lenient = mode == HW_SCHEMA_LENIENT, .error = error };

  g_return_val_if_fail (arguments != NULL, FALSE);

  return validate (&validation, schema, arguments, NULL);
}

gboolean
hw_schema_apply_to_read (const HwSchema *schema, HwJson *arguments, HwSchemaMode mode,
                         GError **error)
{
  Validation validation = {
    .mending = TRUE, .lenient = mode == HW_SCHEMA_LENIENT, .reading = TRUE, .error = error
  };

  return validate (&validation, schema, arguments, NULL);
}
