/* Pools and connection URLs: what the host needs in order to lend connections to plugins. */
#pragma once

#include <howdah/connection.h>
#include <howdah/url.h>

typedef struct HwPool HwPool;

typedef struct {
  guint size;
  guint statement_milliseconds;
} HwPoolLimits;

/* Returns the URL to connect to. It is asked anew each time, since a managed server can move. */
typedef char *(*HwUrlFunc) (gpointer data, GError **error);

HW_API HwPool *hw_pool_new (HwPoolLimits limits, HwUrlFunc dup_url, gpointer data,
                            GDestroyNotify destroy);
HW_API HwPool *hw_pool_ref (HwPool *pool);
HW_API void hw_pool_unref (HwPool *pool);
HW_API char *hw_pool_dup_url (HwPool *pool, GError **error);
HW_API HwConnection *hw_pool_acquire (HwPool *pool, GCancellable *cancellable, GError **error);
/* Closes the connections that nobody has used for @idle_seconds. */
HW_API void hw_pool_trim (HwPool *pool, guint idle_seconds);

/* Like hw_connection_open() to the database of @pool, under its masks. */
HW_API HwConnection *hw_pool_connect_aside (const HwPool *pool, const char *url,
                                            GCancellable *cancellable, GError **error);
/* A verifier for CREATE ROLE, so that the password itself reaches no server log. */
HW_API char *hw_connection_hash_password (HwConnection *connection, const char *role,
                                          const char *password, GError **error);

/* Accepts libpq's URLs and keyword strings. The error repeats no part of @url. */
HW_API gboolean hw_url_check (const char *url, GError **error);
/* Whether a server answers there and would accept connections. */
HW_API gboolean hw_url_ping (const char *url);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPool, hw_pool_unref)
