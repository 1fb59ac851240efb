/* What this plugin adds to the SDK's ROW_ errors. All of these return FALSE with the error set. */
#pragma once

#include <howdah/howdah.h>

/* Like hw_fail_field(), for a fault in one column, which the details name. */
gboolean row_errors_fail_column (GError **error, const char *code, const char *field,
                                 const char *column, const char *hint, const char *problem);
/* Fails as PostgreSQL would. @kind is the contract's variant, such as "unique". @name is the
 * constraint's, or the column's. */
gboolean row_errors_fail_constraint (GError **error, const char *kind, const char *name);
gboolean row_errors_fail_system_table (const HwTable *table, GError **error);
/* Like hw_error_translate_rows(), with hints that speak of these tools' arguments. */
gboolean row_errors_translate_write (GError **error);
