/* Sources on a main context that need not be the default one. */
#pragma once

#include <glib.h>

/* A source that calls @func once after each g_source_set_ready_time(), which any thread may call.
 * @context may be NULL to leave it unattached. */
GSource *hw_source_new_signal (GMainContext *context, GSourceFunc func, gpointer data);
/* Attaches @source and returns it, with the caller's reference. */
GSource *hw_source_start (GSource *source, GMainContext *context, GSourceFunc func, gpointer data);
/* Destroys and releases *source, if it is set. */
void hw_source_clear (GSource **source);
