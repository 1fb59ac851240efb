/* What a type keeps of a value: a tree with a leaf for each scalar that the type is made of, and a
 * walk that takes the text of an array, a range or a composite apart as PostgreSQL does. */
#include "internal.h"

#define SPACES " \t\n\r\v\f"

void
hw_precision_clear (HwPrecision *precision)
{
  for (guint i = 0; i < precision->n_parts; i++)
    hw_precision_clear (&precision->parts[i]);
  g_free (precision->parts);
  *precision = (HwPrecision){ .input = HW_INPUT_EXACT };
}

void
hw_precision_free (HwPrecision *precision)
{
  if (precision != NULL)
    hw_precision_clear (precision);
  g_free (precision);
}

static void
make_container (HwPrecision *precision, HwInput input, guint n_parts)
{
  *precision =
      (HwPrecision){ .input = input, .n_parts = n_parts, .parts = g_new0 (HwPrecision, n_parts) };
}

/* Spares the walk through text[] and its like. */
static void
prune (HwPrecision *precision)
{
  for (guint i = 0; i < precision->n_parts; i++)
    if (precision->parts[i].input != HW_INPUT_EXACT)
      return;
  hw_precision_clear (precision);
}

static gboolean
resolve_oid (HwConnection *connection, Oid oid, int modifier, HwPrecision *precision,
             GError **error)
{
  HwType type;

  if (!hw_type_resolve (connection, oid, &type, error))
    return FALSE;
  return hw_precision_resolve (connection, &type, modifier, precision, error);
}

/* Not kept with the type, since a composite can gain a field at any time. */
static gboolean
resolve_parts (HwConnection *connection, const HwType *type, int modifier, HwPrecision *precision,
               GError **error)
{
  g_autoptr (HwResult) parts = hw_connection_query_catalog (
      connection, "describe-parts.sql", HW_PARAMETERS (HW_DIGITS (type->base)), error);

  if (parts == NULL)
    return FALSE;
  make_container (precision, type->input, hw_result_count_rows (parts));
  for (guint i = 0; i < precision->n_parts; i++) {
    Oid part = (Oid) hw_result_get_integer (parts, i, "type");
    int own_modifier = (int) hw_result_get_integer (parts, i, "modifier");

    if (!resolve_oid (connection, part, MAX (modifier, own_modifier), &precision->parts[i], error))
      return FALSE;
  }
  prune (precision);
  return TRUE;
}

gboolean
hw_precision_resolve (HwConnection *connection, const HwType *type, int modifier,
                      HwPrecision *precision, GError **error)
{
  HwPrecision *element = precision;

  /* A domain takes no modifier of its own, so at most one of the two is set. */
  modifier = MAX (modifier, type->modifier);
  if (type->array) {
    make_container (precision, HW_INPUT_ARRAY, 1);
    element = precision->parts;
  }
  if (type->input < HW_INPUT_ARRAY)
    *element = (HwPrecision){ .input = type->input, .modifier = modifier, .money = type->money };
  else if (!resolve_parts (connection, type, modifier, element, error))
    return FALSE;
  if (type->array)
    prune (precision);
  return TRUE;
}

HwPrecision *
hw_precision_new (HwConnection *connection, const char *type_sql, GError **error)
{
  g_autofree char *sql = g_strconcat ("SELECT NULL::", type_sql, NULL);
  g_auto (HwRoundTrip) trip = { .shape_sql = sql };
  g_autoptr (HwPrecision) precision = g_new0 (HwPrecision, 1);

  if (!hw_round_trip_run (connection, &trip, error))
    return NULL;
  if (!resolve_oid (connection, PQftype (trip.shape, 0), PQfmod (trip.shape, 0), precision, error))
    return NULL;
  return g_steal_pointer (&precision);
}

/* Reads up to one of @ends outside quotes, and returns where that is. In an array, spaces outside
 * quotes do not count at the end; elsewhere, a doubled quote is a quote. */
static const char *
read_part (const char *text, const char *ends, gboolean in_array, GString *part)
{
  gboolean quoted = FALSE;
  gsize counted = 0;

  g_string_truncate (part, 0);
  for (; *text != '\0' && (quoted || strchr (ends, *text) == NULL); text++) {
    gboolean escaped = (*text == '\\' && text[1] != '\0')
                       || (quoted && !in_array && text[0] == '"' && text[1] == '"');

    if (!escaped && *text == '"') {
      quoted = !quoted;
      continue;
    }
    text += escaped;
    g_string_append_c (part, *text);
    if (quoted || escaped || !in_array || !g_ascii_isspace (*text))
      counted = part->len;
  }
  g_string_truncate (part, counted);
  return text;
}

static const char *
walk_array (const HwPrecision *element, const char *text, HwScalarCheck check)
{
  g_autoptr (GString) part = g_string_new (NULL);

  /* Any bounds come before the first brace. */
  text += strcspn (text, "{");
  for (;;) {
    const char *start = text + strspn (text, "{}," SPACES);
    const char *objection;

    if (*start == '\0')
      return NULL;
    text = read_part (start, ",}", TRUE, part);
    if (*start != '"' && g_ascii_strcasecmp (part->str, "NULL") == 0)
      continue;
    objection = hw_precision_walk (element, part->str, check);
    if (objection != NULL)
      return objection;
  }
}

/* The fields of a composite, or the bounds of each range in @text. An empty one is NULL. */
static const char *
walk_fields (const HwPrecision *precision, const char *text, HwScalarCheck check)
{
  g_autoptr (GString) part = g_string_new (NULL);
  gboolean composite = precision->input == HW_INPUT_COMPOSITE;
  guint field = 0;

  text += strcspn (text, "[(");
  while (*text != '\0' && field < precision->n_parts) {
    const char *objection = NULL;

    text = read_part (text + 1, composite ? ",)" : ",)]", FALSE, part);
    if (part->len > 0)
      objection = hw_precision_walk (&precision->parts[field], part->str, check);
    if (objection != NULL)
      return objection;
    field += composite;
    if (*text != ',')
      text += strcspn (text, "[(");
  }
  return NULL;
}

const char *
hw_precision_walk (const HwPrecision *precision, const char *text, HwScalarCheck check)
{
  switch (precision->input) {
  case HW_INPUT_EXACT:
    return NULL;
  case HW_INPUT_ARRAY:
    return walk_array (precision->parts, text, check);
  case HW_INPUT_RANGE:
  case HW_INPUT_COMPOSITE:
    return walk_fields (precision, text, check);
  default:
    return check (precision, text);
  }
}

const char *
hw_precision_find_loss (const HwPrecision *precision, const char *text, gsize length)
{
  char nearby[128];
  g_autofree char *allocated = NULL;

  if (precision->input == HW_INPUT_EXACT)
    return NULL;
  if (length >= sizeof nearby) {
    allocated = g_strndup (text, length);
    return hw_precision_walk (precision, allocated, hw_scalar_find_loss);
  }
  /* A bulk load comes here for every cell. */
  memcpy (nearby, text, length);
  nearby[length] = '\0';
  return hw_precision_walk (precision, nearby, hw_scalar_find_loss);
}
