/* A compiled schema, shared by the compiler and the validator. */
#pragma once

#include <howdah/schema.h>

/* A schema's types are a set of (1 << HwJsonKind), and this. */
#define HW_SCHEMA_INTEGER (1U << 8)

typedef struct {
  const char *name;
  HwSchema *schema;
  gboolean required;
} HwSchemaProperty;

/* The HwJson members point into the root's own copy of the definition. Limits that the
 * definition leaves out are NULL. */
struct HwSchema {
  HwJson *definition; /* on the root only */
  guint types;        /* 0 admits any */
  const HwJson *type, *choices, *fallback, *description;
  const HwJson *minimum, *maximum, *above, *below, *multiple_of;
  const HwJson *shortest, *longest; /* in characters, items or members */
  GRegex *pattern;
  gboolean unique_items;
  HwSchema *items;
  GArray *properties;
  gboolean closed;
  HwSchema *other_properties;
  GPtrArray *alternatives;
};

const HwSchemaProperty *hw_schema_find_property (const HwSchema *schema, const char *name);

/* Whether @value is a null, or an object of nulls, that stands for no value. */
gboolean hw_schema_is_unset (const HwSchemaProperty *property, const HwJson *value);
/* Whether it is an empty cursor, filter or order. */
gboolean hw_schema_narrows_nothing (const HwSchemaProperty *property, const HwJson *value);
/* If it is a filter, drops the null members of its conditions. */
void hw_schema_drop_condition_nulls (const HwSchemaProperty *property, HwJson *value);

/* hw_schema_apply() for a tool that only reads, where an empty cursor, filter or order is absent
 * too. On a write, an empty filter must never come to mean all rows. */
HW_API gboolean hw_schema_apply_to_read (const HwSchema *schema, HwJson *arguments,
                                         HwSchemaMode mode, GError **error);
