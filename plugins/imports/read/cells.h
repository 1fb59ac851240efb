/* Reads the rows of one sheet, and gives each cell the value that it stands for. */
#pragma once

#include "workbook.h"

typedef struct Cells Cells;

/* @input, @workbook and @entry must outlive it. */
Cells *cells_open (Input *input, const Workbook *workbook, const SheetEntry *entry, GError **error);
void cells_free (Cells *cells);
/* As a Reader's `next`. */
gboolean cells_read_row (Cells *cells, Record *record, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Cells, cells_free)
