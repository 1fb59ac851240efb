/* What is checked, and told, before rows are written to a table. */
#include "internal.h"

#define MAX_LISTED_BYTES 1500
#define MAX_NAMED_TRIGGERS 8

gboolean
hw_table_check_writable (const HwTable *table, GError **error)
{
  if (hw_table_is (table, HW_TABLE_SYSTEM) || hw_table_is (table, HW_TABLE_EXTENSION))
    return hw_fail (error, "ROW_TARGET_UNSUPPORTED", "Choose one that list_tables shows.",
                    "%s belongs to PostgreSQL, an extension or Howdah itself", table->sql);
  if (table->kind != HW_TABLE_ORDINARY && table->kind != HW_TABLE_PARTITIONED)
    return hw_fail (error, "ROW_TARGET_UNSUPPORTED", "Write to the table that it is made from.",
                    "%s is a view or a foreign table", table->sql);
  return TRUE;
}

const HwColumn *
hw_table_require_column (const HwTable *table, const char *name, const char *field, GError **error)
{
  const HwColumn *column = hw_table_find_column (table, name);
  g_autoptr (GString) names = NULL;

  if (column != NULL)
    return column;
  names = g_string_new (NULL);
  for (guint i = 0; i < hw_table_count_columns (table) && names->len < MAX_LISTED_BYTES; i++)
    if (hw_column_is (hw_table_get_column (table, i), HW_COLUMN_READABLE))
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "",
                              hw_column_get_name (hw_table_get_column (table, i)));
  hw_fail_field (error, "ROW_COLUMN_UNKNOWN", field, NULL, "%s has no column \"%.63s\"",
                 hw_table_get_sql (table), name);
  hw_error_set_hint (error, "Names are case-sensitive. Its columns include: %s.", names->str);
  return NULL;
}

static gboolean
check_exact (const HwColumn *column, const char *text, const char *field, GError **error)
{
  const char *loss = hw_precision_find_loss (&column->precision, text, strlen (text));

  if (loss == NULL)
    return TRUE;
  hw_fail_field (error, "ROW_VALUE_TYPE_INVALID", field,
                 "Send a value that the column can hold, or set allow_rounding to true.",
                 "the value for column \"%s\" (%s) %s", column->name, column->type_sql, loss);
  hw_error_set_variant (error, "would_be_rounded");
  hw_error_set_detail (error, "column", hw_json_new_string (column->name));
  return FALSE;
}

gboolean
hw_column_encode_value (const HwColumn *column, const HwJson *value, gboolean may_round,
                        const char *field, char **text, GError **error)
{
  g_autofree char *encoded = NULL;

  if (!hw_value_from_json (column, value, HW_VALUE_TO_STORE, &encoded, error)) {
    hw_error_set_code (error, "ROW_VALUE_TYPE_INVALID");
    hw_error_set_detail (error, "field", hw_json_new_string (field));
    return FALSE;
  }
  if (encoded != NULL && !may_round && !check_exact (column, encoded, field, error))
    return FALSE;
  *text = g_steal_pointer (&encoded);
  return TRUE;
}

char *
hw_connection_describe_triggers (HwConnection *connection, const char *table_sql,
                                 HwWriteEvents events, GError **error)
{
  g_autofree char *bits = g_strdup_printf ("%u", events);
  g_autoptr (HwResult) triggers = hw_connection_query_catalog (
      connection, "list-triggers.sql", HW_PARAMETERS (table_sql, bits), error);
  GString *words;
  guint count;

  if (triggers == NULL)
    return NULL;
  words = g_string_new (NULL);
  count = hw_result_count_rows (triggers);
  for (guint row = 0; row < MIN (count, MAX_NAMED_TRIGGERS); row++) {
    if (row > 0)
      g_string_append (words, row + 1 == count ? " and " : ", ");
    g_string_append_printf (words, "the %s \"%s\"", hw_result_get_text (triggers, row, "kind"),
                            hw_result_get_text (triggers, row, "name"));
  }
  if (count > MAX_NAMED_TRIGGERS)
    g_string_append_printf (words, " and %u more", count - MAX_NAMED_TRIGGERS);
  return g_string_free (words, FALSE);
}
