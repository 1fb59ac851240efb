/* The rows that a statement returned. */
#include "internal.h"

void
hw_result_free (HwResult *result)
{
  if (result == NULL)
    return;
  PQclear (result->rows);
  g_free (result->types);
  g_free (result->masked);
  g_free (result);
}

guint
hw_result_count_rows (const HwResult *result)
{
  return (guint) PQntuples (result->rows);
}

guint
hw_result_count_columns (const HwResult *result)
{
  return (guint) PQnfields (result->rows);
}

guint64
hw_result_count_affected (const HwResult *result)
{
  return g_ascii_strtoull (PQcmdTuples (result->rows), NULL, 10);
}

static gboolean
is_masked (const HwResult *result, guint column)
{
  /* A column that appeared after the statement was examined is not trusted either. */
  return result->masked != NULL
         && (column >= strlen (result->masked) || result->masked[column] == HW_CELL_MASKED);
}

HwType
hw_result_get_type_at (const HwResult *result, guint column)
{
  HwType type;

  if (result->types != NULL && column < hw_result_count_columns (result))
    type = result->types[column];
  else
    hw_type_from_builtin (PQftype (result->rows, (int) column), &type);
  type.masked = is_masked (result, column);
  return type;
}

/* PQfnumber() would fold the name's case, as SQL does. */
static guint
find_column (const HwResult *result, const char *name)
{
  for (guint i = 0; i < hw_result_count_columns (result); i++)
    if (strcmp (PQfname (result->rows, (int) i), name) == 0)
      return i;
  g_critical ("the result has no column \"%s\"", name);
  return hw_result_count_columns (result);
}

const char *
hw_result_get_text_at (const HwResult *result, guint row, guint column)
{
  if (is_masked (result, column))
    return HW_MASKED_TEXT;
  if (PQgetisnull (result->rows, (int) row, (int) column))
    return NULL;
  return PQgetvalue (result->rows, (int) row, (int) column);
}

const char *
hw_result_get_text (const HwResult *result, guint row, const char *column)
{
  return hw_result_get_text_at (result, row, find_column (result, column));
}

gboolean
hw_result_get_boolean (const HwResult *result, guint row, const char *column)
{
  return g_strcmp0 (hw_result_get_text (result, row, column), "t") == 0;
}

gint64
hw_result_get_integer (const HwResult *result, guint row, const char *column)
{
  const char *text = hw_result_get_text (result, row, column);

  return text != NULL ? g_ascii_strtoll (text, NULL, 10) : 0;
}

static HwJson *
decode_cell (const HwResult *result, guint row, guint column)
{
  HwType type = hw_result_get_type_at (result, column);

  return hw_value_decode (&type, hw_result_get_text_at (result, row, column));
}

HwJson *
hw_result_get_json (const HwResult *result, guint row, const char *column)
{
  return decode_cell (result, row, find_column (result, column));
}

HwJson *
hw_result_get_object (const HwResult *result, guint row)
{
  HwJson *object = hw_json_new_object ();

  for (guint i = 0; i < hw_result_count_columns (result); i++)
    if (hw_result_get_text_at (result, row, i) != NULL)
      hw_json_set (object, PQfname (result->rows, (int) i), decode_cell (result, row, i));
  return object;
}
