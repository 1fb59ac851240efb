/* A call, as its handler sees it. */
#include "database/internal.h"
#include "private/extension-private.h"
#include "private/json-private.h"
#include "private/mask-private.h"

#define ARGUMENTS_LINE "-- args:"

HwHost *
hw_call_get_host (HwCall *call)
{
  return call->plugin->host;
}

HwPlugin *
hw_call_get_plugin (HwCall *call)
{
  return call->plugin;
}

const char *
hw_call_get_tool_name (HwCall *call)
{
  return call->tool_name;
}

GCancellable *
hw_call_get_cancellable (HwCall *call)
{
  return call->cancellable;
}

const HwJson *
hw_call_get_arguments (HwCall *call)
{
  return call->arguments;
}

HwJson *
hw_call_get_result (HwCall *call)
{
  return call->result;
}

gsize
hw_call_get_page_bytes (HwCall *call)
{
  return call->page_bytes;
}

const HwProject *
hw_call_get_project (HwCall *call)
{
  return call->project;
}

HwJson *
hw_call_describe_caller (HwCall *call)
{
  HwHost *host = hw_call_get_host (call);

  return host->services->describe_view (host, call->view);
}

const char *
hw_call_get_remote_caller (HwCall *call)
{
  return hw_call_get_host (call)->services->get_remote_caller (call->view);
}

static HwJson *
ensure_grounds (HwJson **grounds, const char *kind)
{
  if (*grounds == NULL)
    *grounds = hw_json_new_object ();
  return hw_json_ensure_object (*grounds, kind);
}

void
hw_grounds_add_project (HwJson **grounds, const HwProject *project)
{
  HwJson *records = ensure_grounds (grounds, "projects");
  g_autofree char *record = hw_project_record_masks (project);

  /* The call may have read under the first. */
  if (hw_json_get (records, project->id) == NULL)
    hw_json_set_string (records, project->id, record);
}

HwProject *
hw_call_find_project (HwCall *call, const char *id, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  HwProject *project;

  g_return_val_if_fail (id != NULL, NULL);

  project = host->services->reach_project (host, call->view, id, call->cancellable, error);
  if (project != NULL)
    hw_grounds_add_project (&call->grounds, project);
  return project;
}

gboolean
hw_call_require_scope (HwCall *call, const char *scope, GError **error)
{
  if (!hw_call_get_host (call)->services->require_scope (call->view, call->tool_name, scope, error))
    return FALSE;
  hw_json_set_boolean (ensure_grounds (&call->grounds, "scopes"), scope, TRUE);
  return TRUE;
}

GPtrArray *
hw_call_list_projects (HwCall *call, const char *after, guint limit, GError **error)
{
  HwHost *host = hw_call_get_host (call);

  return host->services->list_projects (host, call->view, after, limit, call->cancellable, error);
}

gint64
hw_call_count_projects (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);

  return host->services->count_projects (host, call->view, call->cancellable, error);
}

const HwJson *
hw_call_get (HwCall *call, const char *name)
{
  return hw_json_get (call->arguments, name);
}

const char *
hw_call_get_string (HwCall *call, const char *name)
{
  return hw_json_get_string (call->arguments, name);
}

gint64
hw_call_get_integer (HwCall *call, const char *name)
{
  return hw_json_as_integer (hw_call_get (call, name), 0);
}

gboolean
hw_call_get_boolean (HwCall *call, const char *name)
{
  return hw_json_as_boolean (hw_call_get (call, name));
}

HwConnection *
hw_call_get_connection (HwCall *call, GError **error)
{
  if (call->project == NULL)
    hw_fail (error, HW_CODE_INTERNAL, "Give the tool the target \"project\" in its manifest.",
             "%s has no project to connect to", call->tool_name);
  else if (call->connection == NULL)
    call->connection = hw_project_connect (call->project, call->cancellable, error);
  return call->connection;
}

static char *
dup_parameter (const HwJson *argument)
{
  if (hw_json_kind (argument) == HW_JSON_NULL)
    return NULL;
  if (hw_json_kind (argument) == HW_JSON_STRING)
    return g_strdup (hw_json_as_string (argument));
  /* The schema lets 5.0 pass as an integer; PostgreSQL would not. */
  if (hw_json_as_integer (argument, 0) != 0)
    return g_strdup_printf ("%" G_GINT64_FORMAT, hw_json_as_integer (argument, 0));
  return hw_json_to_string (argument, HW_JSON_COMPACT);
}

static HwQuery *
bind_arguments (HwCall *call, const char *sql)
{
  HwQuery *query = hw_query_new ("%S", sql);
  const char *line = strstr (sql, ARGUMENTS_LINE);
  g_autofree char *list = NULL;
  g_auto (GStrv) names = NULL;

  if (line == NULL)
    return query;
  line += strlen (ARGUMENTS_LINE);
  list = g_strndup (line, strcspn (line, "\n"));
  names = g_strsplit (list, ",", -1);
  for (GStrv name = names; *name != NULL; name++)
    g_ptr_array_add (query->parameters, dup_parameter (hw_call_get (call, g_strstrip (*name))));
  return query;
}

HwResult *
hw_call_query (HwCall *call, const char *file, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwQuery) query = bind_arguments (call, hw_plugin_get_sql (call->plugin, file));

  if (connection == NULL)
    return NULL;
  return hw_connection_query (connection, query->sql->str, query->parameters->len,
                              (const char *const *) query->parameters->pdata, error);
}

static gboolean
add_row (const HwResult *result, guint row, gpointer page)
{
  return hw_page_add_row (page, result, row);
}

gboolean
hw_call_answer_with_rows (HwCall *call, const char *file, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwQuery) query = bind_arguments (call, hw_plugin_get_sql (call->plugin, file));
  g_autoptr (HwPage) page = hw_page_new (HW_MAX_ITEMS, call->page_bytes);

  if (connection == NULL || !hw_connection_stream (connection, query, add_row, page, error))
    return FALSE;
  hw_json_set (call->result, "rows", hw_json_copy (hw_page_get_items (page)));
  hw_json_set_boolean (call->result, "truncated", hw_page_has_more (page));
  return TRUE;
}
