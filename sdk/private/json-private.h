/* The inside of HwJson, for the SDK and the host. */
#pragma once

#include <howdah/json.h>

/* The contract's bounds, in both directions. */
#define HW_MAX_BYTES ((gsize) 1024 * 1024)
#define HW_MAX_DEPTH 12
#define HW_MAX_FIELDS 512
#define HW_MAX_ITEMS 10000
#define HW_MAX_CHARACTERS 100000

/* How U+0000 is held inside a string: an overlong form that valid UTF-8 never contains. */
#define HW_JSON_NUL "\xC0\x80"

typedef struct {
  char *key; /* NULL in an array */
  HwJson *value;
} HwJsonMember;

struct HwJson {
  HwJsonMember *members;
  guint32 length; /* children of a container; bytes of text otherwise */
  guint8 kind;
  /* Non-zero for a container that is still the finished text it was made from, which is how
   * rows reach the wire without a node per cell. The first look inside parses it. */
  guint8 rendered_depth;
  char text[];
};

/* g_string_append_len() for the loops that run once a cell: before GLib 2.76 it is not inline. */
static inline void
hw_string_append (GString *string, const char *text, gsize length)
{
  if (G_UNLIKELY (string->len + length >= string->allocated_len)) {
    g_string_append_len (string, text, (gssize) length);
    return;
  }
  memcpy (string->str + string->len, text, length);
  string->len += length;
  string->str[string->len] = '\0';
}

/* Trusts that @text suits @kind. */
HwJson *hw_json_new_scalar (HwJsonKind kind, const char *text, gsize length);
/* Trusts that @text is a compact object within the bounds, nested @depth levels at most. */
HwJson *hw_json_new_rendered (const char *text, gsize length, guint depth);
/* Takes @key and @value, and does not look for a duplicate. */
HwJson *hw_json_push (HwJson *container, char *key, HwJson *value);
/* Returns the members sorted by key; g_free() it. */
HwJsonMember *hw_json_sort_members (const HwJson *object);
/* Holds a value that will lie @outer_depth levels deep against every bound but the size. */
gboolean hw_json_check_shape (const HwJson *value, guint outer_depth, GError **error);
/* The length of the compact text; with @ascii, as if every other character were escaped. */
gsize hw_json_measure (const HwJson *value, gboolean ascii);

HW_API void hw_json_write_string (GString *output, const char *text, gsize length);
/* Frees the child at @index and takes @value in its place. */
HW_API HwJson *hw_json_replace_at (HwJson *container, guint index, HwJson *value);
HW_API HwJson *hw_json_edit_at (HwJson *container, guint index);

/* Appends @text, and spells out each character that could hide or reorder it. */
HW_API void hw_append_visible (GString *output, const char *text, gboolean keep_lines);
