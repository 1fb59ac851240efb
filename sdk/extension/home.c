/* The home's files, and secrets. */
#include "private/extension-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sodium.h>
#include <sys/file.h>

struct HwFileLock {
  int descriptor;
};

const char *
hw_host_get_folder (HwHost *host, HwFolder folder)
{
  return host->services->get_folder (host, folder);
}

char *
hw_host_prepare_file (HwHost *host, const char *name, GError **error)
{
  return host->services->prepare_state_file (host, name, error);
}

gboolean
hw_fail_file (GError **error, const char *action, const char *path)
{
  const char *cause = g_strerror (errno);
  g_autofree char *what = g_strdup_printf (action, path);

  return hw_fail (error, HW_CODE_UNAVAILABLE,
                  _ ("Check the folder's owner and free space, or set HOWDAH_HOME to another one."),
                  "%s: %s", what, cause);
}

HwFileLock *
hw_file_lock (const char *path, GError **error)
{
  HwFileLock lock = { g_open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) };

  while (lock.descriptor >= 0) {
    if (flock (lock.descriptor, LOCK_EX) == 0)
      return g_memdup2 (&lock, sizeof lock);
    if (errno != EINTR)
      break;
  }
  hw_fail_file (error, _ ("cannot lock %s"), path);
  if (lock.descriptor >= 0)
    close (lock.descriptor);
  return NULL;
}

void
hw_file_unlock (HwFileLock *lock)
{
  close (lock->descriptor);
  g_free (lock);
}

char *
hw_host_sign (HwHost *host, guint key, const char *text, GError **error)
{
  return host->services->sign (host, key, text, error);
}

char *
hw_random_text (const char *prefix, gsize length)
{
  /* 32 characters, so that every one is equally likely; none that is easily misread. */
  static const char alphabet[] = "abcdefghjkmnpqrstvwxyz0123456789";
  char *text = g_malloc0 (strlen (prefix) + length + 1);
  char *random = g_stpcpy (text, prefix);

  randombytes_buf (random, length);
  for (gsize i = 0; i < length; i++)
    random[i] = alphabet[(guchar) random[i] % (sizeof alphabet - 1)];
  return text;
}

char *
hw_hash_text (const char *text)
{
  guchar hash[crypto_hash_sha256_BYTES];

  crypto_hash_sha256 (hash, (const guchar *) text, strlen (text));
  return sodium_bin2hex (g_malloc (2 * sizeof hash + 1), 2 * sizeof hash + 1, hash, sizeof hash);
}
