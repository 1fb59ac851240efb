/* The manual, as tools and as resources. */
#include "docs-resources.h"
#include "manual.h"

typedef struct {
  Manual *manual;
} State;

/* Indexed on first use, so that a host which is never asked starts no slower. */
static const Manual *
get_manual (HwCall *call)
{
  State *state = hw_plugin_get_data (hw_call_get_plugin (call));

  if (g_once_init_enter (&state->manual))
    g_once_init_leave (&state->manual,
                       manual_load (docs_get_resource (), "/org/howdah/plugins/docs/manual"));
  return state->manual;
}

static void
describe_document (HwCall *call, const Document *document, HwJson *description)
{
  g_autofree char *url = g_strconcat ("howdah://docs/", document->id, NULL);

  hw_json_set_string (description, "document_id", document->id);
  hw_json_set_string (description, "title", document->title);
  hw_json_set_string (description, "url", url);
  hw_json_set_string (description, "version", hw_host_get_version (hw_call_get_host (call)));
}

static gboolean
search_docs (HwCall *call, G_GNUC_UNUSED GError **error)
{
  const char *query = hw_call_get_string (call, "query");
  g_autoptr (GArray) hits = search_manual (get_manual (call), query);
  HwJson *results = hw_json_set_array (hw_call_get_result (call), "results");

  for (guint i = 0; i < hits->len && i < hw_call_get_integer (call, "limit"); i++) {
    const Section *section = g_array_index (hits, Hit, i).section;
    g_autofree char *excerpt = search_dup_excerpt (section, query);
    HwJson *result = hw_json_append (results, hw_json_new_object ());

    describe_document (call, section->document, result);
    hw_json_set_string (result, "section", section->heading);
    hw_json_set_string (result, "excerpt", excerpt);
  }
  return TRUE;
}

static gboolean
get_doc (HwCall *call, GError **error)
{
  const Document *document =
      manual_find (get_manual (call), hw_call_get_string (call, "document_id"));
  glong limit = (glong) hw_call_get_integer (call, "max_characters"), length;
  g_autofree char *content = NULL;

  if (document == NULL) {
    hw_fail_field (error, HW_CODE_VALIDATION, "document_id", "Take a document_id from search_docs.",
                   "the manual has no page with that \"document_id\"");
    hw_error_set_variant (error, "unknown_public_document_id");
    return FALSE;
  }
  length = g_utf8_strlen (document->text, -1);
  content = g_utf8_substring (document->text, 0, MIN (length, limit));
  describe_document (call, document, hw_call_get_result (call));
  hw_json_set_string (hw_call_get_result (call), "content", content);
  hw_json_set_boolean (hw_call_get_result (call), "truncated", length > limit);
  return TRUE;
}

static gboolean
read_page (HwCall *call, GError **error)
{
  const Document *document = manual_find (get_manual (call), hw_call_get_string (call, "page"));

  if (document == NULL)
    return hw_fail (error, HW_CODE_RESOURCE_NOT_FOUND, "The list of resources has every page.",
                    "the manual has no such page");
  hw_call_add_text (call, document->text);
  return TRUE;
}

static gboolean
choose_page (HwCall *call, G_GNUC_UNUSED GError **error)
{
  const GPtrArray *documents = get_manual (call)->documents;

  for (guint i = 0; i < documents->len; i++) {
    const Document *document = documents->pdata[i];

    hw_call_add_choice (call, document->title, "page", document->id, NULL);
  }
  return TRUE;
}

static void
free_state (gpointer data)
{
  State *state = data;

  g_clear_pointer (&state->manual, manual_free);
  g_free (state);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  hw_plugin_set_data (plugin, g_new0 (State, 1), free_state);
  return TRUE;
}

static const HwHandler handlers[] = {
  { "search_docs", search_docs }, { "get_doc", get_doc }, { "read_page", read_page },
  { "choose_page", choose_page }, { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "docs", .summary = "The manual, and prompts for the main workflows",
                  .get_resource = docs_get_resource, .handlers = handlers, .init = init)
