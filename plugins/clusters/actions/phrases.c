/* Phrases for the summaries that tools give of their changes. */
#include "actions.h"

#define MAX_VALUE_BYTES 200

char *
dup_list_phrase (const HwJson *items)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < hw_json_length (items); i++) {
    if (i > 0)
      g_string_append (text, i + 1 < hw_json_length (items) ? ", " : " and ");
    g_string_append (text, hw_json_string_at (items, i));
  }
  return g_string_free (text, FALSE);
}

gint64
count_replicas (const HwJson *set)
{
  return hw_json_as_integer (get_path (set, "replicas"), 1);
}

char *
dup_cluster_phrase (const Job *job, const HwJson *cluster)
{
  const HwJson *sets = get_path (cluster, "spec.instances");
  g_autofree char *instances = NULL;
  gint64 count = 0;

  for (guint i = 0; i < hw_json_length (sets); i++)
    count += count_replicas (hw_json_at (sets, i));
  instances = hw_format_count (count, "instance", "instances");
  return g_strdup_printf ("the cluster %s/%s (PostgreSQL %s, %s)", job->namespace, job->name,
                          hw_json_as_digits (get_path (cluster, "spec.postgresVersion")) ?: "?",
                          instances);
}

static char *
dup_setting (const char *key, const HwJson *value)
{
  g_autofree char *text = hw_json_to_string (value, HW_JSON_COMPACT);

  if (hw_json_kind (value) == HW_JSON_NULL)
    return g_strdup_printf ("%s to its default", key);
  if (strlen (text) > MAX_VALUE_BYTES
      || g_regex_match_simple ("conninfo|secret|passphrase|password\\z|key\\z|token", key,
                               G_REGEX_CASELESS, 0))
    return g_strdup_printf ("%s to the value in the arguments", key);
  return g_strdup_printf ("%s to %s", key, text);
}

char *
dup_settings_phrase (const HwJson *settings)
{
  g_autoptr (HwJson) items = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (settings); i++) {
    g_autofree char *item = dup_setting (hw_json_key_at (settings, i), hw_json_at (settings, i));

    hw_json_append_string (items, item);
  }
  return dup_list_phrase (items);
}
