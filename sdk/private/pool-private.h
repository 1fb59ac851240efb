/* Pools and connection URLs: what the host needs in order to lend connections to plugins. */
#pragma once

#include <howdah/connection.h>
#include <howdah/pool.h>
#include <howdah/url.h>

typedef struct HwPoolGroup HwPoolGroup;

/* Its pools have at most @limit connections together, and keep it alive. */
HW_API HwPoolGroup *hw_pool_group_new (guint limit);
HW_API void hw_pool_group_unref (HwPoolGroup *group);
/* Before @pool is first used. */
HW_API void hw_pool_group_add (HwPoolGroup *group, HwPool *pool);

/* Lets @pool have up to @count more connections while all of its own are busy and the server has
 * room. Before it is first used. */
HW_API void hw_pool_set_surplus (HwPool *pool, guint count);

HW_API HwPool *hw_pool_ref (HwPool *pool);
HW_API char *hw_pool_dup_url (HwPool *pool, GError **error);

/* Like hw_connection_open() to the database of @pool, under its masks. */
HW_API HwConnection *hw_pool_connect_aside (const HwPool *pool, const char *url,
                                            GCancellable *cancellable, GError **error);

/* Accepts libpq's URLs and keyword strings. The error repeats no part of @url. */
HW_API gboolean hw_url_check (const char *url, GError **error);

/* Like hw_connection_release(), but the pool does not keep the connection. It is for background
 * work on a database that is otherwise idle, where an open connection would block DROP DATABASE. */
void hw_connection_close (HwConnection *connection);
