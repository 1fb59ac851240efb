/* The home: the folders in which a deployment keeps its files, and the key among them. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwFolder:
 * @HW_FOLDER_STATE: the home's own files; most plugins want hw_plugin_dup_state_folder() instead
 * @HW_FOLDER_CACHE: large downloads, which all homes of this user share
 *
 * Since: 1.2
 */
typedef enum {
  HW_FOLDER_STATE,
  HW_FOLDER_CACHE,
} HwFolder;

/**
 * hw_host_get_folder:
 *
 * Returns: (transfer none): the path of the folder, which may not exist yet
 * Since: 1.2
 */
HW_API const char *hw_host_get_folder (HwHost *host, HwFolder folder);

/**
 * hw_host_prepare_file:
 *
 * Creates the state folder if it is missing.
 *
 * Returns: (transfer full) (nullable): the path of the file @name in that folder
 * Since: 1.2
 */
HW_API char *hw_host_prepare_file (HwHost *host, const char *name, GError **error);

/**
 * hw_fail_file:
 * @action: what could not be done, with one `%s` for @path
 *
 * Sets an error that ends with the text of `errno`.
 *
 * Returns: FALSE
 * Since: 1.2
 */
HW_API gboolean hw_fail_file (GError **error, const char *action, const char *path);

/**
 * HwFileLock:
 *
 * An exclusive lock on a file, which holds between processes and between threads.
 *
 * Since: 1.2
 */
typedef struct HwFileLock HwFileLock;

/**
 * hw_file_lock:
 *
 * Creates the file if it is missing, and waits until nobody else has locked it.
 *
 * Returns: (transfer full) (nullable): the lock
 * Since: 1.2
 */
HW_API HwFileLock *hw_file_lock (const char *path, GError **error);

/**
 * hw_file_unlock:
 * @lock: (transfer full): a lock
 *
 * Since: 1.2
 */
HW_API void hw_file_unlock (HwFileLock *lock);

/**
 * HW_SIGNING_KEY_TOKENS:
 *
 * The key of hw_host_sign() from which stored tokens and client ids are derived.
 *
 * Since: 1.2
 */
#define HW_SIGNING_KEY_TOKENS 4

/**
 * hw_host_sign:
 * @key: selects one of the keys that are derived from the home's; those below 100 are Howdah's own
 *
 * All hosts that share a store give the same signature.
 *
 * Returns: (transfer full) (nullable): the HMAC-SHA-256 of @text, in hexadecimal
 * Since: 1.2
 */
HW_API char *hw_host_sign (HwHost *host, guint key, const char *text, GError **error);

/**
 * hw_random_text:
 *
 * Makes an id or a secret. Each character carries five bits, and none is easily misread.
 *
 * Returns: (transfer full): @prefix, then @length random lower-case letters and digits
 * Since: 1.2
 */
HW_API char *hw_random_text (const char *prefix, gsize length);

/**
 * hw_hash_text:
 *
 * The store keeps tokens and other secrets only as this hash.
 *
 * Returns: (transfer full): the SHA-256 of @text, in hexadecimal
 * Since: 1.2
 */
HW_API char *hw_hash_text (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFileLock, hw_file_unlock)

G_END_DECLS
