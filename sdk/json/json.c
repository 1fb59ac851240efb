/* The JSON tree.
 *
 * Howdah has its own because json-glib changes what it carries: it turns 2^64 into -1 and 19.99
 * into 19.989999999999998, cuts strings at U+0000, accepts duplicate keys and crashes on deep
 * nesting. Here a number is never anything but the digits that it came with. */
#include "private/json-private.h"

#include <math.h>

#define FIRST_CAPACITY 4

static gboolean
is_container (const HwJson *value)
{
  return value != NULL && (value->kind == HW_JSON_ARRAY || value->kind == HW_JSON_OBJECT);
}

/* Turns rendered text into children. What the value means stays the same, hence the const. */
static HwJson *
open_container (const HwJson *container)
{
  HwJson *self = (HwJson *) container;

  if (G_UNLIKELY (self->rendered_depth > 0)) {
    g_autoptr (HwJson) parsed = hw_json_parse (self->text, self->length, NULL);

    self->rendered_depth = 0;
    self->length = 0;
    g_return_val_if_fail (parsed != NULL, self);
    self->members = g_steal_pointer (&parsed->members);
    self->length = parsed->length;
    parsed->length = 0;
  }
  return self;
}

HwJson *
hw_json_new_scalar (HwJsonKind kind, const char *text, gsize length)
{
  HwJson *value = g_malloc (sizeof (HwJson) + length + 1);

  value->members = NULL;
  value->length = (guint32) length;
  value->kind = (guint8) kind;
  value->rendered_depth = 0;
  memcpy (value->text, text, length);
  value->text[length] = '\0';
  return value;
}

HwJson *
hw_json_new_rendered (const char *text, gsize length, guint depth)
{
  HwJson *value = hw_json_new_scalar (HW_JSON_OBJECT, text, length);

  value->rendered_depth = (guint8) depth;
  return value;
}

HwJson *
hw_json_new_null (void)
{
  return hw_json_new_scalar (HW_JSON_NULL, "null", 4);
}

HwJson *
hw_json_new_boolean (gboolean value)
{
  const char *text = value ? "true" : "false";

  return hw_json_new_scalar (HW_JSON_BOOLEAN, text, strlen (text));
}

HwJson *
hw_json_new_integer (gint64 value)
{
  char text[24];

  g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, value);
  return hw_json_new_scalar (HW_JSON_NUMBER, text, strlen (text));
}

HwJson *
hw_json_new_double (double value)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (isnan (value))
    return hw_json_new_string ("NaN");
  if (isinf (value))
    return hw_json_new_string (value > 0 ? "Infinity" : "-Infinity");

  /* The fewest digits that read back as the same double, as JavaScript writes it. */
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, formats[i], value), NULL) == value)
      break;
  return hw_json_new_scalar (HW_JSON_NUMBER, text, strlen (text));
}

HwJson *
hw_json_new_string (const char *text)
{
  g_autofree char *mended = NULL;

  if (text == NULL)
    return hw_json_new_null ();
  if (!g_utf8_validate (text, -1, NULL))
    text = mended = g_utf8_make_valid (text, -1);
  return hw_json_new_scalar (HW_JSON_STRING, text, strlen (text));
}

HwJson *
hw_json_new_array (void)
{
  return hw_json_new_scalar (HW_JSON_ARRAY, "", 0);
}

HwJson *
hw_json_new_object (void)
{
  return hw_json_new_scalar (HW_JSON_OBJECT, "", 0);
}

HwJson *
hw_json_copy (const HwJson *value)
{
  HwJson *copy;

  if (value == NULL)
    return hw_json_new_null ();
  if (value->rendered_depth > 0)
    return hw_json_new_rendered (value->text, value->length, value->rendered_depth);
  if (!is_container (value))
    return hw_json_new_scalar (value->kind, value->text, value->length);

  copy = hw_json_new_scalar (value->kind, "", 0);
  for (guint i = 0; i < value->length; i++)
    hw_json_push (copy, g_strdup (value->members[i].key), hw_json_copy (value->members[i].value));
  return copy;
}

void
hw_json_free (HwJson *value)
{
  if (value == NULL)
    return;
  for (guint i = 0; value->members != NULL && i < value->length; i++) {
    g_free (value->members[i].key);
    hw_json_free (value->members[i].value);
  }
  g_free (value->members);
  g_free (value);
}

HwJsonKind
hw_json_kind (const HwJson *value)
{
  return value != NULL ? value->kind : HW_JSON_NULL;
}

const char *
hw_json_as_string (const HwJson *value)
{
  return hw_json_kind (value) == HW_JSON_STRING ? value->text : NULL;
}

const char *
hw_json_as_digits (const HwJson *value)
{
  return hw_json_kind (value) == HW_JSON_NUMBER ? value->text : NULL;
}

gint64
hw_json_as_integer (const HwJson *value, gint64 fallback)
{
  gint64 integer;
  double number;

  if (hw_json_kind (value) != HW_JSON_NUMBER)
    return fallback;
  if (g_ascii_string_to_signed (value->text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    return integer;

  /* 5.0 and 1e2 are whole too, as far as a double is exact. */
  number = g_ascii_strtod (value->text, NULL);
  return number == floor (number) && fabs (number) < 0x1p53 ? (gint64) number : fallback;
}

double
hw_json_as_double (const HwJson *value, double fallback)
{
  return hw_json_kind (value) == HW_JSON_NUMBER ? g_ascii_strtod (value->text, NULL) : fallback;
}

gboolean
hw_json_as_boolean (const HwJson *value)
{
  return hw_json_kind (value) == HW_JSON_BOOLEAN && value->text[0] == 't';
}

guint
hw_json_length (const HwJson *container)
{
  return is_container (container) ? open_container (container)->length : 0;
}

const HwJson *
hw_json_at (const HwJson *container, guint index)
{
  return index < hw_json_length (container) ? container->members[index].value : NULL;
}

HwJson *
hw_json_edit_at (HwJson *container, guint index)
{
  return (HwJson *) hw_json_at (container, index);
}

const char *
hw_json_key_at (const HwJson *object, guint index)
{
  return index < hw_json_length (object) ? object->members[index].key : NULL;
}

/* A linear search: objects are small, and there is no hash for hostile keys to collide in. */
static HwJsonMember *
find_member (const HwJson *object, const char *key)
{
  guint length = hw_json_kind (object) == HW_JSON_OBJECT ? hw_json_length (object) : 0;

  for (guint i = 0; i < length; i++)
    if (object->members[i].key[0] == key[0] && strcmp (object->members[i].key, key) == 0)
      return &object->members[i];
  return NULL;
}

const HwJson *
hw_json_get (const HwJson *object, const char *key)
{
  const HwJsonMember *member = find_member (object, key);

  return member != NULL ? member->value : NULL;
}

const char *
hw_json_get_string (const HwJson *object, const char *key)
{
  return hw_json_as_string (hw_json_get (object, key));
}

HwJson *
hw_json_edit (HwJson *object, const char *key)
{
  return (HwJson *) hw_json_get (object, key);
}

gboolean
hw_json_contains (const HwJson *array, const char *text)
{
  for (guint i = 0; i < hw_json_length (array); i++)
    if (text != NULL && g_strcmp0 (hw_json_string_at (array, i), text) == 0)
      return TRUE;
  return FALSE;
}

gboolean
hw_json_equal (const HwJson *first, const HwJson *second)
{
  if (hw_json_kind (first) != hw_json_kind (second))
    return FALSE;
  if (hw_json_kind (first) == HW_JSON_NULL)
    return TRUE;
  if (!is_container (first))
    return strcmp (first->text, second->text) == 0;
  if (hw_json_length (first) != hw_json_length (second))
    return FALSE;

  for (guint i = 0; i < first->length; i++) {
    const char *key = first->members[i].key;
    const HwJson *other = key != NULL ? hw_json_get (second, key) : hw_json_at (second, i);

    if (other == NULL || !hw_json_equal (first->members[i].value, other))
      return FALSE;
  }
  return TRUE;
}

HwJson *
hw_json_push (HwJson *container, char *key, HwJson *value)
{
  guint length = container->length;

  /* The capacity is the next power of two, so it needs no field. */
  if (length == 0 || (length >= FIRST_CAPACITY && (length & (length - 1)) == 0))
    container->members =
        g_renew (HwJsonMember, container->members, MAX (2 * length, FIRST_CAPACITY));
  container->members[container->length++] = (HwJsonMember){ key, value };
  return value;
}

HwJson *
hw_json_replace_at (HwJson *container, guint index, HwJson *value)
{
  hw_json_free (container->members[index].value);
  container->members[index].value = value;
  return value;
}

HwJson *
hw_json_set (HwJson *object, const char *key, HwJson *value)
{
  const HwJsonMember *member = find_member (object, key);

  g_return_val_if_fail (hw_json_kind (object) == HW_JSON_OBJECT && value != NULL, NULL);

  if (member != NULL)
    return hw_json_replace_at (object, (guint) (member - object->members), value);
  return hw_json_push (object, g_strdup (key), value);
}

void
hw_json_set_string (HwJson *object, const char *key, const char *text)
{
  if (text != NULL)
    hw_json_set (object, key, hw_json_new_string (text));
}

void
hw_json_set_integer (HwJson *object, const char *key, gint64 value)
{
  hw_json_set (object, key, hw_json_new_integer (value));
}

void
hw_json_set_boolean (HwJson *object, const char *key, gboolean value)
{
  hw_json_set (object, key, hw_json_new_boolean (value));
}

HwJson *
hw_json_set_object (HwJson *object, const char *key)
{
  return hw_json_set (object, key, hw_json_new_object ());
}

HwJson *
hw_json_set_array (HwJson *object, const char *key)
{
  return hw_json_set (object, key, hw_json_new_array ());
}

void
hw_json_merge (HwJson *object, const HwJson *source)
{
  for (guint i = 0; hw_json_key_at (source, i) != NULL; i++)
    hw_json_set (object, hw_json_key_at (source, i), hw_json_copy (hw_json_at (source, i)));
}

HwJson *
hw_json_steal (HwJson *object, const char *key)
{
  HwJsonMember *member = find_member (object, key);
  HwJson *value;

  if (member == NULL)
    return NULL;
  value = member->value;
  g_free (member->key);
  object->length--;
  memmove (member, member + 1,
           (gsize) (object->members + object->length - member) * sizeof *member);
  return value;
}

HwJson *
hw_json_append (HwJson *array, HwJson *value)
{
  g_return_val_if_fail (hw_json_kind (array) == HW_JSON_ARRAY && value != NULL, NULL);

  return hw_json_push (array, NULL, value);
}

static int
compare_keys (const void *first, const void *second)
{
  return strcmp (((const HwJsonMember *) first)->key, ((const HwJsonMember *) second)->key);
}

HwJsonMember *
hw_json_sort_members (const HwJson *object)
{
  guint length = hw_json_length (object);
  HwJsonMember *sorted = g_memdup2 (object->members, length * sizeof *sorted);

  if (length > 1)
    qsort (sorted, length, sizeof *sorted, compare_keys);
  return sorted;
}
