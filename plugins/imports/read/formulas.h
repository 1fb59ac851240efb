/* Tells a formula's result from a placeholder.
 *
 * Libraries such as XlsxWriter calculate nothing. They store 0 for each formula, and mark the
 * workbook to be calculated when it is opened. Others set the same mark and store true results. In
 * such a workbook a 0 is believed only if the same formula has another result elsewhere in its
 * column. */
#pragma once

#include "reader.h"

typedef struct Formulas Formulas;

/* A hash of a formula's column and of its text without row numbers, or 0 for no formula. */
typedef guint FormulaShape;

Formulas *formulas_new (void);
void formulas_free (Formulas *formulas);

/* For the element `f` of a cell, and then for its text. */
void formulas_begin (Formulas *formulas, const char **attributes);
void formulas_add_text (Formulas *formulas, const char *text, gsize length);
/* For every cell, since an array formula fills cells that do not mention it. */
FormulaShape formulas_end_cell (Formulas *formulas, guint column, guint64 line);

/* The column, from 1, of a reference such as AB12. */
guint formulas_read_column (const char *reference);
