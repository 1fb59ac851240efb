/* The fixtures that MCP's conformance suite calls, and a few for what it leaves out. */
#include "conformance-resources.h"

#include <howdah/howdah.h>

#define GREY_PIXEL                                                                                 \
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
#define SILENCE "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQIAAACAgA=="
#define PAUSE (50 * G_TIME_SPAN_MILLISECOND)
#define PATIENCE_MILLISECONDS 60000

static gboolean
add_encoded (HwCall *call, const char *type, const char *encoded)
{
  gsize length;
  g_autofree guchar *bytes = g_base64_decode (encoded, &length);

  return hw_call_add_media (call, type, bytes, length) != NULL;
}

static gboolean
add_json (HwCall *call, const HwJson *value)
{
  g_autofree char *text = hw_json_to_string (value, HW_JSON_COMPACT);

  return hw_call_add_text (call, text) != NULL;
}

static gboolean
say_text (HwCall *call, G_GNUC_UNUSED GError **error)
{
  return hw_call_add_text (call, "Some text.") != NULL;
}

static gboolean
show_image (HwCall *call, G_GNUC_UNUSED GError **error)
{
  return add_encoded (call, "image/png", GREY_PIXEL);
}

static gboolean
play_sound (HwCall *call, G_GNUC_UNUSED GError **error)
{
  return add_encoded (call, "audio/wav", SILENCE);
}

static gboolean
embed (HwCall *call, G_GNUC_UNUSED GError **error)
{
  return hw_call_add_document (
             call, hw_call_get_string (call, "resourceUri") ?: "test://embedded-resource",
             "text/plain", "A document.")
         != NULL;
}

static gboolean
mix (HwCall *call, GError **error)
{
  return say_text (call, error) && show_image (call, error) && embed (call, error);
}

static gboolean
add_link (HwCall *call, G_GNUC_UNUSED GError **error)
{
  return hw_call_add_link (call, "test://static-text", "static_text") != NULL;
}

static gboolean
converse (HwCall *call, GError **error)
{
  show_image (call, error);
  hw_json_set_string (hw_call_add_text (call, "It is grey."), "role", "assistant");
  return TRUE;
}

static gboolean
echo (HwCall *call, G_GNUC_UNUSED GError **error)
{
  return add_json (call, hw_call_get_arguments (call));
}

static gboolean
choose (HwCall *call, G_GNUC_UNUSED GError **error)
{
  for (int i = 0; i < 300; i++) {
    g_autofree char *value = g_strdup_printf ("item%03d", i);

    hw_call_add_choice (call, NULL, "arg1", i % 2 == 0 ? "even" : "odd", "arg2", value, NULL);
  }
  return TRUE;
}

static gboolean
fail (G_GNUC_UNUSED HwCall *call, GError **error)
{
  return hw_fail (error, "CONFORMANCE_FAILED", NULL, "this tool always fails");
}

static gboolean
report_progress (HwCall *call, GError **error)
{
  for (int done = 0; done <= 100; done += 50) {
    hw_call_report_progress (call, done, 100, "working");
    hw_call_report_progress (call, done, 100, "no further");
    g_usleep (PAUSE);
  }
  return say_text (call, error);
}

static gboolean
write_log (HwCall *call, GError **error)
{
  for (int step = 1; step <= 3; step++) {
    hw_call_log (call, HW_LOG_INFO, "step %d", step);
    g_usleep (PAUSE);
  }
  return say_text (call, error);
}

static gboolean
announce (HwCall *call, GError **error)
{
  const char *name = hw_call_get_tool_name (call);

  if (strstr (name, "resource") != NULL)
    hw_host_announce_resource (hw_call_get_host (call), "test://watched-resource");
  else
    hw_host_announce_listing (hw_call_get_host (call), strstr (name, "tool") != NULL
                                                           ? HW_LISTING_TOOLS
                                                           : HW_LISTING_PROMPTS);
  return say_text (call, error);
}

/* A topic's quark exists once it has been woken. */
static gboolean
wait_for_topic (HwCall *call, GError **error)
{
  const char *topic = hw_call_get_string (call, "topic");

  hw_call_report_progress (call, 0, 0, "waiting");
  if (g_quark_try_string (topic) == 0 && hw_call_get_waited (call) < PATIENCE_MILLISECONDS)
    return hw_call_wait (call, topic, PATIENCE_MILLISECONDS, error);
  return hw_call_add_text (call, g_quark_try_string (topic) != 0 ? "woken" : "gave up") != NULL;
}

static gboolean
wake (HwCall *call, GError **error)
{
  hw_host_wake (hw_call_get_host (call), g_intern_string (hw_call_get_string (call, "topic")));
  return say_text (call, error);
}

static const HwJson *
ask_form (HwCall *call, const char *key)
{
  g_autoptr (HwJson) params = hw_json_new_object ();

  hw_json_set_string (params, "message",
                      hw_call_get_string (call, "message") ?: "Please fill this in.");
  hw_json_set (params, "requestedSchema",
               hw_json_copy (hw_json_get (hw_plugin_get_data (hw_call_get_plugin (call)), key)));
  return hw_call_ask (call, key, HW_QUESTION_FORM, params);
}

static const HwJson *
ask_model (HwCall *call)
{
  g_autoptr (HwJson) params = hw_json_new_object ();
  HwJson *message = hw_json_append (hw_json_set_array (params, "messages"), hw_json_new_object ());
  HwJson *content = hw_json_set_object (message, "content");

  hw_json_set_string (message, "role", "user");
  hw_json_set_string (content, "type", "text");
  hw_json_set_string (content, "text",
                      hw_call_get_string (call, "prompt") ?: "Name the capital of France.");
  hw_json_set_integer (params, "maxTokens", 100);
  return hw_call_ask (call, "capital_question", HW_QUESTION_SAMPLING, params);
}

static gboolean
repeat (HwCall *call, const HwJson *answer, GError **error)
{
  return answer != NULL ? add_json (call, answer) : hw_call_await_answers (call, error);
}

static gboolean
sample (HwCall *call, GError **error)
{
  return repeat (call, ask_model (call), error);
}

static gboolean
ask_name (HwCall *call, GError **error)
{
  return repeat (call, ask_form (call, "user_name"), error);
}

static gboolean
ask_context (HwCall *call, GError **error)
{
  return repeat (call, ask_form (call, "user_context"), error);
}

static gboolean
ask_own_form (HwCall *call, GError **error)
{
  return repeat (call, ask_form (call, hw_call_get_tool_name (call)), error);
}

static gboolean
ask_url (HwCall *call, GError **error)
{
  g_autoptr (HwJson) params = hw_json_new_object ();

  hw_json_set_string (params, "message", "Please open this.");
  hw_json_set_string (params, "url", "https://example.invalid/page");
  return repeat (call, hw_call_ask (call, "page", HW_QUESTION_URL, params), error);
}

static gboolean
ask_roots (HwCall *call, GError **error)
{
  return repeat (call, hw_call_ask (call, "client_roots", HW_QUESTION_ROOTS, NULL), error);
}

static gboolean
remember (HwCall *call, GError **error)
{
  HwJson *memory = hw_call_get_memory (call);

  if (ask_form (call, "confirm") != NULL)
    return hw_call_add_text (call, hw_json_get_string (memory, "note") ?: "forgotten") != NULL;
  hw_json_set_string (memory, "note", "state-ok");
  return hw_call_await_answers (call, error);
}

static gboolean
ask_all (HwCall *call, GError **error)
{
  int missing = (hw_call_can_ask (call, HW_QUESTION_FORM) && ask_form (call, "user_name") == NULL)
                + (hw_call_can_ask (call, HW_QUESTION_SAMPLING) && ask_model (call) == NULL)
                + (hw_call_can_ask (call, HW_QUESTION_ROOTS)
                   && hw_call_ask (call, "client_roots", HW_QUESTION_ROOTS, NULL) == NULL);

  return missing == 0 ? say_text (call, error) : hw_call_await_answers (call, error);
}

static gboolean
ask_twice (HwCall *call, GError **error)
{
  const HwJson *first = ask_form (call, "step1");

  return repeat (call, first, error) && repeat (call, ask_form (call, "step2"), error);
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  g_autoptr (GBytes) bytes = g_resource_lookup_data (
      conformance_get_resource (), "/org/howdah/plugins/conformance/forms.json", 0, NULL);
  HwJson *forms = hw_json_parse (g_bytes_get_data (bytes, NULL), -1, error);

  hw_plugin_set_data (plugin, forms, (GDestroyNotify) hw_json_free);
  return forms != NULL;
}

static const HwHandler handlers[] = {
  { "say_text", say_text },
  { "show_image", show_image },
  { "play_sound", play_sound },
  { "embed", embed },
  { "mix", mix },
  { "link", add_link },
  { "converse", converse },
  { "echo", echo },
  { "choose", choose },
  { "fail", fail },
  { "progress", report_progress },
  { "log", write_log },
  { "announce", announce },
  { "wait", wait_for_topic },
  { "wake", wake },
  { "sample", sample },
  { "ask_name", ask_name },
  { "ask_context", ask_context },
  { "ask_form", ask_own_form },
  { "ask_url", ask_url },
  { "ask_roots", ask_roots },
  { "remember", remember },
  { "ask_all", ask_all },
  { "ask_twice", ask_twice },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "conformance", .summary = "Fixtures for MCP's conformance suite",
                  .get_resource = conformance_get_resource, .handlers = handlers, .init = init)
