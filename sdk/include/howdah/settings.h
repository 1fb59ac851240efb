/* Reading howdah.conf. A plugin's own group bears its name, and the file NAME.plugin beside the
 * plugin may declare more groups. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwConfiguration:
 *
 * The groups and keys of howdah.conf at one moment. It never changes, so any thread may read it.
 *
 * Since: 1.2
 */
typedef struct HwConfiguration HwConfiguration;

/**
 * HwSettingKind:
 * @HW_SETTING_TEXT: the member is a `char *`
 * @HW_SETTING_LIST: the member is a `GStrv` of the words between commas, semicolons and
 *   white space
 * @HW_SETTING_BOOLEAN: the member is a `gboolean`
 * @HW_SETTING_NUMBER: the member is a `guint`
 *
 * Since: 1.2
 */
typedef enum {
  HW_SETTING_TEXT,
  HW_SETTING_LIST,
  HW_SETTING_BOOLEAN,
  HW_SETTING_NUMBER,
} HwSettingKind;

/**
 * HwSettingSpec:
 * @key: the key in howdah.conf
 * @offset: where the value goes in your structure, from G_STRUCT_OFFSET()
 * @kind: the type of that member
 * @fallback: (nullable): the text that stands for a missing or empty value; with NULL, the member
 *   is left as it is
 * @minimum: the lowest value of a number
 * @maximum: the highest value of a number
 *
 * Describes one key. This structure will never grow. An array of them ends with a NULL key.
 *
 * Since: 1.2
 */
typedef struct {
  const char *key;
  gsize offset;
  HwSettingKind kind;
  const char *fallback;
  guint minimum, maximum;
} HwSettingSpec;

/**
 * hw_plugin_read_settings:
 * @settings: every key that the plugin's group may have
 * @target: the structure that takes the values; free them with hw_settings_clear()
 *
 * Reads the group that bears the plugin's name. Call it from the descriptor's init function, so
 * that a fault stops the start. For any other group, use hw_configuration_read_group().
 *
 * Returns: whether every key was known and valid
 * Since: 1.2
 */
HW_API gboolean hw_plugin_read_settings (HwPlugin *plugin, const HwSettingSpec *settings,
                                         gpointer target, GError **error);

/**
 * hw_plugin_get_setting:
 *
 * Returns: (transfer none) (nullable): a value from the group in howdah.conf that bears the
 *   plugin's name
 * Since: 1.0
 */
HW_API const char *hw_plugin_get_setting (HwPlugin *plugin, const char *key);

/**
 * hw_host_get_configuration:
 *
 * Returns: (transfer none): howdah.conf as it was when the host started
 * Since: 1.2
 */
HW_API const HwConfiguration *hw_host_get_configuration (HwHost *host);

/**
 * hw_configuration_read:
 *
 * Reads the host's howdah.conf again, for settings that may change while it runs. The call fails
 * if the host would not start with the file as it is now.
 *
 * Returns: (transfer full) (nullable): the file as it is now
 * Since: 1.2
 */
HW_API HwConfiguration *hw_configuration_read (HwHost *host, GError **error);

/**
 * hw_configuration_free:
 *
 * Since: 1.2
 */
HW_API void hw_configuration_free (HwConfiguration *configuration);

/**
 * hw_configuration_get_path:
 *
 * Returns: (transfer none): the path of the file, which need not exist
 * Since: 1.2
 */
HW_API const char *hw_configuration_get_path (const HwConfiguration *configuration);

/**
 * hw_configuration_get_key_file:
 *
 * Returns: (transfer none): the groups and keys as they were written; do not change them
 * Since: 1.2
 */
HW_API GKeyFile *hw_configuration_get_key_file (const HwConfiguration *configuration);

/**
 * hw_configuration_list_named_groups:
 *
 * Returns: (transfer full): the NAME of each group `[@word NAME]`
 * Since: 1.2
 */
HW_API GStrv hw_configuration_list_named_groups (const HwConfiguration *configuration,
                                                 const char *word);

/**
 * hw_configuration_dup_value:
 *
 * Returns: (transfer full) (nullable): the value of a key, without the space or quotes around it
 * Since: 1.2
 */
HW_API char *hw_configuration_dup_value (const HwConfiguration *configuration, const char *group,
                                         const char *key);

/**
 * hw_configuration_read_group:
 * @settings: every key that @group may have
 * @target: the structure that takes the values; free them with hw_settings_clear()
 *
 * Reads a group into a structure. A key that is not in @settings is an error, because the operator
 * meant something by it.
 *
 * Returns: whether every key was known and valid
 * Since: 1.2
 */
HW_API gboolean hw_configuration_read_group (const HwConfiguration *configuration,
                                             const char *group, const HwSettingSpec *settings,
                                             gpointer target, GError **error);

/**
 * hw_configuration_blame:
 *
 * Turns the error that you have just set into a fault of the file, with its path and a hint.
 *
 * Returns: FALSE
 * Since: 1.2
 */
HW_API gboolean hw_configuration_blame (const HwConfiguration *configuration, GError **error);

/**
 * hw_settings_clear:
 *
 * Frees the texts and lists that were read into @target.
 *
 * Since: 1.2
 */
HW_API void hw_settings_clear (const HwSettingSpec *settings, gpointer target);

/**
 * hw_split_items:
 * @text: (nullable): a setting or a variable that lists items, separated by commas or semicolons
 *
 * Returns: (transfer full): an array of the items, trimmed and without the empty ones
 * Since: 1.1
 */
HW_API HwJson *hw_split_items (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwConfiguration, hw_configuration_free)

G_END_DECLS
