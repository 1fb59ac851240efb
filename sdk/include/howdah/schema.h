/* JSON Schema validation, for the keywords that tool manifests use. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwSchemaMode:
 * @HW_SCHEMA_STRICT: unknown fields are refused wherever `additionalProperties` is false
 * @HW_SCHEMA_LENIENT: unknown fields are dropped
 *
 * Since: 1.0
 */
typedef enum {
  HW_SCHEMA_STRICT,
  HW_SCHEMA_LENIENT,
} HwSchemaMode;

/**
 * hw_schema_new:
 *
 * Compiles a schema. A keyword that would not be enforced is an error.
 *
 * Returns: (transfer full) (nullable): the schema
 * Since: 1.0
 */
HW_API HwSchema *hw_schema_new (const HwJson *definition, GError **error);

/**
 * hw_schema_free:
 * @schema: (transfer full) (nullable): a schema
 *
 * Since: 1.0
 */
HW_API void hw_schema_free (HwSchema *schema);

/**
 * hw_schema_check:
 *
 * Returns: whether @value conforms as it stands; the error names the field and the rule
 * Since: 1.0
 */
HW_API gboolean hw_schema_check (const HwSchema *schema, const HwJson *value, GError **error);

/**
 * hw_schema_apply:
 *
 * Makes @arguments conform, or says why it cannot: fills in defaults, parses a string where the
 * schema wants another type, and takes null for an absent field.
 *
 * Returns: whether @arguments now conforms
 * Since: 1.0
 */
HW_API gboolean hw_schema_apply (const HwSchema *schema, HwJson *arguments, HwSchemaMode mode,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwSchema, hw_schema_free)

G_END_DECLS
