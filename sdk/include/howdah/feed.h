/* The change feed: which rows of a table have changed since a position. It gives keys, never
 * values: read the rows again, and take a key that finds none as deleted.
 *
 * A consumer calls hw_feed_watch(), takes a position, scans the table, and from then on follows
 * hw_feed_read(). Whenever that fails with %HW_CODE_FEED_RESCAN, it begins again. A position is
 * text that the consumer keeps where it likes, and any number of them may follow one watch. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HW_CODE_FEED_RESCAN:
 *
 * The log cannot say what changed. `details.reason` says why; the manual lists the reasons.
 *
 * Since: 1.1
 */
#define HW_CODE_FEED_RESCAN "FEED_RESCAN_REQUIRED"

/**
 * HW_CODE_FEED_UNSUPPORTED:
 *
 * The table cannot be watched as asked.
 *
 * Since: 1.1
 */
#define HW_CODE_FEED_UNSUPPORTED "FEED_UNSUPPORTED"

/**
 * HW_CODE_FEED_PRIVILEGE:
 *
 * The role does not own the table.
 *
 * Since: 1.1
 */
#define HW_CODE_FEED_PRIVILEGE "FEED_PRIVILEGE_REQUIRED"

/**
 * HW_CODE_FEED_BUSY:
 *
 * Open transactions kept the table locked. It is retryable.
 *
 * Since: 1.1
 */
#define HW_CODE_FEED_BUSY "FEED_TABLE_BUSY"

/**
 * HwFeed:
 *
 * A watch as hw_feed_watch() left it. It never changes, and may be used from any thread.
 *
 * Since: 1.1
 */
typedef struct HwFeed HwFeed;

/**
 * hw_feed_watch:
 * @name: names the watch within the database, such as "graph/public.orders"
 * @key: (nullable) (array zero-terminated): the columns that identify a row, which need not be
 *   unique; NULL for the primary key, or else a unique index
 * @columns: (nullable) (array zero-terminated): the other columns whose updates count; NULL for all
 * @retained_keys: about how many keys a consumer may fall behind, or 0 for 250,000
 *
 * Makes the watch, or mends it after drift, or changes it to what is asked; each of these ends its
 * earlier positions. A watch that is in order is only looked at. Call it outside a transaction.
 *
 * Returns: (transfer full) (nullable): the watch
 * Since: 1.1
 */
HW_API HwFeed *hw_feed_watch (HwConnection *connection, const char *name, const char *schema,
                              const char *table, const char *const *key, const char *const *columns,
                              guint retained_keys, GError **error);

/**
 * hw_feed_unwatch:
 *
 * Removes a watch's triggers and its part of the log, if there is such a watch. Call it outside a
 * transaction.
 *
 * Returns: whether the watch is gone
 * Since: 1.1
 */
HW_API gboolean hw_feed_unwatch (HwConnection *connection, const char *name, GError **error);

/**
 * hw_feed_free:
 * @feed: (transfer full) (nullable): a watch, which stays in the database
 *
 * Since: 1.1
 */
HW_API void hw_feed_free (HwFeed *feed);

/**
 * hw_feed_take_position:
 *
 * Call it before a scan, or in the scan's own %HW_ACCESS_SNAPSHOT transaction. Fails with
 * %HW_CODE_FEED_RESCAN if the table has drifted since @feed was made.
 *
 * Returns: (transfer full) (nullable): the position after all that @connection now sees
 * Since: 1.1
 */
HW_API char *hw_feed_take_position (const HwFeed *feed, HwConnection *connection, GError **error);

/**
 * hw_feed_read:
 * @limit: the most keys to return, at least 1
 * @next: (out) (transfer full): the position to keep once these keys are dealt with
 * @more: (out) (optional): whether committed changes remain after @next
 *
 * Writes nothing, and works in any transaction or none. A changed key comes as the old one and the
 * new. After %HW_CODE_FEED_RESCAN, roll back an open transaction.
 *
 * Returns: (transfer full) (nullable): the distinct keys, in no promised order
 * Since: 1.1
 */
HW_API GStrv hw_feed_read (HwConnection *connection, const char *position, guint limit, char **next,
                           gboolean *more, GError **error);

/**
 * hw_feed_poll:
 * @positions: (array zero-terminated): positions of any watches in the database
 * @changed: (out caller-allocates): for each, whether hw_feed_read() has keys or a rescan for it
 *
 * Asks in one round trip. Fails with %HW_CODE_FEED_RESCAN only if a position is damaged or
 * Howdah's schema is gone.
 *
 * Returns: whether @changed was filled
 * Since: 1.1
 */
HW_API gboolean hw_feed_poll (HwConnection *connection, const char *const *positions,
                              gboolean *changed, GError **error);

/**
 * hw_feed_append_key:
 * @alias: the table's alias in @query
 *
 * Appends the expression for a row's key: the very text that hw_feed_read() gives for that row.
 *
 * Since: 1.1
 */
HW_API void hw_feed_append_key (const HwFeed *feed, HwQuery *query, const char *alias);

/**
 * hw_feed_append_match:
 * @alias: the table's alias in @query
 * @keys: (array zero-terminated): keys of this watch
 *
 * Appends a condition for the rows that have one of @keys, which an index on the key can serve.
 *
 * Since: 1.1
 */
HW_API void hw_feed_append_match (const HwFeed *feed, HwQuery *query, const char *alias,
                                  const char *const *keys);

/**
 * hw_feed_split_key:
 *
 * Returns: (transfer full) (nullable): an array with PostgreSQL's text, or null, for each column
 *   of @key; NULL if that is not a key
 * Since: 1.1
 */
HW_API HwJson *hw_feed_split_key (const char *key);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFeed, hw_feed_free)

G_END_DECLS
