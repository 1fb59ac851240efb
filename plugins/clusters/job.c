/* A call from its arguments to its text, which is mcp-percona-pg's. */
#include "clusters.h"

#define ATTEMPTS 8
#define MAX_PAUSE_MICROSECONDS 50000

static const char *
get_argument_or_setting (const Job *job, const char *key)
{
  const char *given = hw_call_get_string (job->call, key) ?: "";

  return *given != '\0' ? given : hw_json_get_string (job->state->settings, key);
}

static gboolean
find_namespace (Job *job, GError **error)
{
  job->namespace = get_argument_or_setting (job, "namespace");
  if (job->namespace == NULL && job->tool->subject == SUBJECT_ANY_NAMESPACE)
    return TRUE;
  if (job->namespace == NULL)
    return hw_fail (error, "NAMESPACE_REQUIRED",
                    "Give namespace; list_clusters shows each cluster's.",
                    "no namespace is given, and PERCONA_NAMESPACE is not set");
  if (!g_regex_match_simple ("\\A[a-z0-9-]{1,63}\\z", job->namespace, 0, 0))
    return hw_fail (error, HW_CODE_VALIDATION, "list_clusters shows each cluster's.",
                    "namespace must be up to 63 lower-case letters, digits and dashes");
  return TRUE;
}

gboolean
job_open (Job *job, HwCall *call, const Tool *tool, GError **error)
{
  State *state = hw_plugin_get_data (hw_call_get_plugin (call));
  const KubeconfigOrigin origin = { hw_json_get_string (state->settings, "kubeconfig_path"),
                                    hw_json_get_boolean (state->settings, "in_cluster"),
                                    hw_json_get_string (state->settings,
                                                        "service_account_folder") };

  *job = (Job){ state,
                call,
                tool,
                .name = hw_call_get_string (call, "name"),
                .summary = g_string_new (NULL),
                .result = hw_json_new_object (),
                .warnings = hw_json_new_array () };
  /* A broken kubeconfig is reported when it is needed, so that the policy has its say first. */
  job->kubeconfig = load_kubeconfig (&origin, &job->kubeconfig_failure);
  job->cluster = tool->subject == SUBJECT_CLUSTER ? job->name : NULL;
  if (tool->subject == SUBJECT_NONE)
    return TRUE;
  job->context =
      get_argument_or_setting (job, "context") ?: hw_json_get_string (job->kubeconfig, "current");
  if (job->context == NULL && job->kubeconfig != NULL)
    hw_fail (&job->kubeconfig_failure, CODE_KUBECONFIG, "Give one of list_contexts as context.",
             "the kubeconfig has no current-context");
  if (!find_namespace (job, error))
    return FALSE;
  return check_policy (job, error);
}

void
job_clear (Job *job)
{
  g_clear_pointer (&job->client, client_free);
  g_clear_error (&job->kubeconfig_failure);
  hw_json_free (job->kubeconfig);
  g_string_free (job->summary, TRUE);
  hw_json_free (job->result);
  hw_json_free (job->warnings);
  g_free (job->message);
}

gboolean
job_run (Job *job, GError **error)
{
  for (int attempt = 1; !job->tool->run (job, error); attempt++) {
    if (attempt == ATTEMPTS || get_api_status (*error) != 409)
      return FALSE;
    g_clear_error (error);
    g_string_truncate (job->summary, 0);
    hw_json_free (job->warnings);
    job->warnings = hw_json_new_array ();
    g_usleep ((gulong) g_random_int_range (0, MAX_PAUSE_MICROSECONDS));
  }
  return TRUE;
}

void
job_finish (Job *job)
{
  HwJson *result = hw_call_get_result (job->call);

  if (job->message != NULL)
    hw_json_set_string (result, "message", job->message);
  else
    hw_json_merge (result, job->result);
  if (hw_json_length (job->warnings) > 0)
    hw_json_set_copy (result, "warnings", job->warnings);
}

void
job_summarize (Job *job, const char *format, ...)
{
  va_list arguments;

  if (job->summary->len > 0)
    g_string_append_c (job->summary, ' ');
  va_start (arguments, format);
  g_string_append_vprintf (job->summary, format, arguments);
  va_end (arguments);
}

void
job_warn (Job *job, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  /* A change may be tried in more than one form. */
  if (!hw_json_contains (job->warnings, text))
    hw_json_append_string (job->warnings, text);
}

void
job_set_result_name (Job *job)
{
  hw_json_set_string (job->result, "name", job->name);
  hw_json_set_string (job->result, "namespace", job->namespace);
}

static char *
render_failure (const GError *error)
{
  GString *text = g_string_new (NULL);

  if (hw_error_is (error, CODE_POLICY))
    g_string_append (text, "Policy denied: ");
  else if (get_api_status (error) != 0)
    g_string_printf (text, "Kubernetes API error (%u): ", get_api_status (error));
  else if (hw_error_is (error, HW_CODE_VALIDATION) || hw_error_is (error, HW_CODE_CURSOR))
    g_string_append (text, "MCP error -32602: ");
  g_string_append (text, error->message);
  if (hw_error_get_hint (error) != NULL)
    g_string_append_printf (text, "%s %s", g_str_has_suffix (error->message, ".") ? "" : ".",
                            hw_error_get_hint (error));
  *text->str = g_ascii_toupper (*text->str);
  return g_string_free (text, FALSE);
}

char *
render_text (G_GNUC_UNUSED const char *tool, const HwJson *result, const GError *error)
{
  const HwJson *warnings = hw_json_get (result, "warnings");
  GString *text;

  if (error != NULL)
    return render_failure (error);
  if (hw_json_get (result, "message") == NULL)
    return hw_json_to_string (hw_json_get (result, "items") ?: result, HW_JSON_PRETTY);
  text = g_string_new (hw_json_get_string (result, "message"));
  for (guint i = 0; i < hw_json_length (warnings); i++)
    g_string_append_printf (text, "\nWarning: %s", hw_json_string_at (warnings, i));
  return g_string_free (text, FALSE);
}
