/* The contract's ROW_ errors. All of these return FALSE or NULL with the error set. */
#pragma once

#include <howdah/howdah.h>

/* Finds a column that @field names, or fails with the table's real ones as the hint. */
const HwColumn *row_errors_find_column (const HwTable *table, const char *name, const char *field,
                                        GError **error);
/* Like hw_fail_field(), for a fault in one column, which the details name. */
gboolean row_errors_fail_column (GError **error, const char *code, const char *field,
                                 const char *column, const char *hint, const char *problem);
/* @kind is the contract's variant, such as "unique". @name is the constraint's, or the column's. */
gboolean row_errors_fail_constraint (GError **error, const char *kind, const char *name);
gboolean row_errors_fail_system_table (const HwTable *table, GError **error);

/* Put the SDK's and PostgreSQL's errors into the contract's terms. */
gboolean row_errors_translate_read (GError **error, gboolean filtered);
gboolean row_errors_translate_write (GError **error);
/* For PostgreSQL's refusal of a value that was meant for @column. */
gboolean row_errors_translate_value (GError **error, const HwColumn *column);
