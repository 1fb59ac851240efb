/* Which calls need a person, and what that person is shown. proposals.c holds the calls back. */
#include "pipeline/approvals.h"
#include "pipeline/provenance.h"
#include "pipeline/summary.h"

#include <glib/gi18n-lib.h>

#define GROUP "approval"

typedef struct {
  char *classes[4];
  GStrv tools;
} Policy;

#define CLASS(index, name)                                                                         \
  {                                                                                                \
    name, G_STRUCT_OFFSET (Policy, classes[index]), HW_SETTING_TEXT, "digest", 0, 0                \
  }

static const HwSettingSpec settings[] = {
  CLASS (0, "write"),
  CLASS (1, "destructive"),
  CLASS (2, "resource_intensive"),
  CLASS (3, "external_financial"),
  { "tools", G_STRUCT_OFFSET (Policy, tools), HW_SETTING_LIST, "", 0, 0 },
  { 0 },
};

static void
clear_policy (Policy *policy)
{
  hw_settings_clear (settings, policy);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Policy, clear_policy)

static gboolean
apply_class (HwRegistry *registry, const char *class, const char *value, GError **error)
{
  if (g_ascii_strcasecmp (value, "human") != 0)
    return g_ascii_strcasecmp (value, "digest") == 0
           || hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[approval] %s must be human or digest"),
                       class);
  for (guint i = 0; i < registry->tools->len; i++) {
    HwTool *tool = registry->tools->pdata[i];

    if (tool->confirmation == NULL && tool->effect == HW_EFFECT_WRITE
        && hw_json_has_string (tool->manifest, "approval", class))
      tool->confirmation = class;
    tool->needs_person |= g_strcmp0 (tool->confirmation, class) == 0;
  }
  return TRUE;
}

/* A name that is misspelt must not quietly guard nothing. When --features leaves out some of the
 * deployment's plugins, it may be one of theirs. */
static gboolean
apply_tool (HwRegistry *registry, const char *name, GError **error)
{
  HwTool *tool = (HwTool *) hw_registry_find_tool (registry, name);

  if (tool == NULL && !hw_registry_has_all_features (registry))
    return TRUE;
  if (tool == NULL || tool->effect != HW_EFFECT_WRITE
      || (tool->confirmation == NULL
          && hw_json_get (hw_json_get (tool->listed_input, "properties"), "confirmation") != NULL))
    return hw_fail (
        error, HW_CODE_VALIDATION, _ ("`howdah plugins` lists the tools."),
        _ ("[approval] tools names \"%s\", which is not a tool that writes and can be confirmed"),
        name);
  tool->confirmation = tool->confirmation ?: "write";
  tool->needs_person = TRUE;
  return TRUE;
}

gboolean
hw_approvals_apply_policy (const HwConfig *config, HwRegistry *registry, GError **error)
{
  g_auto (GStrv) named = hw_configuration_list_named_groups (config->source, GROUP);
  g_auto (Policy) policy = { 0 };

  if (*named != NULL) {
    hw_fail (error, HW_CODE_VALIDATION, NULL,
             _ ("[approval] holds for every project, and takes no name"));
    return hw_configuration_blame (config->source, error);
  }
  if (!hw_configuration_read_group (config->source, GROUP, settings, &policy, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (policy.classes); i++)
    if (!apply_class (registry, settings[i].key, policy.classes[i], error))
      return hw_configuration_blame (config->source, error);
  for (GStrv name = policy.tools; *name != NULL; name++)
    if (!apply_tool (registry, *name, error))
      return hw_configuration_blame (config->source, error);
  return TRUE;
}

gboolean
hw_approvals_unseal (HwPipeline *pipeline, HwJson *approval, GError **error)
{
  g_autoptr (HwJson) sealed = hw_json_steal (approval, "particulars");
  g_autofree char *text = hw_secrets_unseal (pipeline->secrets, hw_json_as_string (sealed), error);
  g_autoptr (HwJson) particulars = text != NULL ? hw_json_parse (text, -1, error) : NULL;
  g_autofree char *summary = NULL;

  if (particulars == NULL)
    return FALSE;
  summary = hw_summary_compose (
      hw_json_get_string (particulars, "summary"), hw_json_get_string (approval, "tool"),
      hw_json_get_string (approval, "project_name"), hw_json_get (particulars, "arguments"));
  hw_json_merge (approval, particulars);
  hw_provenance_screen_approval (pipeline, approval);
  hw_json_set_string (approval, "summary", summary);
  return TRUE;
}
