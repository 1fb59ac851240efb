/* An origin as the control database and a template's description keep it. */
#include "origin.h"

#include <howdah/rights.h>

static HwJson *
copy_or_else (const HwJson *value, HwJson *empty)
{
  if (hw_json_kind (value) != hw_json_kind (empty))
    return empty;
  hw_json_free (empty);
  return hw_json_copy (value);
}

static Origin *
parse (const HwJson *written)
{
  Origin *origin = g_new (Origin, 1);

  *origin = (Origin){
    .projects = copy_or_else (hw_json_get (written, "projects"), hw_json_new_object ()),
    .guessed = hw_json_get_boolean (written, "guessed"),
    .unrecorded = hw_json_get_boolean (written, "unrecorded"),
    .rowless = hw_json_get_boolean (written, "rowless"),
    .diverted = hw_json_get_boolean (written, "diverted"),
    .contents = copy_or_else (hw_json_get (written, "contents"), hw_json_new_array ()),
    .gaps = copy_or_else (hw_json_get (written, "gaps"), hw_json_new_array ()),
  };
  return origin;
}

Origin *
origin_new (void)
{
  return parse (NULL);
}

Origin *
origin_copy (const Origin *origin)
{
  g_autoptr (HwJson) written = origin_write (origin);

  return parse (written);
}

void
origin_free (Origin *origin)
{
  hw_json_free (origin->projects);
  hw_json_free (origin->contents);
  hw_json_free (origin->gaps);
  g_free (origin);
}

HwJson *
origin_write (const Origin *origin)
{
  HwJson *written = hw_json_new_object ();

  hw_json_set_copy (written, "projects", origin->projects);
  hw_json_set_boolean (written, "guessed", origin->guessed);
  hw_json_set_boolean (written, "unrecorded", origin->unrecorded);
  hw_json_set_boolean (written, "rowless", origin->rowless);
  hw_json_set_boolean (written, "diverted", origin->diverted);
  hw_json_set_copy (written, "gaps", origin->gaps);
  hw_json_set_copy (written, "contents", origin->contents);
  return written;
}

/* Release 1.1 and PGSandbox record no source. But a project's rows can only have come by a clone
 * that the same caller had made, and the audit trail has every one of those. */
static Origin *
guess (const Job *job, const char *maker, const char *made_at, GError **error)
{
  const HwRightsInterface *rights =
      hw_host_get_interface (job->state->host, HW_RIGHTS_INTERFACE, 1);
  g_autoptr (HwJson) ids = rights->list_called_projects (job->state->host, maker, "clone_database",
                                                         made_at, job->cancellable, error);
  Origin *origin;

  if (ids == NULL)
    return NULL;
  origin = origin_new ();
  origin->guessed = hw_json_length (ids) > 0;
  for (guint i = 0; i < hw_json_length (ids); i++)
    hw_json_set_nullable (origin->projects, hw_json_string_at (ids, i), NULL);
  return origin;
}

Origin *
origin_read (const Job *job, const HwJson *written, const char *maker, const char *made_at,
             GError **error)
{
  if (hw_json_kind (written) == HW_JSON_OBJECT)
    return parse (written);
  return guess (job, maker, made_at, error);
}

Origin *
origin_read_record (const Job *job, const HwJson *record, GError **error)
{
  return origin_read (job, hw_json_get (record, "origin"), hw_json_get_string (record, "caller"),
                      hw_json_get_string (record, "createdAt"), error);
}

const char *
origin_get_project_id (const Origin *origin)
{
  return origin->guessed ? NULL : hw_json_key_at (origin->projects, 0);
}

void
origin_show (const Origin *origin, HwJson *shown)
{
  hw_json_set_string (shown, "sourceProjectId", origin_get_project_id (origin));
  if (hw_json_length (origin->gaps) > 0)
    show_gaps (origin->gaps, shown);
}
