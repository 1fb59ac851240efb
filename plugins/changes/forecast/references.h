/* The SQL that follows a foreign key from an effect's rows to those that refer to them. */
#pragma once

#include "overlay.h"

/* Appends the condition that a row `child` refers to a key which @effect takes away. */
void references_append_orphaned (const Overlay *overlay, const Effect *effect,
                                 const ForeignKey *key, HwQuery *query);
/* Appends the condition that a row `child` has its parent among the rows of @parent. */
void references_append_parented (const Overlay *overlay, const Relation *parent,
                                 const ForeignKey *key, HwQuery *query);
/* Appends ` AND` and the condition that @key binds the row `child` of @relation. */
void references_append_referring (const Relation *relation, const ForeignKey *key, HwQuery *query);
/* Finds the table of the rows that refer to those of @effect. Leaves *child NULL if the role cannot
 * follow the key. */
gboolean references_find_child (Session *session, const Effect *effect, const ForeignKey *key,
                                Relation **child, GError **error);
