/* The contract's bounds on arguments and results. */
#include "private/json-private.h"

#include <howdah/error.h>

typedef struct {
  const char *variant;
  const char *rule;
  const char *hint;
} Bound;

static const Bound size_bound = { "payload_exceeds_the_1_mib_mcp_limit", "is larger than 1 MiB",
                                  "Split the work over several smaller calls." };
static const Bound depth_bound = { "payload_exceeds_the_maximum_nesting_depth_of_12",
                                   "is nested deeper than 12 levels",
                                   "Flatten it, or send a deep json cell as {\"$json\": text}." };
static const Bound fields_bound = {
  "payload_object_exceeds_512_fields", "has an object with more than 512 fields",
  "Use fewer fields, or send a wide json cell as {\"$json\": text}."
};
static const Bound items_bound = { "payload_array_exceeds_10_000_items",
                                   "has an array with more than 10,000 items",
                                   "Split the items over several calls." };
static const Bound characters_bound = { "payload_string_exceeds_100_000_characters",
                                        "has a string of more than 100,000 characters",
                                        "Shorten the text, or split it." };
static const Bound nul_bound = { "argument_format",
                                 "has the character U+0000, which PostgreSQL cannot store as text",
                                 "Remove it; binary data goes into bytea as \\x and hex digits." };

typedef struct {
  gsize ceiling; /* the text cannot be longer than this */
  const char *field;
  gboolean below_field;
} Walk;

static const Bound *
check_text (Walk *walk, const char *text, gsize length)
{
  walk->ceiling += 6 * length + 4;
  if (memchr (text, HW_JSON_NUL[0], length) != NULL)
    return &nul_bound;
  if (length > HW_MAX_CHARACTERS && g_utf8_strlen (text, (gssize) length) > HW_MAX_CHARACTERS)
    return &characters_bound;
  return NULL;
}

static const Bound *
check_value (Walk *walk, const HwJson *value, guint depth)
{
  if (value->rendered_depth > 0) {
    walk->ceiling += 3 * (gsize) value->length + 1;
    return depth + value->rendered_depth > HW_MAX_DEPTH ? &depth_bound : NULL;
  }
  if (value->kind < HW_JSON_ARRAY)
    return check_text (walk, value->text, value->length);
  if (depth >= HW_MAX_DEPTH)
    return &depth_bound;
  if (value->length > (value->kind == HW_JSON_OBJECT ? HW_MAX_FIELDS : HW_MAX_ITEMS))
    return value->kind == HW_JSON_OBJECT ? &fields_bound : &items_bound;

  walk->ceiling += 3;
  for (guint i = 0; i < value->length; i++) {
    const char *key = value->members[i].key;
    const Bound *broken = key != NULL ? check_text (walk, key, strlen (key)) : NULL;

    if (broken != NULL)
      return broken;
    broken = check_value (walk, value->members[i].value, depth + 1);
    if (broken != NULL) {
      /* Only the outermost key is ours to repeat; the caller chose the others. */
      walk->below_field = walk->below_field || walk->field != NULL;
      walk->field = key;
      return broken;
    }
  }
  return NULL;
}

static gboolean
report (const Walk *walk, const Bound *broken, GError **error)
{
  g_autofree char *field = NULL;

  if (broken == NULL)
    return TRUE;
  if (walk->field != NULL) {
    field = g_strdup_printf ("%.64s%s", walk->field, walk->below_field ? ".*" : "");
    hw_fail_field (error, HW_CODE_VALIDATION, field, broken->hint, "\"%s\" %s", field,
                   broken->rule);
  } else {
    hw_fail (error, HW_CODE_VALIDATION, broken->hint, "the payload %s", broken->rule);
  }
  hw_error_set_variant (error, broken->variant);
  return FALSE;
}

gboolean
hw_json_check_shape (const HwJson *value, guint outer_depth, GError **error)
{
  Walk walk = { 0 };

  return report (&walk, check_value (&walk, value, outer_depth), error);
}

gboolean
hw_json_check_bounds (const HwJson *value, GError **error)
{
  Walk walk = { 0 };
  const Bound *broken = value != NULL ? check_value (&walk, value, 0) : NULL;

  /* Nearly every payload is too small to need measuring. */
  if (broken == NULL && walk.ceiling > HW_MAX_BYTES && hw_json_measure (value, TRUE) > HW_MAX_BYTES)
    broken = &size_bound;
  return report (&walk, broken, error);
}
