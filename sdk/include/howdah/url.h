/* Databases that are no project's, and their URLs. A URL is anything that libpq reads, and no error
 * repeats a part of one. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_connection_open:
 * @cancellable: (nullable): must outlive the connection
 *
 * Take @url only from an operator: it can name any host, and any file of this machine.
 *
 * Returns: (transfer full) (nullable): a connection outside any pool, which its release closes
 * Since: 1.1
 */
HW_API HwConnection *hw_connection_open (const char *url, GCancellable *cancellable,
                                         GError **error);

/**
 * hw_url_ping:
 *
 * Asks the server at @url for its state, which needs no password. It blocks.
 *
 * Returns: whether a server answers there, and would accept connections
 * Since: 1.2
 */
HW_API gboolean hw_url_ping (const char *url);

/**
 * hw_url_change:
 * @base: (nullable): a URL
 * @...: pairs of libpq's keyword and a value, ending in NULL; a NULL value changes nothing
 *
 * Returns: (transfer full) (nullable): @base with those changes
 * Since: 1.1
 */
HW_API char *hw_url_change (const char *base, GError **error, ...);

/**
 * hw_url_describe:
 *
 * Returns: (transfer full) (nullable): what @url sets, by libpq's keywords and without its secrets
 * Since: 1.1
 */
HW_API HwJson *hw_url_describe (const char *url, GError **error);

/**
 * hw_url_split:
 * @password: (out) (transfer full) (nullable): its password
 *
 * For another program, whose arguments anyone can read.
 *
 * Returns: (transfer full) (nullable): @url without its secrets
 * Since: 1.1
 */
HW_API char *hw_url_split (const char *url, char **password, GError **error);

/**
 * hw_call_get_url:
 * @name: an argument of an operator action
 *
 * From a remote caller, refuses a URL that would borrow this machine's files or identity: it must
 * have its own host and password, and name no file, service or socket.
 *
 * Returns: (transfer none) (nullable): the argument
 * Since: 1.1
 */
HW_API const char *hw_call_get_url (HwCall *call, const char *name, GError **error);

G_END_DECLS
