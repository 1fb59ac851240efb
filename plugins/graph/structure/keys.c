#include "keys.h"

#define FIRST_SLOTS 16
#define GOLDEN_RATIO G_GUINT64_CONSTANT (0x9E3779B97F4A7C15)

typedef struct {
  gint64 integer;
  const char *text; /* NULL for an integer */
} Key;

void
keys_clear (Keys *keys)
{
  g_free (keys->slots);
  g_free (keys->values);
  g_free (keys->texts);
}

/* A build spends much of its time here, and strtoll() takes four times as long. */
static inline gboolean
read_key (const Keys *keys, const char *text, Key *key)
{
  gboolean negative = text != NULL && *text == '-';
  guint64 size = 0;
  int count = 0;

  *key = (Key){ .text = keys->integers ? NULL : text };
  if (text == NULL || !keys->integers)
    return text != NULL;
  for (text += negative; (guchar) (text[count] - '0') < 10; count++)
    size = size * 10 + (guint) (text[count] - '0');
  key->integer = (gint64) (negative ? -size : size);
  return count > 0 && count < 20 && text[count] == '\0' && size <= (guint64) G_MAXINT64 + negative;
}

static inline Key
get_key (const Keys *keys, guint32 number)
{
  return (Key){ keys->values[number], keys->integers ? NULL : keys->texts + keys->values[number] };
}

/* Files depend on this. */
static inline guint32
hash (Key key)
{
  guint64 bits = key.text != NULL ? 0 : (guint64) key.integer;

  for (const char *next = key.text; next != NULL && *next != '\0'; next++)
    bits = (bits ^ bits >> 29 ^ (guchar) *next) * GOLDEN_RATIO;
  bits *= GOLDEN_RATIO;
  return (guint32) ((bits ^ bits >> 32) * GOLDEN_RATIO >> 32);
}

/* Returns the slot that has @key, or else the empty one where it belongs. */
static inline guint32 *
probe (const Keys *keys, Key key)
{
  for (guint32 place = hash (key);; place++) {
    guint32 *slot = &keys->slots[place & (keys->n_slots - 1)];

    if (*slot == 0
        || (key.text != NULL ? strcmp (keys->texts + keys->values[*slot - 1], key.text) == 0
                             : keys->values[*slot - 1] == key.integer))
      return slot;
  }
}

guint32
keys_find (const Keys *keys, const char *text)
{
  Key key;

  return keys->count > 0 && read_key (keys, text, &key) ? *probe (keys, key) - 1 : NO_NODE;
}

void
keys_prefetch (const Keys *keys, const char *const *texts, guint count, guint stride)
{
  const guint32 *slots[KEYS_AHEAD];
  guint n_slots = 0;
  Key key;

  for (gsize i = 0; keys->count > 0 && i < count; i++) {
    if (read_key (keys, texts[i * stride], &key)) {
      slots[n_slots] = &keys->slots[hash (key) & (keys->n_slots - 1)];
      __builtin_prefetch (slots[n_slots++]);
    }
  }
  for (guint i = 0; i < n_slots; i++)
    __builtin_prefetch (&keys->values[*slots[i] - (*slots[i] != 0)]);
}

guint32
keys_get_room (const Keys *keys)
{
  return keys->n_slots / 8 * 5;
}

static void
grow (Keys *keys)
{
  keys->n_slots = MAX (2 * keys->n_slots, FIRST_SLOTS);
  keys->values = g_renew (gint64, keys->values, keys_get_room (keys));
  g_free (keys->slots);
  keys->slots = g_new0 (guint32, keys->n_slots);
  for (guint32 number = 0; number < keys->count; number++) {
    guint32 place = hash (get_key (keys, number));

    while (keys->slots[place & (keys->n_slots - 1)] != 0)
      place++;
    keys->slots[place & (keys->n_slots - 1)] = number + 1;
  }
}

static gint64
keep_text (Keys *keys, const char *text)
{
  gsize start = keys->text_size, size = strlen (text) + 1;

  keys->text_size += size;
  if (keys->text_size > keys->text_room) {
    keys->text_room = 2 * keys->text_size;
    keys->texts = g_realloc (keys->texts, keys->text_room);
  }
  memcpy (keys->texts + start, text, size);
  return (gint64) start;
}

guint32
keys_add (Keys *keys, const char *text)
{
  guint32 *slot;
  Key key;

  if (!read_key (keys, text, &key))
    return NO_NODE;
  if (keys->count == keys_get_room (keys))
    grow (keys);
  slot = probe (keys, key);
  if (*slot == 0) {
    keys->values[keys->count] = key.text != NULL ? keep_text (keys, key.text) : key.integer;
    *slot = ++keys->count;
  }
  return *slot - 1;
}

const char *
keys_get (const Keys *keys, guint32 number, char *buffer)
{
  return keys->integers ? hw_format_digits (buffer, keys->values[number])
                        : keys->texts + keys->values[number];
}

gsize
keys_measure (const Keys *keys)
{
  return keys->n_slots * sizeof *keys->slots + keys->count * sizeof *keys->values + keys->text_size;
}

gboolean
keys_are_sound (const Keys *keys)
{
  gboolean sound = (keys->n_slots & (keys->n_slots - 1)) == 0 && keys->count <= keys_get_room (keys)
                   && (keys->text_size == 0 || keys->texts[keys->text_size - 1] == '\0');
  guint32 taken = 0;

  for (guint32 i = 0; i < keys->n_slots; i++) {
    sound &= keys->slots[i] <= keys->count;
    taken += keys->slots[i] != 0;
  }
  for (guint32 i = 0; !keys->integers && i < keys->count; i++)
    sound &= (guint64) keys->values[i] < keys->text_size;
  return sound && taken == keys->count;
}
