/* Columns that a query computes, described like those of a table. */
#include "internal.h"

guint32
hw_column_get_base_type (const HwColumn *column)
{
  return column->type.base;
}

HwColumn *
hw_column_derive (const HwColumn *source, guint32 type, const char *name)
{
  HwColumn *column = g_new0 (HwColumn, 1);
  g_autofree char *quoted = hw_quote_identifier (name);

  if (type == 0)
    column->type = source->type;
  else
    hw_type_from_builtin (type, &column->type);
  column->name = g_strdup (name);
  column->sql = g_strjoin ("::", quoted, column->type.comparison_cast, NULL);
  column->traits = HW_COLUMN_NULLABLE | HW_COLUMN_READABLE;
  return column;
}

void
hw_column_free (HwColumn *column)
{
  if (column == NULL)
    return;
  g_free (column->name);
  g_free (column->sql);
  g_free (column);
}
