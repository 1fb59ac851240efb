/* Turns the rows of a file into lines of COPY's text format. */
#pragma once

#include "plan/plan.h"

/* Why a row cannot be imported. */
typedef struct {
  const char *column; /* or NULL */
  const char *reason; /* static text, or NULL if it can */
} Rejection;

typedef struct {
  Plan *plan;
  Rows *rows;
  guint64 count;
  guint64 line; /* of the last row */
  Rejection rejection;
} Converter;

gboolean converter_open (Converter *converter, Plan *plan, GError **error);
void converter_clear (Converter *converter);
/* Appends the next row to @output, or else sets the rejection. Returns FALSE at the end, or
 * with @error set. */
gboolean converter_next (Converter *converter, GString *output, GError **error);

/* The hint for a row that is bad for @reason. */
const char *converter_get_hint (const char *reason);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Converter, converter_clear)
