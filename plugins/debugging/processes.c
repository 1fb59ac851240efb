/* CPU and memory, which PostgreSQL does not count, from /proc. */
#include "debugging.h"

#include <math.h>

/* In /proc/PID/stat, counted from after the command. The system ticks follow. */
#define USER_TICKS 11

typedef struct {
  gint64 taken;
  HwJson *ticks; /* by process */
} Reading;

static void
free_reading (gpointer data)
{
  hw_json_free (((Reading *) data)->ticks);
  g_free (data);
}

GHashTable *
new_readings (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_reading);
}

/* Returns the sum of one field and @sign times the next, or 0 for a process that has ended. */
static gint64
read_pair (const char *pid, const char *file, guint first, int sign)
{
  g_autofree char *path = g_build_filename ("/proc", pid, file, NULL), *text = NULL;
  g_auto (GStrv) fields = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return 0;
  fields = g_strsplit (strrchr (text, ')') != NULL ? strrchr (text, ')') + 2 : text, " ", -1);
  return g_strv_length (fields) > first + 1
             ? g_ascii_strtoll (fields[first], NULL, 10)
                   + sign * g_ascii_strtoll (fields[first + 1], NULL, 10)
             : 0;
}

gboolean
measure_processes (GHashTable *readings, const char *project_id, const HwJson *pids,
                   HwJson *metrics)
{
  const Reading *last = g_hash_table_lookup (readings, project_id);
  const Reading reading = { g_get_monotonic_time (), hw_json_new_object () };
  gboolean compared = last != NULL;
  gint64 pages = 0, spent = 0;

  for (guint i = 0; i < hw_json_length (pids); i++) {
    const char *pid = hw_json_as_digits (hw_json_at (pids, i));
    gint64 ticks = read_pair (pid, "stat", USER_TICKS, 1);

    /* Resident pages less the shared ones, which are the whole server's. */
    pages += read_pair (pid, "statm", 1, -1);
    spent += MAX (ticks - (compared ? hw_json_get_integer (last->ticks, pid) : 0), 0);
    hw_json_set_integer (reading.ticks, pid, ticks);
  }
  hw_json_set_integer (metrics, "memory_bytes", pages * sysconf (_SC_PAGESIZE));
  if (compared) {
    double seconds = (double) (reading.taken - last->taken) / G_TIME_SPAN_SECOND;

    hw_json_set (
        metrics, "cpu_percent",
        hw_json_new_double (round (1000 * (double) spent / (double) sysconf (_SC_CLK_TCK) / seconds)
                            / 10));
  }
  g_hash_table_insert (readings, g_strdup (project_id), g_memdup2 (&reading, sizeof reading));
  return compared;
}
