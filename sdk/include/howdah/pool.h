/* Connections other than a project's own, kept open between uses. A pool may be used from
 * any thread. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwPool:
 *
 * Connections to one database, which are kept open between uses.
 *
 * Since: 1.1
 */
typedef struct HwPool HwPool;

/**
 * HwPoolLimits:
 * @size: the most connections that are open at once
 *
 * This structure will never grow.
 *
 * Since: 1.1
 */
typedef struct {
  guint size;
  guint statement_milliseconds;
} HwPoolLimits;

/**
 * HwUrlFunc:
 *
 * It is asked anew for each connection, since a managed server can move.
 *
 * Returns: (transfer full) (nullable): the URL to connect to
 * Since: 1.1
 */
typedef char *(*HwUrlFunc) (gpointer data, GError **error);

/**
 * hw_pool_new:
 * @destroy: (nullable): frees @data
 *
 * Returns: (transfer full): a pool, which connects on demand
 * Since: 1.1
 */
HW_API HwPool *hw_pool_new (HwPoolLimits limits, HwUrlFunc dup_url, gpointer data,
                            GDestroyNotify destroy);

/**
 * hw_pool_new_beside:
 * @limits: since 1.2, a size of 0 is that of the project's own pool, with its room for slow calls
 * @url: another login to @project's database
 *
 * Returns: (transfer full): a pool whose connections count towards the host's `total_connections`.
 *   The project's masks do not apply to it.
 * Since: 1.1
 */
HW_API HwPool *hw_pool_new_beside (const HwProject *project, HwPoolLimits limits, const char *url);

/**
 * hw_pool_unref:
 * @pool: (transfer full): a pool, which ends once its connections are released
 *
 * Since: 1.1
 */
HW_API void hw_pool_unref (HwPool *pool);

/**
 * hw_pool_acquire:
 * @cancellable: (nullable): must outlive the connection
 *
 * Returns: (transfer full) (nullable): a connection
 * Since: 1.1
 */
HW_API HwConnection *hw_pool_acquire (HwPool *pool, GCancellable *cancellable, GError **error);

/**
 * hw_pool_trim:
 *
 * Closes the connections that nobody has used for @idle_seconds.
 *
 * Since: 1.1
 */
HW_API void hw_pool_trim (HwPool *pool, guint idle_seconds);

/**
 * hw_connection_is_direct:
 *
 * Only a direct connection from hw_connection_open() may rely on its session, for a setting or an
 * advisory lock that outlasts a transaction. Ask before hw_connection_execute_alone(), after which
 * the answer is always no.
 *
 * Returns: whether no pooler, such as PgBouncer, sits between @connection and PostgreSQL
 * Since: 1.2
 */
HW_API gboolean hw_connection_is_direct (const HwConnection *connection);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPool, hw_pool_unref)

G_END_DECLS
