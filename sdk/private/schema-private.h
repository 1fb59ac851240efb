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
  const HwJson *type, *choices, *fallback;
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
