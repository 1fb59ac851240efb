/* Makes a planned write in the open transaction, and finds out what it did. */
#pragma once

#include "row-plan.h"

typedef enum {
  ROW_SKIPPED, /* by a trigger or a rule; never the outcome of a write that succeeds */
  ROW_INSERTED,
  ROW_UPDATED,
  ROW_UNCHANGED, /* it had those values already */
  ROW_IGNORED,
  ROW_REDIRECTED, /* a trigger or a rule wrote to other tables instead */
} RowOutcome;

typedef struct {
  RowOutcome outcome;
  HwJson *returned;   /* NULL if nothing was asked for, or the row cannot be read back */
  HwJson *written_to; /* for ROW_REDIRECTED, the names of those tables */
} RowStored;

gboolean row_store (const RowPlan *plan, HwConnection *connection, gsize page_bytes,
                    RowStored *stored, GError **error);
void row_stored_clear (RowStored *stored);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RowStored, row_stored_clear)
