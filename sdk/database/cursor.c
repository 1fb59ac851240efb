/* Cursors: base64url of a format byte, a checksum and the position as JSON. */
#include <howdah/howdah.h>
#include <sodium.h>

#define FORMAT 1
#define CHECKSUM_BYTES 8
#define HEADER_BYTES (1 + CHECKSUM_BYTES)
#define ENCODING sodium_base64_VARIANT_URLSAFE_NO_PADDING

static void
write_header (guchar *header, const char *scope, const guchar *position, gsize length)
{
  guchar digest[crypto_generichash_BYTES_MIN];
  crypto_generichash_state state;

  crypto_generichash_init (&state, NULL, 0, sizeof digest);
  crypto_generichash_update (&state, (const guchar *) scope, strlen (scope) + 1);
  crypto_generichash_update (&state, position, length);
  crypto_generichash_final (&state, digest, sizeof digest);
  header[0] = FORMAT;
  memcpy (header + 1, digest, CHECKSUM_BYTES);
}

char *
hw_cursor_encode (const char *scope, const HwJson *position)
{
  g_autoptr (GString) bytes = g_string_set_size (g_string_sized_new (100), HEADER_BYTES);
  gsize size;

  hw_json_write (position, HW_JSON_COMPACT, bytes);
  write_header ((guchar *) bytes->str, scope, (guchar *) bytes->str + HEADER_BYTES,
                bytes->len - HEADER_BYTES);
  size = sodium_base64_encoded_len (bytes->len, ENCODING);
  return sodium_bin2base64 (g_malloc (size), size, (guchar *) bytes->str, bytes->len, ENCODING);
}

gboolean
hw_cursor_refuse (GError **error)
{
  return hw_fail_field (
      error, HW_CODE_CURSOR, "cursor",
      "Pass next_cursor unchanged with the same other arguments, or start again without one.",
      "the cursor is damaged or belongs to another listing");
}

HwJson *
hw_cursor_decode (const char *scope, const char *cursor, GError **error)
{
  gsize length = strlen (cursor);
  g_autofree guchar *bytes = g_malloc (length + 1);
  guchar header[HEADER_BYTES];
  HwJson *position = NULL;

  if (sodium_base642bin (bytes, length, cursor, length, NULL, &length, NULL, ENCODING) == 0
      && length > HEADER_BYTES) {
    write_header (header, scope, bytes + HEADER_BYTES, length - HEADER_BYTES);
    if (memcmp (header, bytes, HEADER_BYTES) == 0)
      position =
          hw_json_parse ((char *) bytes + HEADER_BYTES, (gssize) (length - HEADER_BYTES), NULL);
  }
  if (position == NULL)
    hw_cursor_refuse (error);
  return position;
}
