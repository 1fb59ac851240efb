/* The home's key file, and what is sealed, signed and made at random. */
#include "base/secrets.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sodium.h>

#define KEY_BYTES crypto_kdf_KEYBYTES
#define NONCE_BYTES crypto_secretbox_NONCEBYTES
#define SEAL_BYTES (NONCE_BYTES + crypto_secretbox_MACBYTES)
#define SEAL_FORMAT "1:"

struct HwSecrets {
  const HwHome *home;
  GMutex mutex;
  gboolean loaded;
  guchar key[KEY_BYTES];
};

HwSecrets *
hw_secrets_new (const HwHome *home)
{
  HwSecrets *secrets = g_new0 (HwSecrets, 1);

  if (sodium_init () < 0)
    g_error ("libsodium cannot start");
  secrets->home = home;
  g_mutex_init (&secrets->mutex);
  return secrets;
}

void
hw_secrets_free (HwSecrets *secrets)
{
  sodium_memzero (secrets->key, sizeof secrets->key);
  g_mutex_clear (&secrets->mutex);
  g_free (secrets);
}

static char *
to_hex (const guchar *bytes, gsize length)
{
  return sodium_bin2hex (g_malloc (2 * length + 1), 2 * length + 1, bytes, length);
}

/* link() never replaces, so of two processes that start together both end up with one key. */
static gboolean
create_key_file (const char *path, GError **error)
{
  g_autofree char *temporary = hw_random_text (path, 8);
  g_autofree char *text = NULL;
  guchar key[KEY_BYTES];
  gboolean linked;

  crypto_kdf_keygen (key);
  text = to_hex (key, sizeof key);
  if (!g_file_set_contents_full (temporary, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 error))
    return FALSE;
  linked = link (temporary, path) == 0 || errno == EEXIST
           || hw_fail_file (error, _ ("cannot create %s"), path);
  unlink (temporary);
  return linked;
}

static gboolean
load_key (HwSecrets *secrets, GError **error)
{
  g_autofree char *path = hw_home_prepare_file (secrets->home, HW_KEY_FILE, error);
  g_autofree char *text = NULL;
  gsize length;

  if (path == NULL || (!g_file_test (path, G_FILE_TEST_EXISTS) && !create_key_file (path, error))
      || !g_file_get_contents (path, &text, &length, error))
    return FALSE;
  if (sodium_hex2bin (secrets->key, KEY_BYTES, text, length, "\r\n", &length, NULL) != 0
      || length != KEY_BYTES)
    return hw_fail (error, "KEY_INVALID",
                    _ ("Restore it from a backup: stored passwords cannot be read without it."),
                    _ ("the key file %s is damaged"), path);
  secrets->loaded = TRUE;
  return TRUE;
}

static gboolean
derive_key (HwSecrets *secrets, HwKeyPurpose purpose, guchar *key, GError **error)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&secrets->mutex);

  if (!secrets->loaded && !load_key (secrets, error))
    return FALSE;
  crypto_kdf_derive_from_key (key, KEY_BYTES, purpose, "howdah__", secrets->key);
  return TRUE;
}

char *
hw_secrets_seal (HwSecrets *secrets, const char *secret, GError **error)
{
  gsize length = strlen (secret);
  g_autofree guchar *box = g_malloc (SEAL_BYTES + length);
  g_autofree char *encoded = NULL;
  guchar key[KEY_BYTES];

  if (!derive_key (secrets, HW_KEY_SEALING, key, error))
    return NULL;
  randombytes_buf (box, NONCE_BYTES);
  crypto_secretbox_easy (box + NONCE_BYTES, (const guchar *) secret, length, box, key);
  encoded = g_base64_encode (box, SEAL_BYTES + length);
  return g_strconcat (SEAL_FORMAT, encoded, NULL);
}

char *
hw_secrets_unseal (HwSecrets *secrets, const char *sealed, GError **error)
{
  gsize length = 0;
  g_autofree guchar *box = g_str_has_prefix (sealed, SEAL_FORMAT)
                               ? g_base64_decode (sealed + strlen (SEAL_FORMAT), &length)
                               : NULL;
  g_autofree char *secret = g_malloc0 (length + 1);
  guchar key[KEY_BYTES];

  if (!derive_key (secrets, HW_KEY_SEALING, key, error))
    return NULL;
  if (length >= SEAL_BYTES
      && crypto_secretbox_open_easy ((guchar *) secret, box + NONCE_BYTES, length - NONCE_BYTES,
                                     box, key)
             == 0)
    return g_steal_pointer (&secret);
  hw_fail (error, "KEY_INVALID", _ ("Put back the secret.key that this home was set up with."),
           _ ("a stored password does not open with this home's key file"));
  return NULL;
}

char *
hw_secrets_sign (HwSecrets *secrets, HwKeyPurpose purpose, const char *text, GError **error)
{
  guchar key[KEY_BYTES], signature[crypto_auth_hmacsha256_BYTES];

  if (!derive_key (secrets, purpose, key, error))
    return NULL;
  crypto_auth_hmacsha256 (signature, (const guchar *) text, strlen (text), key);
  return to_hex (signature, sizeof signature);
}
