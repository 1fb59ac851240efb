/* Decides which support plugins a process needs. data/docs/plugins.md has the file's format. */
#include "loader/declarations.h"
#include "loader/loader.h"

#include <glib/gi18n-lib.h>
#include <howdah/masking.h>

#define LOAD_GROUP "load"

struct HwDeclarations {
  GStrv names;      /* of all plugins, sorted */
  GPtrArray *files; /* a GKeyFile for each, which is empty if the plugin has none */
};

static gboolean
read_file (GKeyFile *file, const char *name, GError **error)
{
  g_autofree char *library = hw_loader_find (name);
  g_autofree char *folder = g_path_get_dirname (library);
  g_autofree char *path = g_strconcat (folder, "/", name, ".plugin", NULL);
  g_autoptr (GError) failure = NULL;

  if (g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, &failure)
      || g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return TRUE;
  return hw_fail (error, "PLUGIN_INVALID", _ ("Correct the file, or install the plugin again."),
                  "%s: %s", path, failure->message);
}

HwDeclarations *
hw_declarations_read (GError **error)
{
  HwDeclarations *declarations = g_new (HwDeclarations, 1);

  declarations->names = hw_loader_list_available ();
  declarations->files = g_ptr_array_new_with_free_func ((GDestroyNotify) g_key_file_unref);
  for (GStrv name = declarations->names; *name != NULL; name++) {
    GKeyFile *file = g_key_file_new ();

    g_ptr_array_add (declarations->files, file);
    if (!read_file (file, *name, error)) {
      hw_declarations_free (declarations);
      return NULL;
    }
  }
  return declarations;
}

void
hw_declarations_free (HwDeclarations *declarations)
{
  g_ptr_array_unref (declarations->files);
  g_strfreev (declarations->names);
  g_free (declarations);
}

static gboolean
lists (GKeyFile *file, const char *group, const char *key, const char *word)
{
  g_autofree char *value = g_key_file_get_value (file, group, key, NULL);
  g_auto (GStrv) words = hw_split_list (value ?: "");

  return g_strv_contains ((const char *const *) words, word);
}

gboolean
hw_declarations_is_support (const HwDeclarations *declarations, const char *name)
{
  for (guint i = 0; i < declarations->files->len; i++)
    if (strcmp (declarations->names[i], name) == 0)
      return g_key_file_has_group (declarations->files->pdata[i], LOAD_GROUP);
  return FALSE;
}

static gboolean
reads_group (const HwDeclarations *declarations, guint index, const char *group)
{
  g_autofree char *word = g_strndup (group, strcspn (group, " "));

  return strcmp (declarations->names[index], word) == 0
         || lists (declarations->files->pdata[index], "plugin", "groups", word);
}

static gboolean
is_configured (const HwDeclarations *declarations, guint index, const HwConfig *config)
{
  g_auto (GStrv) groups = hw_config_list_other_groups (config);

  for (GStrv group = groups; *group != NULL; group++)
    if (reads_group (declarations, index, *group))
      return TRUE;
  return FALSE;
}

static gboolean
is_needed (const HwDeclarations *declarations, guint index, const HwConfig *config,
           const HwOccasion *occasion)
{
  GKeyFile *file = declarations->files->pdata[index];

  /* A feature's own commands work without --also. */
  if (occasion->command != NULL && lists (file, "plugin", "commands", occasion->command))
    return TRUE;
  if (!g_key_file_has_group (file, LOAD_GROUP)
      || g_strv_contains ((const char *const *) config->without, declarations->names[index]))
    return FALSE;
  return occasion->lists_commands || lists (file, LOAD_GROUP, "when", "always")
         || (occasion->command != NULL && lists (file, LOAD_GROUP, "commands", occasion->command))
         || (occasion->may_listen && lists (file, LOAD_GROUP, "when", "serving"))
         || (occasion->reaches_projects && lists (file, LOAD_GROUP, "when", "projects"))
         || (lists (file, LOAD_GROUP, "when", "configured")
             && is_configured (declarations, index, config));
}

GStrv
hw_declarations_list_needed (const HwDeclarations *declarations, const HwConfig *config,
                             const HwOccasion *occasion)
{
  g_autoptr (GStrvBuilder) needed = g_strv_builder_new ();

  for (guint i = 0; i < declarations->files->len; i++)
    if (is_needed (declarations, i, config, occasion))
      g_strv_builder_add (needed, declarations->names[i]);
  return g_strv_builder_end (needed);
}

GStrv
hw_declarations_list_companions (const HwDeclarations *declarations, const HwConfig *config,
                                 const char *name)
{
  g_autoptr (GStrvBuilder) companions = g_strv_builder_new ();

  for (guint i = 0; i < declarations->files->len; i++)
    if (lists (declarations->files->pdata[i], LOAD_GROUP, "with", name)
        && !g_strv_contains ((const char *const *) config->without, declarations->names[i]))
      g_strv_builder_add (companions, declarations->names[i]);
  return g_strv_builder_end (companions);
}

GStrv
hw_declarations_list_always (const HwDeclarations *declarations, const HwConfig *config)
{
  g_autoptr (GStrvBuilder) always = g_strv_builder_new ();

  for (guint i = 0; i < declarations->files->len; i++)
    if (lists (declarations->files->pdata[i], LOAD_GROUP, "when", "always")
        && !g_strv_contains ((const char *const *) config->without, declarations->names[i]))
      g_strv_builder_add (always, declarations->names[i]);
  return g_strv_builder_end (always);
}

static gboolean
has_reader (const HwDeclarations *declarations, const char *group)
{
  for (guint i = 0; i < declarations->files->len; i++)
    if (reads_group (declarations, i, group))
      return TRUE;
  return FALSE;
}

/* A mask may be added to the file at any moment, so it makes no difference whether there is one. */
static gboolean
check_masking (const HwDeclarations *declarations, const HwConfig *config, GError **error)
{
  if (!hw_declarations_is_support (declarations, HW_MASKING_INTERFACE))
    return hw_fail (error, "PLUGIN_INVALID", _ ("Install masking.so and masking.plugin again."),
                    _ ("the plugin \"masking\" is missing, and no mask would hold without it"));
  if (g_strv_contains ((const char *const *) config->without, HW_MASKING_INTERFACE))
    return hw_fail (error, "CONFIGURATION_INVALID",
                    _ ("Take it out of `without`. To end masks, remove their [masking] groups."),
                    _ ("%s: [server] without names \"masking\", and no mask would hold without it"),
                    hw_configuration_get_path (config->source));
  return TRUE;
}

static gboolean
refuse_without (const HwDeclarations *declarations, const char *path, const char *name,
                GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autofree char *listing = NULL;

  for (GStrv other = declarations->names; *other != NULL; other++)
    if (hw_declarations_is_support (declarations, *other))
      hw_json_append_string (names, *other);
  listing = hw_json_join (names, ", ");
  hw_fail (error, "CONFIGURATION_INVALID", NULL,
           _ ("%s: [server] without names \"%s\", which is not a plugin that loads when needed"),
           path, name);
  hw_error_set_hint (error, _ ("Those are: %s. To turn a feature off, leave it out of `features`."),
                     listing);
  return FALSE;
}

gboolean
hw_declarations_check_config (const HwDeclarations *declarations, const HwConfig *config,
                              GError **error)
{
  g_auto (GStrv) groups = hw_config_list_other_groups (config);
  const char *path = hw_configuration_get_path (config->source);

  if (!check_masking (declarations, config, error))
    return FALSE;
  for (GStrv group = groups; *group != NULL; group++)
    if (!has_reader (declarations, *group))
      return hw_fail (
          error, "CONFIGURATION_INVALID",
          _ ("The manual's configuration page lists the groups; a plugin's own bears its name."),
          _ ("%s: there is no group [%s]"), path, *group);
  for (GStrv name = config->without; *name != NULL; name++)
    if (!hw_declarations_is_support (declarations, *name))
      return refuse_without (declarations, path, *name, error);
  return TRUE;
}

const char *
hw_declarations_find_command (const HwDeclarations *declarations, const char *word)
{
  for (guint i = 0; i < declarations->files->len; i++)
    if (lists (declarations->files->pdata[i], LOAD_GROUP, "commands", word))
      return declarations->names[i];
  return NULL;
}

static void
describe_group (GKeyFile *file, const char *group, HwJson *description)
{
  g_auto (GStrv) keys = g_key_file_get_keys (file, group, NULL, NULL);

  for (GStrv key = keys; *key != NULL; key++) {
    g_autofree char *value = g_key_file_get_string (file, group, *key, NULL);

    hw_json_set_string (description, *key, value);
  }
}

HwJson *
hw_declarations_describe (const HwDeclarations *declarations, const char *word)
{
  g_autofree char *prefix = g_strconcat (word, " ", NULL);
  HwJson *description = hw_json_new_object ();

  for (guint i = 0; i < declarations->files->len; i++) {
    GKeyFile *file = declarations->files->pdata[i];
    g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);

    for (GStrv group = groups; *group != NULL; group++)
      if (g_str_has_prefix (*group, prefix))
        describe_group (file, *group, hw_json_set_object (description, *group + strlen (prefix)));
  }
  return description;
}
