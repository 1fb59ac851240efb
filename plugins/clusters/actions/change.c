/* Submits a change: for a proposal, as a dry run, or after asking, or at once. */
#include "actions.h"

/* Otherwise a field that the server does not know vanishes, with only a warning. */
#define STRICT "fieldValidation=Strict"

#define FORM                                                                                       \
  "{\"type\":\"object\",\"required\":[\"confirm\"],\"properties\":{\"confirm\":{\"type\":"         \
  "\"boolean\",\"title\":\"Go ahead\"}}}"

typedef struct {
  const char *method, *plural, *name;
  HwJson *body;
  const HwJson *subject;   /* the object that the user would be asked about */
  const char *description; /* completes "Would" */
} Change;

static HwJson *
send_change (Job *job, const Change *change, gboolean dry, GError **error)
{
  g_autoptr (HwJson) body = hw_json_copy (change->body);

  /* A deletion that has a body takes its options from that alone, whatever the query says. */
  if (dry && strcmp (change->method, "DELETE") == 0)
    hw_json_append_string (hw_json_set_array (body, "dryRun"), "All");
  return send_request (job, change->plural, change->name, dry ? STRICT "&dryRun=All" : STRICT,
                       (Request){ change->method, .body = body }, error);
}

/* Takes the job's summary, and adds the warnings. */
static char *
steal_summary (Job *job)
{
  GString *text = g_steal_pointer (&job->summary);

  job->summary = g_string_new (NULL);
  for (guint i = 0; i < hw_json_length (job->warnings); i++)
    g_string_append_printf (text, " %s", hw_json_string_at (job->warnings, i));
  return g_string_free (text, FALSE);
}

/* A call keeps to the object that it first saw, and to the summary that a person was given, from
 * its check through its questions to its last attempt. */
static gboolean
check_as_shown (Job *job, const Change *change, const char *summary, GError **error)
{
  HwJson *memory = hw_call_get_memory (job->call);
  const HwJson *uid = get_path (change->subject, "metadata.uid");
  const char *shown = hw_json_get_string (memory, "shown");

  if (hw_json_get (memory, "uid") == NULL)
    hw_json_set_copy (memory, "uid", uid);
  if (!hw_json_equal (hw_json_get (memory, "uid"), uid))
    return hw_fail (error, CODE_REFUSED, "Nothing was changed; look at the new one first.",
                    "'%s' was replaced by another of that name meanwhile", job->name);
  if (shown != NULL && strcmp (shown, summary) != 0)
    return hw_fail (error, CODE_REFUSED, "Nothing was changed; call again to ask anew.",
                    "'%s' has changed, so that this would not do what the user was told",
                    job->name);
  return TRUE;
}

static void
propose (Job *job, const Change *change, const char *summary, gboolean dry)
{
  const char *uid = hw_json_as_string (get_path (change->subject, "metadata.uid")) ?: "";

  if (dry)
    hw_call_summarize (job->call, "This is a dry run, which only checks the following.");
  hw_call_summarize (job->call, "In the Kubernetes context %s: %s", job->context, summary);
  hw_call_pin (job->call, "%s %s %d %s", job->context, uid, dry, summary);
  hw_json_set_string (hw_call_get_memory (job->call), "shown", summary);
}

static HwJson *
compose_question (const Job *job, const char *summary)
{
  g_autofree char *text =
      g_strdup_printf ("%s of %s/%s in context %s. This cannot be undone.\n%s", job->tool->noun,
                       job->namespace, job->name, job->context, summary);
  HwJson *question = hw_json_new_object ();

  hw_json_set_string (question, "message", text);
  hw_json_set (question, "requestedSchema", hw_json_parse (FORM, -1, NULL));
  return question;
}

/* Succeeds once the user has answered, with the job's message set unless they agreed. */
static gboolean
request_consent (Job *job, const Change *change, const char *summary, GError **error)
{
  g_autoptr (HwJson) question = compose_question (job, summary), trial = NULL;
  const HwJson *answer = hw_call_ask (job->call, "confirm", HW_QUESTION_FORM, question);
  HwJson *memory = hw_call_get_memory (job->call);
  const char *action = hw_json_get_string (answer, "action");

  if (answer == NULL) {
    /* Nobody should be asked about what would fail anyway. */
    trial = send_change (job, change, TRUE, error);
    if (trial == NULL)
      return FALSE;
    hw_json_set_boolean (memory, "asked", TRUE);
    hw_json_set_string (memory, "shown", summary);
    return hw_call_await_consent (job->call, error);
  }
  if (strcmp (action, "accept") != 0 || !hw_json_as_boolean (get_path (answer, "content.confirm")))
    job->message =
        g_strdup_printf ("%s cancelled: the user %s. Nothing was changed.", job->tool->noun,
                         strcmp (action, "decline") == 0 ? "declined" : "did not confirm it");
  return TRUE;
}

/* A client that declared any way to ask its user is refused if this question cannot reach them. One
 * that has been put stands, even if the client then says that it cannot ask. */
static gboolean
needs_consent (Job *job)
{
  return job->tool->level == LEVEL_ADMIN
         && (hw_call_can_ask (job->call, HW_QUESTION_FORM)
             || hw_call_can_ask (job->call, HW_QUESTION_URL)
             || hw_json_get_boolean (hw_call_get_memory (job->call), "asked"));
}

/* Returns the server's answer, or an empty object if nothing was sent. */
static HwJson *
submit (Job *job, const Change *change, GError **error)
{
  gboolean dry = hw_json_get_boolean (job->state->settings, "dry_run");
  g_autofree char *summary = NULL;
  HwJson *answer;

  if (strcmp (change->method, "DELETE") != 0
      && hw_json_as_boolean (get_path (change->subject, "spec.unmanaged")))
    job_warn (job, "The cluster is unmanaged, so the operator leaves this undone while it is.");
  summary = steal_summary (job);
  if (!check_as_shown (job, change, summary, error))
    return NULL;
  if (job->proposing) {
    propose (job, change, summary, dry);
    return hw_json_new_object ();
  }
  if (!dry && needs_consent (job) && !request_consent (job, change, summary, error))
    return NULL;
  if (job->message != NULL)
    return hw_json_new_object ();
  answer = send_change (job, change, dry, error);
  if (answer != NULL && dry)
    job->message = g_strdup_printf ("[dry-run] Would %s", change->description);
  return answer;
}

HwJson *
get_changeable_cluster (Job *job, GError **error)
{
  g_autoptr (HwJson) cluster = get_object (job, CLUSTERS, error);

  if (get_path (cluster, "metadata.deletionTimestamp") == NULL)
    return g_steal_pointer (&cluster);
  hw_fail (error, CODE_REFUSED, "Nothing can be changed in it any more.",
           "cluster '%s' is being deleted", job->name);
  return NULL;
}

gboolean
patch_cluster (Job *job, PatchFunc func, gconstpointer data, GError **error)
{
  g_autoptr (HwJson) cluster = get_changeable_cluster (job, error), patch = hw_json_new_object (),
                     answer = NULL;
  g_autofree char *text = NULL, *description = NULL;

  if (cluster == NULL)
    return FALSE;
  if (!func (job, cluster, patch, data, error))
    return FALSE;
  text = hw_json_to_string (patch, HW_JSON_COMPACT);
  description = g_strdup_printf ("patch %s/%s: %s", job->namespace, job->name, text);
  /* So it applies only to the cluster as it was checked. */
  copy_path (ensure_path (patch, "metadata"), "resourceVersion", cluster,
             "metadata.resourceVersion");
  answer =
      submit (job, &(Change){ "PATCH", CLUSTERS, job->name, patch, cluster, description }, error);
  return answer != NULL;
}

gboolean
create_object (Job *job, const HwJson *cluster, const char *kind, const char *infix,
               const HwJson *spec, const char *key, GError **error)
{
  g_autofree char *singular = g_ascii_strdown (kind, -1),
                  *plural = g_strconcat (singular, "s", NULL);
  g_autofree char *prefix = g_strdup_printf ("%s-%s-", job->name, infix),
                  *text = hw_json_to_string (spec, HW_JSON_COMPACT);
  g_autofree char *description =
      g_strdup_printf ("create %s for %s/%s: %s", kind, job->namespace, job->name, text);
  g_autoptr (HwJson) body = hw_json_new_object (), answer = NULL;

  hw_json_set_string (body, "apiVersion", "pgv2.percona.com/v2");
  hw_json_set_string (body, "kind", kind);
  hw_json_set_string (ensure_path (body, "metadata"), "generateName", prefix);
  hw_json_set_string (ensure_path (body, "metadata"), "namespace", job->namespace);
  hw_json_set_copy (body, "spec", spec);
  answer = submit (job, &(Change){ "POST", plural, NULL, body, cluster, description }, error);
  copy_path (job->result, key, answer, "metadata.name");
  hw_json_set_string (job->result, "cluster", job->name);
  return answer != NULL;
}

gboolean
delete_object (Job *job, const char *plural, const HwJson *object, GError **error)
{
  g_autofree char *description = g_strdup_printf (
      "delete %s %s/%s.", hw_json_get_string (object, "kind"), job->namespace, job->name);
  g_autoptr (HwJson) options = hw_json_new_object (), answer = NULL;

  /* So it applies only to the object, and the finalizers, that the summary is of. */
  hw_json_carry (ensure_path (options, "preconditions"), get_path (object, "metadata"),
                 "uid resourceVersion");
  answer =
      submit (job, &(Change){ "DELETE", plural, job->name, options, object, description }, error);
  if (answer == NULL)
    return FALSE;
  hw_json_set_boolean (job->result, "deleted", get_path (answer, "metadata.finalizers") == NULL);
  if (!hw_json_get_boolean (job->result, "deleted"))
    hw_json_carry (job->result, hw_json_get (answer, "metadata"), "deletionTimestamp finalizers");
  return TRUE;
}
