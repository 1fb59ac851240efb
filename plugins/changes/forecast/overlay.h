/* Tables as they would be after some effects, written as subqueries over the real ones. That is how
 * a proposal sees ahead without writing. Such a subquery has the table's columns, and these. */
#pragma once

#include "effect.h"

#define PART "\"howdah part\""
#define PLACE "\"howdah place\""
#define IS_NEW "\"howdah new\"" /* the row comes from an insert in the overlay */
#define CARRIED "\"howdah carried\""

typedef struct {
  Session *session;
  GPtrArray *effects;
  guint n_new_rows;
  gboolean locks; /* the rows that are found in it; by default, in a write */
} Overlay;

Overlay *overlay_new (Session *session);
void overlay_add (Overlay *overlay, Effect *effect);
/* For an insert of @count rows, which this gives places. */
void overlay_add_insert (Overlay *overlay, Effect *effect, guint count);

/* Appends the table after all the effects so far. With @own, it is without inheritance children. */
void overlay_append_table (const Overlay *overlay, const Relation *relation, gboolean own,
                           HwQuery *query);
/* Appends the rows of @effect after the first @depth effects. @carried is NULL, or an expression
 * over the row as it really is. */
void overlay_append_rows (const Overlay *overlay, const Effect *effect, guint depth,
                          const char *carried, HwQuery *query);

/* Appends a FROM item with a row for each of the effect's: its "howdah row", counted from 1, its
 * "howdah cell part" and "howdah cell place", and a column for each value that has cells. */
void overlay_append_cells (Session *session, const Effect *effect, HwQuery *query);
/* Appends the expression for a value, which may draw on that item. A computed one is NULL. */
void overlay_append_value (const Effect *effect, const Value *value, HwQuery *query);
