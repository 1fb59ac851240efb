#include "base/log.h"

#include <stdio.h>

static gboolean as_json;
static _Thread_local const char *current_request;
static _Thread_local const HwJson *current_fields;

static void
write_json (GLogLevelFlags level, const char *message)
{
  g_autofree char *line = NULL;
  g_autoptr (HwJson) record = hw_json_new_object ();

  hw_json_set_now (record, "time");
  hw_json_set_string (record, "level", (level & G_LOG_LEVEL_WARNING) != 0 ? "warning" : "info");
  hw_json_set_string (record, "message", message);
  hw_json_set_string (record, "request_id", current_request);
  hw_json_merge (record, current_fields);
  line = hw_json_to_string (record, HW_JSON_COMPACT);
  (void) fprintf (stderr, "%s\n", line);
}

static void
write_message (G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
               G_GNUC_UNUSED gpointer data)
{
  if (g_atomic_int_get (&as_json))
    write_json (level, message);
  else if (current_request != NULL && strstr (message, current_request) == NULL)
    (void) fprintf (stderr, "howdah: %s (%s)\n", message, current_request);
  else
    (void) fprintf (stderr, "howdah: %s\n", message);
}

void
hw_log_install (void)
{
  g_log_set_handler (G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE | G_LOG_LEVEL_WARNING, write_message, NULL);
}

void
hw_log_use_json (gboolean json)
{
  g_atomic_int_set (&as_json, json);
}

void
hw_log_set_request (const char *request_id)
{
  current_request = request_id;
}

void
hw_log_event (const char *name, const HwJson *fields)
{
  g_autoptr (GString) text = g_string_new (name);

  for (guint i = 0; !g_atomic_int_get (&as_json) && i < hw_json_length (fields); i++)
    g_string_append_printf (text, " %s=%s", hw_json_key_at (fields, i),
                            hw_json_string_at (fields, i)
                                ?: hw_json_as_digits (hw_json_at (fields, i)));
  current_fields = fields;
  g_message ("%s", text->str);
  current_fields = NULL;
}
