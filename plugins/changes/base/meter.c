#include "meter.h"
#include "image.h"

Meter *
meter_new (Session *session)
{
  Meter *meter = session_new (session, Meter, 1);

  meter->session = session;
  meter->oids = session_new_list (session);
  return meter;
}

void
meter_add_table (Meter *meter, gint64 oid)
{
  g_ptr_array_add (meter->oids, (gpointer) session_keep (meter->session, HW_DIGITS (oid)));
}

gboolean
meter_start (Meter *meter, GError **error)
{
  return meter_read (meter, &meter->start, error);
}

gboolean
meter_read (const Meter *meter, Reading *reading, GError **error)
{
  Session *session = meter->session;
  const HwResult *counts = session_ask (
      session, "count-changed.sql", HW_PARAMETERS (image_join_array (session, meter->oids)), error);

  if (counts == NULL)
    return FALSE;
  *reading = (Reading){
    .known = hw_result_get_boolean (counts, 0, "known"),
    .changed = hw_result_get_integer (counts, 0, "changed") - meter->start.changed,
    .deleted = hw_result_get_integer (counts, 0, "deleted") - meter->start.deleted,
  };
  return TRUE;
}
