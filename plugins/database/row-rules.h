/* Puts a table's constraints to the row that a write would leave, in read-only queries. */
#pragma once

#include "row-lookup.h"

/* Fails as the write would. Adds to the array @unchecked what only the write itself can tell. */
gboolean row_rules_check (HwPlugin *plugin, HwConnection *connection, const RowPlan *plan,
                          RowPlace place, HwJson *unchecked, GError **error);
