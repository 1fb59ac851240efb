/* Keeps new tables and columns out of the user's logical replication.
 *
 * A publication takes in a new table or column by itself, but PostgreSQL does not make it on the
 * subscribers, which stop at the first row of it. Ask here before making either in a project's
 * database. These functions only read, so they also serve a preflight or a tool's check. They let
 * through what the operator has listed as the manual's page on the change feed shows. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HW_CODE_PUBLISHED:
 *
 * A publication would pick up a table or column. `details.publication` names that, and
 * `details.objects` lists the tables and columns. hw_connection_migrate() fails with it too.
 *
 * Since: 1.2
 */
#define HW_CODE_PUBLISHED "REPLICATION_AT_RISK"

/**
 * hw_publications_check_tables:
 * @schema: which need not exist yet
 * @tables: (array zero-terminated): the logged tables that are needed; those that exist are skipped
 *
 * Returns: TRUE if they can be made, or FALSE with %HW_CODE_PUBLISHED or a failure to ask
 * Since: 1.2
 */
HW_API gboolean hw_publications_check_tables (HwConnection *connection, const char *schema,
                                              const char *const *tables, GError **error);

/**
 * hw_publications_check_column:
 *
 * A publication that lists the table's columns by name takes no new one, and so is no obstacle.
 *
 * Returns: TRUE if @column can be added, or FALSE with %HW_CODE_PUBLISHED or a failure to ask
 * Since: 1.2
 */
HW_API gboolean hw_publications_check_column (HwConnection *connection, const char *schema,
                                              const char *table, const char *column,
                                              GError **error);

G_END_DECLS
