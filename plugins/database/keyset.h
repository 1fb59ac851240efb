/* The order of a listing of rows, and the cursor that continues it. The table's alias is t. */
#pragma once

#include <howdah/howdah.h>

typedef struct Keyset Keyset;

Keyset *keyset_new (const HwTable *table);
void keyset_free (Keyset *keyset);
/* Adds one of the caller's sort columns. */
void keyset_add (Keyset *keyset, const HwColumn *column, gboolean descending);
/* Adds a view's own order, in place of the caller's. */
gboolean keyset_add_own_order (Keyset *keyset, HwConnection *connection, GError **error);
/* Whether that order has no columns to sort by, so that the rows must be taken as they come. */
gboolean keyset_is_unsorted (const Keyset *keyset);
/* Says that the columns added so far tell all rows apart, as a group_by does. */
void keyset_declare_unique (Keyset *keyset);
/* Adds whatever makes the order total, and takes up the position in @cursor, which may be NULL. */
gboolean keyset_resume (Keyset *keyset, const char *scope, const char *cursor, GError **error);

/* Adds to a select list, which holds @selected so far, the keys that it lacks. */
void keyset_append_select (Keyset *keyset, const GPtrArray *selected, HwQuery *query);
/* Appends " AND" and the condition for the rows still to come, if there is one. */
void keyset_append_condition (const Keyset *keyset, HwQuery *query);
/* Appends ORDER BY, LIMIT and any OFFSET. */
void keyset_append_order (const Keyset *keyset, guint limit, HwQuery *query);

/* Moves past a row that the page has taken. */
void keyset_pass (Keyset *keyset, const HwResult *result, guint row);
char *keyset_dup_cursor (const Keyset *keyset, const char *scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Keyset, keyset_free)
