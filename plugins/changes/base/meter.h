/* Counts the rows that this transaction updates or deletes in some tables, whether or not the role
 * can see them. */
#pragma once

#include "session.h"

typedef struct {
  gboolean known; /* FALSE if PostgreSQL keeps no counts */
  gint64 changed; /* updated or deleted */
  gint64 deleted;
} Reading;

typedef struct {
  Session *session;
  GPtrArray *oids;
  Reading start;
} Meter;

Meter *meter_new (Session *session);
void meter_add_table (Meter *meter, gint64 oid);
gboolean meter_start (Meter *meter, GError **error);
/* Sets *reading to what has happened since the start. */
gboolean meter_read (const Meter *meter, Reading *reading, GError **error);
