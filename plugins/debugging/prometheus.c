/* /metrics, in Prometheus' text format. Labels are only tool names and project ids, which need no
 * escaping. */
#include "debugging.h"

#include <howdah/inventory.h>
#include <sys/resource.h>

#define SCOPE "mcp:projects:read"
#define MAX_PROJECTS 10000

static const struct {
  const char *key, *name, *type, *help;
} figures[] = {
  { "database_bytes", "database_bytes", "gauge", "The size of the database." },
  { "connections", "connections", "gauge", "Open connections." },
  { "cpu_percent", "cpu_percent", "gauge", "CPU of its sessions, in percent of a core." },
  { "memory_bytes", "memory_bytes", "gauge", "Private memory of its sessions." },
  { "commits", "commits_total", "counter", "Transactions committed." },
  { "rollbacks", "rollbacks_total", "counter", "Transactions rolled back." },
  { "rows_read", "rows_read_total", "counter", "Rows read." },
  { "rows_written", "rows_written_total", "counter", "Rows inserted, updated or deleted." },
  { "disk_read_bytes", "disk_read_bytes_total", "counter",
    "Bytes read from outside PostgreSQL's own cache." },
  { "deadlocks", "deadlocks_total", "counter", "Deadlocks." },
};

static void
declare (GString *text, const char *name, const char *type, const char *help)
{
  g_string_append_printf (text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

#define DECIMAL(number)                                                                            \
  g_ascii_formatd ((char[G_ASCII_DTOSTR_BUF_SIZE]){ 0 }, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", number)

static void
write_calls (GString *text, const HwJson *tools)
{
  declare (text, "howdah_call_duration_seconds", "histogram", "How long calls took, by tool.");
  for (guint i = 0; i < hw_json_length (tools); i++) {
    const HwJson *tool = hw_json_at (tools, i), *within = hw_json_get (tool, "within");
    const char *name = hw_json_get_string (tool, "tool"),
               *calls = hw_json_as_digits (hw_json_get (tool, "calls"));

    for (guint j = 0; j < hw_json_length (within); j++)
      g_string_append_printf (
          text, "howdah_call_duration_seconds_bucket{tool=\"%s\",le=\"%s\"} %s\n", name,
          DECIMAL (g_ascii_strtod (hw_json_key_at (within, j), NULL) / 1000),
          hw_json_as_digits (hw_json_at (within, j)));
    g_string_append_printf (
        text, "howdah_call_duration_seconds_bucket{tool=\"%s\",le=\"+Inf\"} %s\n", name, calls);
    g_string_append_printf (text, "howdah_call_duration_seconds_sum{tool=\"%s\"} %s\n", name,
                            DECIMAL ((double) hw_json_get_integer (tool, "microseconds") / 1e6));
    g_string_append_printf (text, "howdah_call_duration_seconds_count{tool=\"%s\"} %s\n", name,
                            calls);
  }
  declare (text, "howdah_call_failures_total", "counter", "Calls that ended in an error, by tool.");
  for (guint i = 0; i < hw_json_length (tools); i++)
    g_string_append_printf (text, "howdah_call_failures_total{tool=\"%s\"} %s\n",
                            hw_json_get_string (hw_json_at (tools, i), "tool"),
                            hw_json_as_digits (hw_json_get (hw_json_at (tools, i), "failed")));
}

static void
write_process (GString *text)
{
  g_autofree char *pages = NULL;
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
  declare (text, "process_cpu_seconds_total", "counter", "CPU time of this process.");
  g_string_append_printf (
      text, "process_cpu_seconds_total %s\n",
      DECIMAL ((double) (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec)
               + (double) (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6));
  if (!g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL))
    return;
  declare (text, "process_resident_memory_bytes", "gauge", "Resident memory of this process.");
  g_string_append_printf (text, "process_resident_memory_bytes %s\n",
                          HW_DIGITS (g_ascii_strtoll (pages + strcspn (pages, " "), NULL, 10)
                                     * sysconf (_SC_PAGESIZE)));
}

/* Returns the latest samples of the projects that the caller may see, by id, or NULL if the store
 * cannot be read. The caller learns of that from howdah_store_up. */
static HwJson *
read_samples (HwRequest *request)
{
  HwPlugin *plugin = hw_request_get_plugin (request);
  const State *state = hw_plugin_get_data (plugin);
  g_autoptr (GPtrArray) projects = hw_request_list_projects (request, NULL, MAX_PROJECTS, NULL);
  g_autoptr (HwJson) ids = hw_json_new_array (), samples = hw_json_new_object ();
  g_autoptr (HwResult) rows = NULL;
  g_autofree char *text = NULL;

  if (projects == NULL || projects->len == 0)
    return projects != NULL ? g_steal_pointer (&samples) : NULL;
  for (guint i = 0; i < projects->len; i++)
    hw_json_append_string (ids, hw_project_get_id (projects->pdata[i]));
  text = hw_json_to_string (ids, HW_JSON_COMPACT);
  rows = hw_host_query_store (hw_plugin_get_host (plugin), hw_request_get_cancellable (request),
                              hw_plugin_get_sql (plugin, "list-latest.sql"),
                              HW_PARAMETERS (text, HW_DIGITS (3 * state->interval_seconds)), NULL);
  if (rows == NULL)
    return NULL;
  for (guint i = 0; i < hw_result_count_rows (rows); i++)
    hw_json_set (samples, hw_result_get_text (rows, i, "id"),
                 hw_result_get_json (rows, i, "metrics"));
  return g_steal_pointer (&samples);
}

static void
write_projects (GString *text, const HwJson *samples)
{
  declare (text, "howdah_store_up", "gauge", "Whether the store could be read.");
  g_string_append_printf (text, "howdah_store_up %d\n", samples != NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++) {
    g_autofree char *name = g_strconcat ("howdah_project_", figures[i].name, NULL);

    declare (text, name, figures[i].type, figures[i].help);
    for (guint j = 0; j < hw_json_length (samples); j++) {
      const char *value = hw_json_as_digits (hw_json_get (hw_json_at (samples, j), figures[i].key));

      if (value != NULL)
        g_string_append_printf (text, "%s{project_id=\"%s\"} %s\n", name,
                                hw_json_key_at (samples, j), value);
    }
  }
}

gboolean
serve_metrics (HwRequest *request, G_GNUC_UNUSED GError **error)
{
  HwHost *host = hw_plugin_get_host (hw_request_get_plugin (request));
  const HwInventoryInterface *inventory = hw_host_get_interface (host, HW_INVENTORY_INTERFACE, 1);
  g_autoptr (HwJson) tools = NULL, samples = NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (!hw_json_contains (hw_json_get (hw_request_get_caller (request), "scopes"), SCOPE)) {
    hw_request_respond (request, 403, "text/plain", "The token lacks the scope " SCOPE ".\n", -1);
    return TRUE;
  }
  tools = inventory->count_calls (host);
  samples = read_samples (request);
  write_calls (text, tools);
  write_process (text);
  write_projects (text, samples);
  hw_request_respond (request, 200, "text/plain; version=0.0.4; charset=utf-8", text->str,
                      (gssize) text->len);
  return TRUE;
}
