/* The values that a caller gives for its statement's parameters, as the texts to bind. */
#include "internal.h"

static gboolean
is_container (const HwJson *value)
{
  return hw_json_kind (value) == HW_JSON_ARRAY || hw_json_kind (value) == HW_JSON_OBJECT;
}

/* NULL for a null. */
static char *
dup_text (const HwJson *value)
{
  if (hw_json_kind (value) == HW_JSON_NULL)
    return NULL;
  return g_strdup (hw_json_as_string (value)) ?: hw_json_to_string (value, HW_JSON_COMPACT);
}

static void
append_element (GString *literal, const HwType *type, const HwJson *value)
{
  g_autofree char *text =
      type->form == HW_FORM_JSON ? hw_json_to_string (value, HW_JSON_COMPACT) : dup_text (value);

  g_string_append_c (literal, '"');
  for (const char *byte = text; *byte != '\0'; byte++) {
    if (*byte == '"' || *byte == '\\')
      g_string_append_c (literal, '\\');
    g_string_append_c (literal, *byte);
  }
  g_string_append_c (literal, '"');
}

static gboolean
has_json_values (const HwType *type)
{
  return type->form == HW_FORM_JSON || type->form == HW_FORM_VECTOR;
}

/* An inner array is another dimension, unless the elements are themselves written as arrays. */
static gboolean
append_array (GString *literal, const HwType *type, const HwJson *array)
{
  if (hw_json_kind (array) != HW_JSON_ARRAY)
    return FALSE;
  g_string_append_c (literal, '{');
  for (guint i = 0; i < hw_json_length (array); i++) {
    const HwJson *item = hw_json_at (array, i);

    if (i > 0)
      g_string_append_c (literal, ',');
    if (hw_json_kind (item) == HW_JSON_NULL)
      g_string_append (literal, "NULL");
    else if (!is_container (item) || has_json_values (type))
      append_element (literal, type, item);
    else if (!append_array (literal, type, item))
      return FALSE;
  }
  g_string_append_c (literal, '}');
  return TRUE;
}

static gboolean
refuse_container (guint number, GError **error)
{
  hw_fail_field (error, HW_CODE_VALUE, "parameters", NULL,
                 "the type of $%u does not take the array or object that was given for it", number);
  hw_error_set_hint (error,
                     "Write = ANY($%u) to match any item of an array, or cast it, as in "
                     "$%u::text[] or $%u::jsonb.",
                     number, number, number);
  return FALSE;
}

/* Some clients can send only strings, so one that holds a JSON array may stand for that array. No
 * array literal of PostgreSQL's is also JSON. */
static gboolean
depends_on_type (const HwJson *value)
{
  return is_container (value) || g_str_has_prefix (hw_json_as_string (value) ?: "", "[");
}

static gboolean
encode_for_type (const HwType *type, const HwJson *value, guint number, char **text, GError **error)
{
  g_autoptr (HwJson) parsed = NULL;
  g_autoptr (GString) literal = g_string_new (NULL);

  /* Bound as its JSON text, `name = $1` would quietly match nothing. */
  if (!type->array && is_container (value) && !has_json_values (type))
    return refuse_container (number, error);
  if (!type->array)
    return TRUE;
  if (!is_container (value)) {
    parsed = hw_json_parse (hw_json_as_string (value), -1, NULL);
    if (parsed == NULL)
      return TRUE;
  }
  if (!append_array (literal, type, parsed ?: value))
    return refuse_container (number, error);
  g_free (*text);
  *text = g_string_free (g_steal_pointer (&literal), FALSE);
  return TRUE;
}

GPtrArray *
hw_connection_encode_parameters (HwConnection *connection, const char *sql, const HwJson *values,
                                 GError **error)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_auto (HwRoundTrip) description = { .shape_sql = sql };

  for (guint i = 0; i < hw_json_length (values); i++) {
    const HwJson *value = hw_json_at (values, i);
    HwType type;

    g_ptr_array_add (texts, dup_text (value));
    if (!depends_on_type (value))
      continue;
    if (description.shape == NULL && !hw_round_trip_run (connection, &description, error))
      return NULL;
    /* PostgreSQL will say that there are too many. */
    if (i >= (guint) PQnparams (description.shape))
      continue;
    if (!hw_type_resolve (connection, PQparamtype (description.shape, (int) i), &type, error))
      return NULL;
    if (!encode_for_type (&type, value, i + 1, (char **) &texts->pdata[i], error))
      return NULL;
  }
  return g_steal_pointer (&texts);
}
