/* A workbook stores dates, times and padded codes as plain numbers. Only a cell's style tells. */
#pragma once

#include "reader.h"

typedef struct Styles Styles;

/* How days are counted. Those from 1900 agree from 1 March 1900 on. */
typedef enum {
  CALENDAR_1900,  /* with a 29 February 1900; negative days count back from 30 December 1899 */
  CALENDAR_EXCEL, /* the same, but writers disagree on negative days, and Excel shows none */
  CALENDAR_LIBREOFFICE, /* all days count from 30 December 1899 */
  CALENDAR_1904,
} Calendar;

Styles *styles_load (Input *input, const char *part_name, Calendar calendar, GError **error);
void styles_free (Styles *styles);
/* Rewrites the number that @text holds from @start on, as what it stands for. */
CellKind styles_interpret (const Styles *styles, guint64 style, GString *text, gsize start);
/* Removes binary noise from the time in ISO 8601 that @text holds from @start on. */
void styles_round_moment (GString *text, gsize start);
