/* What this plugin adds to the SDK's ROW_ errors. */
#include "row-errors.h"

gboolean
row_errors_fail_column (GError **error, const char *code, const char *field, const char *column,
                        const char *hint, const char *problem)
{
  hw_fail_field (error, code, field, hint, "column \"%.63s\" %s", column, problem);
  hw_error_set_detail (error, "column", hw_json_new_string (column));
  return FALSE;
}

gboolean
row_errors_fail_constraint (GError **error, const char *kind, const char *name)
{
  static const struct {
    const char *kind, *sqlstate;
  } states[] = {
    { "not_null", "23502" }, { "foreign_key", "23503" }, { "unique", "23505" },
    { "check", "23514" },    { "exclusion", "23P01" },
  };
  gboolean null = strcmp (kind, "not_null") == 0;

  hw_fail_field (error, HW_CODE_DATABASE, null ? "row.*" : "row", NULL,
                 null ? "the row breaks the %s constraint of column \"%s\""
                      : "the row breaks the %s constraint \"%s\"",
                 kind, name);
  hw_error_set_detail (error, null ? "column" : "constraint", hw_json_new_string (name));
  for (gsize i = 0; i < G_N_ELEMENTS (states); i++)
    if (strcmp (states[i].kind, kind) == 0)
      hw_error_set_detail (error, "sqlstate", hw_json_new_string (states[i].sqlstate));
  return FALSE;
}

gboolean
row_errors_fail_system_table (const HwTable *table, GError **error)
{
  return hw_fail (error, "ROW_TARGET_UNSUPPORTED", "Choose one that list_tables shows.",
                  "%s belongs to PostgreSQL, an extension or Howdah itself",
                  hw_table_get_sql (table));
}

gboolean
row_errors_translate_write (GError **error)
{
  hw_error_translate_rows (error, HW_ACCESS_WRITE, "row");
  if (hw_error_has_sqlstate (*error, "23505"))
    hw_error_set_hint (error, "Use other values. To update the row that has them, give every "
                              "column of that key a value in row, even one that has a default, "
                              "and have those columns as conflict_columns.");
  return FALSE;
}
