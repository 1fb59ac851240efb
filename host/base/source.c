/* Sources on a main context that need not be the default one. */
#include "base/source.h"

static gboolean
dispatch_signal (GSource *source, GSourceFunc func, gpointer data)
{
  g_source_set_ready_time (source, -1);
  return func == NULL || func (data);
}

GSource *
hw_source_new_signal (GMainContext *context, GSourceFunc func, gpointer data)
{
  static GSourceFuncs funcs = { .dispatch = dispatch_signal };
  GSource *source = g_source_new (&funcs, sizeof (GSource));

  return context != NULL ? hw_source_start (source, context, func, data) : source;
}

GSource *
hw_source_start (GSource *source, GMainContext *context, GSourceFunc func, gpointer data)
{
  g_source_set_callback (source, func, data, NULL);
  g_source_attach (source, context);
  return source;
}

void
hw_source_clear (GSource **source)
{
  if (*source != NULL)
    g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}
