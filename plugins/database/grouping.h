/* The groups and aggregates that a read asks for in place of rows. */
#pragma once

#include "keyset.h"

typedef struct Grouping Grouping;

gboolean grouping_is_wanted (HwCall *call);
Grouping *grouping_new (HwCall *call, const HwTable *table, GError **error);
void grouping_free (Grouping *grouping);

/* Whether there is a group_by. Without one, all the rows make one group. */
gboolean grouping_has_keys (const Grouping *grouping);
/* Adds the result's columns to @columns, and their names to @names. */
void grouping_list_columns (const Grouping *grouping, GPtrArray *columns, HwJson *names);
/* Gives @keyset the order of order_by, and then that of the groups. */
gboolean grouping_choose_order (const Grouping *grouping, Keyset *keyset, GError **error);
/* Appends what a cursor must be tied to. */
void grouping_append_scope (const Grouping *grouping, GString *scope);

/* Appends FROM and WHERE, with the groups under the alias t. */
gboolean grouping_append_source (const Grouping *grouping, HwQuery *query, GError **error);
/* Appends a whole statement, which gives the number of rows and the number of groups. */
gboolean grouping_append_counts (const Grouping *grouping, HwQuery *query, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Grouping, grouping_free)
