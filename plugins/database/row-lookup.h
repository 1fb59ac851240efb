/* Finds the row that a write's conflict_columns name. */
#pragma once

#include "row-plan.h"

typedef enum {
  ROW_ABSENT,
  ROW_IN_TABLE, /* or in one of its partitions */
  ROW_IN_CHILD, /* of an inheritance parent whose triggers or rules put rows there */
} RowPlace;

/* Appends the table, with its inheritance children only for ROW_IN_CHILD. */
void row_lookup_append_table (const RowPlan *plan, RowPlace place, HwQuery *query);
/* Appends the conditions of the partial indexes, joined by @conjunction, or else `true`. */
void row_lookup_append_conditions (const RowPlan *plan, const char *conjunction, HwQuery *query);
/* Appends the WHERE clause that finds the row by its conflict cells. */
void row_lookup_append_match (const RowPlan *plan, HwQuery *query);
/* With @lock, it finds only a row that may be updated, and holds it until the transaction ends. */
gboolean row_lookup_find (const RowPlan *plan, HwConnection *connection, gboolean lock,
                          RowPlace *place, GError **error);
/* Finds the row without a lock or a transaction, and fails if its values or its key cannot do. */
gboolean row_lookup_predict (const RowPlan *plan, HwConnection *connection, RowPlace *place,
                             GError **error);
/* Sets *held if the row is known to have the value of @cell already. */
gboolean row_lookup_compare (const RowPlan *plan, HwConnection *connection, RowPlace place,
                             const RowCell *cell, gboolean *held, GError **error);
/* Lists the cells that would put a new value into a column that a sequence may fill. */
GPtrArray *row_lookup_list_sequenced (const RowPlan *plan, HwConnection *connection, RowPlace place,
                                      GError **error);
gboolean row_lookup_fail_several (GError **error);
