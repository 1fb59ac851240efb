/* Strict JSON that keeps numbers as text. A value owns its children. Every reader accepts NULL
 * and treats it as JSON null, so that lookups can be chained. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwJsonKind:
 *
 * The six kinds of JSON value.
 *
 * Since: 1.0
 */
typedef enum {
  HW_JSON_NULL,
  HW_JSON_BOOLEAN,
  HW_JSON_NUMBER,
  HW_JSON_STRING,
  HW_JSON_ARRAY,
  HW_JSON_OBJECT,
} HwJsonKind;

/**
 * HwJsonStyle:
 * @HW_JSON_COMPACT: no white space, members in the order of insertion
 * @HW_JSON_PRETTY: indented by two spaces
 * @HW_JSON_CANONICAL: compact with members sorted by key, for digests
 *
 * Since: 1.0
 */
typedef enum {
  HW_JSON_COMPACT,
  HW_JSON_PRETTY,
  HW_JSON_CANONICAL,
} HwJsonStyle;

/**
 * hw_json_parse:
 * @length: the length of @text in bytes, or -1 if it ends in NUL
 *
 * Reads exactly one RFC 8259 document. Duplicate keys, lone surrogates, invalid UTF-8 and nesting
 * beyond 128 levels are errors. U+0000 is held as the bytes C0 80, so that it never cuts a C
 * string short; hw_json_check_bounds() refuses it.
 *
 * Returns: (transfer full) (nullable): the document
 * Since: 1.0
 */
HW_API HwJson *hw_json_parse (const char *text, gssize length, GError **error);

/**
 * hw_json_new_null:
 *
 * Returns: (transfer full): JSON null
 * Since: 1.0
 */
HW_API HwJson *hw_json_new_null (void);

/**
 * hw_json_new_boolean:
 *
 * Returns: (transfer full): JSON true or false
 * Since: 1.0
 */
HW_API HwJson *hw_json_new_boolean (gboolean value);

/**
 * hw_json_new_integer:
 *
 * Returns: (transfer full): a number
 * Since: 1.0
 */
HW_API HwJson *hw_json_new_integer (gint64 value);

/**
 * hw_json_new_double:
 *
 * Returns: (transfer full): a number, or the string "NaN", "Infinity" or "-Infinity"
 * Since: 1.0
 */
HW_API HwJson *hw_json_new_double (double value);

/**
 * hw_json_new_string:
 * @text: (nullable): invalid UTF-8 becomes U+FFFD
 *
 * Returns: (transfer full): a string, or JSON null for NULL
 * Since: 1.0
 */
HW_API HwJson *hw_json_new_string (const char *text);

/**
 * hw_json_new_array:
 *
 * Returns: (transfer full): an empty array
 * Since: 1.0
 */
HW_API HwJson *hw_json_new_array (void);

/**
 * hw_json_new_object:
 *
 * Returns: (transfer full): an empty object
 * Since: 1.0
 */
HW_API HwJson *hw_json_new_object (void);

/**
 * hw_json_copy:
 *
 * Returns: (transfer full): a deep copy
 * Since: 1.0
 */
HW_API HwJson *hw_json_copy (const HwJson *value);

/**
 * hw_json_free:
 * @value: (transfer full) (nullable): a value that no container owns
 *
 * Since: 1.0
 */
HW_API void hw_json_free (HwJson *value);

/**
 * hw_json_kind:
 *
 * Returns: the kind of @value
 * Since: 1.0
 */
HW_API HwJsonKind hw_json_kind (const HwJson *value);

/**
 * hw_json_as_string:
 *
 * Returns: (transfer none) (nullable): the text of a string, or NULL for any other kind
 * Since: 1.0
 */
HW_API const char *hw_json_as_string (const HwJson *value);

/**
 * hw_json_as_digits:
 *
 * Returns: (transfer none) (nullable): a number exactly as written, or NULL for any other kind
 * Since: 1.0
 */
HW_API const char *hw_json_as_digits (const HwJson *value);

/**
 * hw_json_as_integer:
 *
 * Returns: the number, or @fallback unless @value is a whole number that fits
 * Since: 1.0
 */
HW_API gint64 hw_json_as_integer (const HwJson *value, gint64 fallback);

/**
 * hw_json_as_double:
 *
 * Returns: the nearest double, or @fallback unless @value is a number
 * Since: 1.0
 */
HW_API double hw_json_as_double (const HwJson *value, double fallback);

/**
 * hw_json_as_boolean:
 *
 * Returns: whether @value is JSON true
 * Since: 1.0
 */
HW_API gboolean hw_json_as_boolean (const HwJson *value);

/**
 * hw_json_length:
 *
 * Returns: the number of items or members, or 0 for a scalar
 * Since: 1.0
 */
HW_API guint hw_json_length (const HwJson *container);

/**
 * hw_json_at:
 *
 * Returns: (transfer none) (nullable): an item or a member's value, or NULL past the end
 * Since: 1.0
 */
HW_API const HwJson *hw_json_at (const HwJson *container, guint index);

/**
 * hw_json_key_at:
 *
 * Returns: (transfer none) (nullable): a member's key, or NULL past the end
 * Since: 1.0
 */
HW_API const char *hw_json_key_at (const HwJson *object, guint index);

/**
 * hw_json_get:
 *
 * Returns: (transfer none) (nullable): the member named @key, or NULL if there is none
 * Since: 1.0
 */
HW_API const HwJson *hw_json_get (const HwJson *object, const char *key);

/**
 * hw_json_get_string:
 *
 * Returns: (transfer none) (nullable): the text of the member, or NULL unless it is a string
 * Since: 1.0
 */
HW_API const char *hw_json_get_string (const HwJson *object, const char *key);

/**
 * hw_json_get_integer:
 *
 * Returns: the member @key if it is a whole number, and otherwise 0
 * Since: 1.1
 */
HW_API gint64 hw_json_get_integer (const HwJson *object, const char *key);

/**
 * hw_json_get_boolean:
 *
 * Returns: whether the member @key is true
 * Since: 1.1
 */
HW_API gboolean hw_json_get_boolean (const HwJson *object, const char *key);

/**
 * hw_json_has_string:
 * @text: (nullable): NULL stands for a member that is absent or no string
 *
 * Returns: whether the member @key is the string @text
 * Since: 1.1
 */
HW_API gboolean hw_json_has_string (const HwJson *object, const char *key, const char *text);

/**
 * hw_json_ensure_array:
 *
 * Returns: (transfer none): the member @key, which is made an empty array if it is absent
 * Since: 1.1
 */
HW_API HwJson *hw_json_ensure_array (HwJson *object, const char *key);

/**
 * hw_json_ensure_object:
 *
 * Returns: (transfer none): the member @key, which is made an empty object if it is absent
 * Since: 1.1
 */
HW_API HwJson *hw_json_ensure_object (HwJson *object, const char *key);

/**
 * hw_json_string_at:
 *
 * Returns: (transfer none) (nullable): the item at @index, if it is a string
 * Since: 1.1
 */
HW_API const char *hw_json_string_at (const HwJson *array, guint index);

/**
 * hw_json_edit:
 *
 * Returns: (transfer none) (nullable): the member named @key, for changing in place
 * Since: 1.0
 */
HW_API HwJson *hw_json_edit (HwJson *object, const char *key);

/**
 * hw_json_contains:
 *
 * Returns: whether @array has the string @text among its items
 * Since: 1.0
 */
HW_API gboolean hw_json_contains (const HwJson *array, const char *text);

/**
 * hw_json_join:
 * @strings: (nullable): an array of strings
 *
 * Returns: (transfer full): its items, with @separator between them
 * Since: 1.2
 */
HW_API char *hw_json_join (const HwJson *strings, const char *separator);

/**
 * hw_json_equal:
 *
 * Returns: whether both have the same content; member order is ignored, numbers compare as written
 * Since: 1.0
 */
HW_API gboolean hw_json_equal (const HwJson *first, const HwJson *second);

/**
 * hw_json_set:
 * @value: (transfer full): the member's value
 *
 * Adds a member, or replaces the one with that key.
 *
 * Returns: (transfer none): @value
 * Since: 1.0
 */
HW_API HwJson *hw_json_set (HwJson *object, const char *key, HwJson *value);

/**
 * hw_json_set_string:
 * @text: (nullable): NULL adds nothing, which is how results leave out what is absent
 *
 * Since: 1.0
 */
HW_API void hw_json_set_string (HwJson *object, const char *key, const char *text);

/**
 * hw_json_set_nullable:
 * @text: (nullable): NULL sets the member to JSON null
 *
 * Since: 1.1
 */
HW_API void hw_json_set_nullable (HwJson *object, const char *key, const char *text);

/**
 * hw_json_set_now:
 *
 * Sets a member to the present time, in ISO 8601 and UTC.
 *
 * Since: 1.1
 */
HW_API void hw_json_set_now (HwJson *object, const char *key);

/**
 * hw_json_set_integer:
 *
 * Sets a member to a number.
 *
 * Since: 1.0
 */
HW_API void hw_json_set_integer (HwJson *object, const char *key, gint64 value);

/**
 * hw_json_set_boolean:
 *
 * Sets a member to true or false.
 *
 * Since: 1.0
 */
HW_API void hw_json_set_boolean (HwJson *object, const char *key, gboolean value);

/**
 * hw_json_set_object:
 *
 * Returns: (transfer none): the new, empty object that is now the member @key
 * Since: 1.0
 */
HW_API HwJson *hw_json_set_object (HwJson *object, const char *key);

/**
 * hw_json_set_array:
 *
 * Returns: (transfer none): the new, empty array that is now the member @key
 * Since: 1.0
 */
HW_API HwJson *hw_json_set_array (HwJson *object, const char *key);

/**
 * hw_json_set_copy:
 * @value: (nullable): NULL changes nothing
 *
 * Since: 1.1
 */
HW_API void hw_json_set_copy (HwJson *object, const char *key, const HwJson *value);

/**
 * hw_json_carry:
 * @keys: names, separated by spaces
 *
 * Sets in @object a copy of each of those members that @source has.
 *
 * Since: 1.1
 */
HW_API void hw_json_carry (HwJson *object, const HwJson *source, const char *keys);

/**
 * hw_json_append_string:
 *
 * Appends a copy of @text.
 *
 * Since: 1.1
 */
HW_API void hw_json_append_string (HwJson *array, const char *text);

/**
 * hw_json_merge:
 *
 * Sets a copy of each member of @source in @object.
 *
 * Since: 1.0
 */
HW_API void hw_json_merge (HwJson *object, const HwJson *source);

/**
 * hw_json_steal:
 *
 * Returns: (transfer full) (nullable): the member named @key, taken out of @object
 * Since: 1.0
 */
HW_API HwJson *hw_json_steal (HwJson *object, const char *key);

/**
 * hw_json_append:
 * @value: (transfer full): the new last item
 *
 * Returns: (transfer none): @value
 * Since: 1.0
 */
HW_API HwJson *hw_json_append (HwJson *array, HwJson *value);

/**
 * hw_json_write:
 *
 * Appends the text of @value to @output.
 *
 * Since: 1.0
 */
HW_API void hw_json_write (const HwJson *value, HwJsonStyle style, GString *output);

/**
 * hw_json_to_string:
 *
 * Returns: (transfer full): the text of @value
 * Since: 1.0
 */
HW_API char *hw_json_to_string (const HwJson *value, HwJsonStyle style);

/**
 * hw_json_to_visible_text:
 *
 * For a person who is about to trust what an agent wrote: a character that could hide or reorder
 * the text is spelt `\u{202e}`, which is no longer JSON.
 *
 * Returns: (transfer full): the text of @value
 * Since: 1.1
 */
HW_API char *hw_json_to_visible_text (const HwJson *value, HwJsonStyle style);

/**
 * hw_json_check_bounds:
 *
 * Holds @value against the contract's bounds: 1 MiB as compact ASCII, depth 12, 512 fields, 10,000
 * items, 100,000 characters, and no U+0000. The host does this for arguments and results.
 *
 * Returns: whether @value is within them
 * Since: 1.0
 */
HW_API gboolean hw_json_check_bounds (const HwJson *value, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwJson, hw_json_free)

G_END_DECLS
