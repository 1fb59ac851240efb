#include "masking/pattern.h"

#define GROUP "masking"

static char *
dup_project_name (const char *given)
{
  g_autofree char *name = g_strstrip (g_strdup (given));
  gsize length = strlen (name);

  if (length >= 2 && *name == '"' && name[length - 1] == '"')
    return g_strndup (name + 1, length - 2);
  return length > 0 ? g_steal_pointer (&name) : NULL;
}

static gboolean
read_group (HwMasking *masking, const HwConfig *config, const char *group, GError **error)
{
  static const HwSetting keys[] = { { NULL, "columns", 0, HW_SETTING_TEXT, NULL, 0, 0 } };
  g_autofree char *project = dup_project_name (group + strlen (GROUP));
  /* Other values lose the quotes around them; here those belong to the first and the last name. */
  g_autofree char *list = g_key_file_get_value (config->file, group, "columns", NULL);
  g_autofree char *unquoted = NULL;

  return hw_config_read_group (config, group, keys, G_N_ELEMENTS (keys), &unquoted, error)
         && (hw_patterns_parse (group, project, list ?: "", masking->patterns, error)
             || hw_config_blame (config, error));
}

HwMasking *
hw_masking_new (const HwConfig *config, GError **error)
{
  g_auto (GStrv) groups = g_key_file_get_groups (config->file, NULL);
  HwMasking *masking = g_new (HwMasking, 1);

  masking->patterns = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_pattern_free);
  for (GStrv group = groups; *group != NULL; group++)
    if ((strcmp (*group, GROUP) == 0 || g_str_has_prefix (*group, GROUP " "))
        && !read_group (masking, config, *group, error)) {
      hw_masking_free (masking);
      return NULL;
    }
  return masking;
}

void
hw_masking_free (HwMasking *masking)
{
  g_ptr_array_unref (masking->patterns);
  g_free (masking);
}

void
hw_masking_apply (const HwMasking *masking, const HwProject *project, HwPool *pool)
{
  for (guint i = 0; i < masking->patterns->len; i++) {
    const HwPattern *pattern = masking->patterns->pdata[i];

    if (hw_pattern_concerns (pattern, project))
      hw_pool_add_mask (pool, pattern->mask);
  }
}
