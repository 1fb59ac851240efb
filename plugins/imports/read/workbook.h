/* What an .xlsx package says about its sheets, and what they share. */
#pragma once

#include "shared-strings.h"
#include "styles.h"

typedef struct {
  char *name;
  char *part_name;
  gboolean hidden;
} SheetEntry;

typedef struct {
  GPtrArray *sheets; /* of SheetEntry, without charts */
  SharedStrings *strings;
  Styles *styles;
  gboolean awaits_calculation; /* its formulas may have placeholders for results */
} Workbook;

Workbook *workbook_open (Input *input, GError **error);
void workbook_free (Workbook *workbook);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Workbook, workbook_free)
