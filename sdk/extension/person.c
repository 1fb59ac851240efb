/* People, whom the host knows. */
#include "private/person-private.h"

void
hw_plugin_set_front_page (HwPlugin *plugin, const char *path)
{
  g_return_if_fail (plugin->registering && *path == '/' && path[1] != '\0'
                    && g_str_has_suffix (path, "/"));

  plugin->front_page = g_intern_string (path);
}

HwPerson *
hw_request_find_person (HwRequest *request, GError **error)
{
  g_return_val_if_fail (request->plugin->front_page != NULL, NULL);

  return request->plugin->host->people->find (request, error);
}

HwPerson *
hw_host_dup_local_person (HwHost *host)
{
  return host->people->dup_local (host);
}

HwPerson *
hw_person_dup_agent (const HwPerson *person)
{
  return person->host->people->dup_agent (person);
}

void
hw_person_free (HwPerson *person)
{
  if (person != NULL)
    person->host->people->free (person);
}

HwJson *
hw_person_describe (const HwPerson *person)
{
  return person->host->people->describe (person);
}

HwJson *
hw_person_list_tools (const HwPerson *person)
{
  return person->host->people->list_tools (person);
}

HwJson *
hw_person_call (const HwPerson *person, const char *tool, const HwJson *arguments,
                GCancellable *cancellable, GError **error)
{
  return person->host->people->call (person, tool, arguments, cancellable, error);
}

HwJson *
hw_person_run (const HwPerson *person, const char *command, const HwJson *arguments,
               const HwJson *options, GCancellable *cancellable, GError **error)
{
  return person->host->people->run (person, command, arguments, options, cancellable, error);
}

HwJson *
hw_person_list_operations (const HwPerson *person, const char *project_id, guint limit,
                           GCancellable *cancellable, GError **error)
{
  return person->host->people->list_operations (person, project_id, limit, cancellable, error);
}

gboolean
hw_person_sign_out (const HwPerson *person, GError **error)
{
  return person->host->people->sign_out (person, error);
}
