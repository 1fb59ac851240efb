/* A workbook stores dates, times and padded codes as plain numbers. Only a cell's style tells. */
#pragma once

#include "reader.h"

typedef struct Styles Styles;

Styles *styles_load (Input *input, const char *part_name, gboolean from_1904, GError **error);
void styles_free (Styles *styles);
/* Rewrites the number that @text holds from @start on, as what it stands for. */
CellKind styles_interpret (const Styles *styles, guint64 style, GString *text, gsize start);
