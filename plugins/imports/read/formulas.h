/* Tells the cells that a formula fills from those that hold a value of their own. */
#pragma once

#include "reader.h"

typedef struct Formulas Formulas;

Formulas *formulas_new (void);
void formulas_free (Formulas *formulas);

/* For the element `f` of a cell. */
void formulas_begin (Formulas *formulas, const char **attributes);
/* Returns whether a formula fills the cell. Call it for every cell, since an array formula fills
 * cells that do not mention it. */
gboolean formulas_end_cell (Formulas *formulas, guint column, guint64 line);

/* The column, from 1, of a reference such as AB12. */
guint formulas_read_column (const char *reference);
