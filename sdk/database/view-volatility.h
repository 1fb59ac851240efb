/* What a volatile function, such as random(), changes in a view from one read to the next. */
#pragma once

#include "internal.h"

typedef struct HwVolatility HwVolatility;

HwVolatility *hw_volatility_read (HwConnection *connection, const char *view, GError **error);
void hw_volatility_free (HwVolatility *volatility);
/* @place counts the view's columns from 1. */
gboolean hw_volatility_changes_column (HwVolatility *volatility, gint64 place);
/* Whether the rows may come in another order from a query that has no ORDER BY. */
gboolean hw_volatility_changes_order (HwVolatility *volatility);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwVolatility, hw_volatility_free)
