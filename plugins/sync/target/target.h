/* The project's database. Its role owns the tables, and the profile's administrator the
 * subscription, so that the role cannot read the source's password. */
#pragma once

#include "source/source.h"

#define CODE_IN_THE_WAY "SYNC_TARGET_OBJECT_IN_THE_WAY"
#define CODE_STREAM_BEHIND "SYNC_STREAM_BEHIND"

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

/* copies.c */

typedef struct {
  HwPlugin *plugin;
  const char *project_id;
  HwConnection *connection;
} Target;

void target_clear (Target *target);
/* Notes each `[oid, column number]` of @parts as made by Howdah. */
gboolean claim_parts (HwPlugin *plugin, const char *project_id, const HwJson *parts,
                      GError **error);
/* Of describe-copy.sql, for what bears the name of @table; an empty object if nothing does. */
HwJson *describe_copy (const Target *target, const HwJson *table, GError **error);
/* Whether Howdah made that table of describe_copy(), or that column of it. */
gboolean is_ours (const HwJson *table_or_column);
/* Commits the transaction that has made the table of @entry, or columns of it. */
gboolean commit_copy (const Target *target, const HwJson *entry, GError **error);
/* These fail with CODE_IN_THE_WAY. @fate is such as "dropped", and @column may be NULL. */
gboolean check_names_free (const HwJson *copy, const HwJson *entry, GError **error);
gboolean check_unneeded (const HwJson *dependents, const HwJson *table, const char *column,
                         const char *fate, GError **error);
gboolean check_droppable (const HwJson *copy, const HwJson *table, GError **error);

/* tables.c: @old is the entry that the table was last made by, or NULL. Nothing is dropped that
 * Howdah did not make. */

/* Whether the table must be dropped and made anew, since it cannot be altered to suit. */
gboolean must_remake (const HwJson *entry, const HwJson *old);
/* Makes the table if it is not there. */
gboolean make_table (const Target *target, const HwJson *entry, const HwJson *old, GError **error);
/* Empties it and gives it the shape of @entry. What else hangs on it stays, such as indexes. */
gboolean reset_table (const Target *target, const HwJson *entry, const HwJson *old, GError **error);
/* Adds the columns and labels that the project lacks. */
gboolean extend_table (const Target *target, const HwJson *entry, GError **error);
gboolean drop_table (const Target *target, const HwJson *table, GError **error);
gboolean drop_column (const Target *target, const HwJson *table, const char *name, GError **error);

/* losses.c */

/* The arrays hold names, as add_name() gives them. */
typedef struct {
  HwJson *emptied_tables, *dropped_tables, *dropped_columns;
  HwJson *own_columns; /* that the user has added to the emptied tables */
  gint64 rows;         /* in the emptied tables, roughly */
} Losses;

gboolean predict_losses (const Target *target, const HwJson *mirror, const HwJson *old_mirror,
                         Losses *losses, GError **error);
void losses_clear (Losses *losses);

/* compare.c */

typedef struct {
  HwConnection *source, *copy;
  const char *slot;
  const HwJson *entry, *columns; /* the table, and the names of the columns to compare */
  GCancellable *cancellable;
} Comparison;

typedef struct {
  gboolean found;
  const char *column; /* NULL if one side lacks a whole row */
} Difference;

/* Fails with CODE_STREAM_BEHIND unless the stream keeps up meanwhile. */
gboolean compare_copy (const Comparison *comparison, Difference *difference, GError **error);

/* fill.c */

/* Copies one column's values from the source, while the subscription is off. */
gboolean fill_column (HwConnection *connection, HwConnection *source, const HwJson *entry,
                      const char *column, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Target, target_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Losses, losses_clear)
