/* All that Howdah changes on a source. replica/ownership.c knows what is its to change. */
#include "source.h"

#define DROP_ATTEMPTS 50
#define DROP_PAUSE_MILLISECONDS 100

HwJson *
publish (HwConnection *source, const char *name, const HwJson *mirror, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("CREATE PUBLICATION %I FOR TABLE ", name);

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i),
                 *included = hw_json_get (hw_json_get (entry, "choice"), "included_columns");

    hw_query_append (query, "%SONLY %I.%I", i > 0 ? ", " : "", NAME_OF (entry));
    if (included != NULL) {
      hw_query_append (query, " (");
      append_names (query, included);
      hw_query_append (query, ")");
    }
  }
  if (!hw_connection_begin (source, HW_ACCESS_WRITE, error))
    return NULL;
  if (!run_statement (source, g_steal_pointer (&query), error))
    return NULL;
  return query_json (source, "SELECT to_json (oid)::text FROM pg_publication WHERE pubname = $1",
                     HW_PARAMETERS (name), error);
}

gboolean
unpublish (HwConnection *source, const char *name, const HwJson *table, GError **error)
{
  gboolean done;

  if (!hw_connection_begin (source, HW_ACCESS_WRITE, error))
    done = FALSE;
  else if (table != NULL)
    done = hw_connection_execute (source, error, "ALTER PUBLICATION %I DROP TABLE ONLY %I.%I", name,
                                  NAME_OF (table));
  else
    done = hw_connection_execute (source, error, "DROP PUBLICATION IF EXISTS %I", name);
  if (done)
    done = hw_connection_commit (source, error);
  hw_connection_rollback (source);
  return done;
}

gboolean
create_slot (HwConnection *source, const char *name, GError **error)
{
  hw_connection_set_timeouts (source, 0, 0);
  return hw_connection_execute (source, error,
                                "SELECT pg_create_logical_replication_slot (%V, 'pgoutput')", name);
}

/* A slot is free only a moment after its sender has been told to end. */
gboolean
drop_slots (HwConnection *source, const char *name, const char *copy_slots, gboolean evict,
            GError **error)
{
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT CASE WHEN NOT active THEN pg_drop_replication_slot (slot_name)::text "
                    "WHEN %V::boolean THEN pg_terminate_backend (active_pid)::text END "
                    "FROM pg_replication_slots WHERE database = current_database () "
                    "AND plugin = 'pgoutput' AND (slot_name = %V::text OR slot_name ~ %V)",
                    evict ? "true" : "false", name, copy_slots);

  for (guint attempt = 0; attempt < DROP_ATTEMPTS; attempt++) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (HwResult) found = hw_connection_run (source, query, &failure);

    if (found != NULL && hw_result_count_rows (found) == 0)
      return TRUE;
    /* It was taken or dropped just then. */
    if (found == NULL && !hw_error_has_sqlstate (failure, "55006")
        && !hw_error_has_sqlstate (failure, "42704")) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    sleep_unless_cancelled (attempt > 0 ? DROP_PAUSE_MILLISECONDS : 0, NULL, NULL);
  }
  return hw_fail (error, CODE_SLOT_IN_USE, "Try again shortly.", "the slot %s is still in use",
                  name);
}
