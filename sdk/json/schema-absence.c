/* Decides which of a call's arguments say nothing, and so count as left out. A client in strict
 * mode must send every property of every object, and sends null for those that it does not mean. */
#include "private/json-private.h"
#include "private/schema-private.h"

static gboolean
is_all_null (const HwSchema *schema, const HwJson *value)
{
  if (value->kind != HW_JSON_OBJECT)
    return value->kind == HW_JSON_NULL;
  for (guint i = 0; i < hw_json_length (value); i++) {
    const HwSchemaProperty *property = hw_schema_find_property (schema, hw_json_key_at (value, i));

    /* Under a key that the caller chose, as in a row, null is data. */
    if (property == NULL || !is_all_null (property->schema, hw_json_at (value, i)))
      return FALSE;
  }
  return hw_json_length (value) > 0;
}

/* Whether {} is a way to ask for the defaults of the object's members. */
static gboolean
stands_for_defaults (const HwSchema *schema)
{
  gboolean has_default = FALSE;

  for (guint i = 0; i < schema->properties->len; i++) {
    const HwSchemaProperty *property = &g_array_index (schema->properties, HwSchemaProperty, i);

    if (property->required)
      return FALSE;
    has_default |= property->schema->fallback != NULL;
  }
  return has_default;
}

gboolean
hw_schema_is_unset (const HwSchemaProperty *property, const HwJson *value)
{
  gboolean takes_null = (property->schema->types & 1U << HW_JSON_NULL) != 0;

  if (value->kind == HW_JSON_NULL)
    return !property->required || (!takes_null && property->schema->types != 0);
  if (property->required || stands_for_defaults (property->schema))
    return FALSE;
  return is_all_null (property->schema, value);
}

static gboolean
is_empty (const HwSchema *schema, const HwJson *value)
{
  switch (value->kind) {
  case HW_JSON_NULL:
    return TRUE;
  case HW_JSON_STRING:
    return value->length == 0;
  case HW_JSON_ARRAY:
    return hw_json_length (value) == 0;
  case HW_JSON_OBJECT:
    break;
  default:
    return FALSE;
  }
  for (guint i = 0; i < hw_json_length (value); i++) {
    const HwSchemaProperty *property = hw_schema_find_property (schema, hw_json_key_at (value, i));

    if (property == NULL || hw_json_kind (hw_json_at (value, i)) == HW_JSON_STRING
        || !is_empty (property->schema, hw_json_at (value, i)))
      return FALSE;
  }
  return TRUE;
}

gboolean
hw_schema_narrows_nothing (const HwSchemaProperty *property, const HwJson *value)
{
  static const char *const names[] = { "cursor", "filter", "filters", "order", "order_by", NULL };

  return !property->required && g_strv_contains (names, property->name)
         && is_empty (property->schema, value);
}

static gboolean
holds_only_nulls (const HwJson *value)
{
  if (value->kind != HW_JSON_OBJECT)
    return value->kind == HW_JSON_NULL;
  for (guint i = 0; i < hw_json_length (value); i++)
    if (!holds_only_nulls (hw_json_at (value, i)))
      return FALSE;
  return hw_json_length (value) > 0;
}

static void
drop_null_members (HwJson *value)
{
  gboolean has_test = FALSE;

  for (guint i = 0; i < hw_json_length (value); i++) {
    drop_null_members (hw_json_edit_at (value, i));
    has_test |= g_strcmp0 (hw_json_key_at (value, i), "key") != 0
                && !holds_only_nulls (hw_json_at (value, i));
  }
  /* A condition that tests nothing keeps its nulls, so that its refusal can name them. */
  if (value->kind != HW_JSON_OBJECT || !has_test)
    return;
  for (guint i = hw_json_length (value); i-- > 0;)
    if (holds_only_nulls (hw_json_at (value, i)))
      hw_json_free (hw_json_steal (value, hw_json_key_at (value, i)));
}

/* The filter's schema leaves its conditions open, to stay small. Their nulls must go here all the
 * same, or they would change the digest of a call. A null beside the clauses has to stay and be
 * refused: whoever sends {"must": [...], "deleted_at": null} means fewer rows than must gives. */
void
hw_schema_drop_condition_nulls (const HwSchemaProperty *property, HwJson *value)
{
  if (strcmp (property->name, "filter") != 0
      || hw_schema_find_property (property->schema, "must") == NULL)
    return;
  for (guint i = 0; i < hw_json_length (value); i++)
    drop_null_members (hw_json_edit_at (value, i));
}
