#include "formulas.h"
#include "part.h"

struct Formulas {
  gboolean in_cell;
  guint64 array_ends[MAX_COLUMNS + 1]; /* by column: the last row that an array formula fills */
};

Formulas *
formulas_new (void)
{
  return g_new0 (Formulas, 1);
}

void
formulas_free (Formulas *formulas)
{
  g_free (formulas);
}

guint
formulas_read_column (const char *reference)
{
  guint column = 0;

  for (; g_ascii_isalpha (*reference) && column <= MAX_COLUMNS; reference++)
    column = column * 26 + (g_ascii_toupper (*reference) - 'A' + 1);
  return column;
}

static void
add_array (Formulas *formulas, const char *range)
{
  const char *colon = strchr (range, ':');
  guint last_column;
  guint64 last_row;

  if (colon == NULL)
    return;
  last_column = MIN (formulas_read_column (colon + 1), MAX_COLUMNS);
  last_row = g_ascii_strtoull (colon + strcspn (colon, G_CSET_DIGITS), NULL, 10);
  for (guint column = formulas_read_column (range); column <= last_column; column++)
    formulas->array_ends[column] = last_row;
}

void
formulas_begin (Formulas *formulas, const char **attributes)
{
  const char *type = part_find_attribute (attributes, "t") ?: "normal";

  formulas->in_cell = TRUE;
  if (strcmp (type, "array") == 0)
    add_array (formulas, part_find_attribute (attributes, "ref") ?: "");
}

gboolean
formulas_end_cell (Formulas *formulas, guint column, guint64 line)
{
  gboolean own = formulas->in_cell;

  formulas->in_cell = FALSE;
  return own || (column <= MAX_COLUMNS && line <= formulas->array_ends[column]);
}
