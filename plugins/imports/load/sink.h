/* Takes rows in COPY's text format, and stores them as an INSERT would. */
#pragma once

#include "plan/plan.h"

typedef struct Sink Sink;

/* @first says that nothing has been stored since table_prepare(), and no savepoint set. */
Sink *sink_open (const Plan *plan, HwConnection *connection, gboolean first, GError **error);
/* @rows are whole lines. A refused one may come to light only in sink_finish(). */
gboolean sink_write (Sink *sink, const char *rows, gsize length, GError **error);
/* Returns how many rows PostgreSQL reports as stored in the table itself, or -1. */
gint64 sink_finish (Sink *sink, GError **error);
void sink_free (Sink *sink);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sink, sink_free)
