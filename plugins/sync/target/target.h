/* The project's database. Its role owns the tables, and the profile's administrator the
 * subscription, so that the role cannot read the source's password. */
#pragma once

#include "source/source.h"

/* subscription.c: the connections are those of target_begin(). */

/* Returns the administrator's connection in a transaction; in @project's database, if given. */
HwConnection *target_begin (HwPlugin *plugin, const char *profile, const HwProject *project,
                            GCancellable *cancellable, GError **error);
/* It begins disabled, and leaves the slot to the caller. */
gboolean subscribe (HwConnection *admin, const char *name, const char *url, GError **error);
/* Returns FALSE, with no error, if the server has none of that name. */
gboolean has_subscription (HwConnection *admin, const char *name, GError **error);
/* Each of these does nothing if there is no such subscription. */
gboolean unsubscribe (HwConnection *admin, const char *name, GError **error);
gboolean redirect_subscription (HwConnection *admin, const char *name, const char *url,
                                GError **error);
/* Commits, and waits until the workers that it turns off have gone. */
gboolean switch_subscription (HwConnection *admin, const char *name, gboolean enabled,
                              GError **error);

/* types.c: the connections from here on are the project's own, outside a transaction. */

/* Makes the enums and extensions that @entry needs. Returns the SQL type of each column, by name.
 */
HwJson *prepare_types (HwConnection *connection, const HwJson *entry, GError **error);

/* tables.c: @old is the entry that the table was last made by, or NULL. */

/* Makes the table if it is not there. */
gboolean make_table (HwConnection *connection, const HwJson *entry, const HwJson *old,
                     GError **error);
/* Empties it and gives it the shape of @entry. What else hangs on it stays, such as indexes. */
gboolean reset_table (HwPlugin *plugin, HwConnection *connection, const HwJson *entry,
                      const HwJson *old, GError **error);
/* Adds the columns and labels that @old lacks. */
gboolean extend_table (HwConnection *connection, const HwJson *entry, const HwJson *old,
                       GError **error);
/* With a NULL @column, drops the table. */
gboolean drop_from_table (HwConnection *connection, const HwJson *table, const char *column,
                          GError **error);

/* fill.c */

/* Copies one column's values from the source, while the subscription is off. */
gboolean fill_column (HwConnection *connection, HwConnection *source, const HwJson *entry,
                      const char *column, GError **error);
