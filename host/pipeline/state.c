/* The answers and the memory so far, signed together with caller, tool, project and arguments. So
 * any host can take the next round. It can be replayed until it expires, and grants nothing. */
#include "pipeline/state.h"
#include "pipeline/proposals.h"

#include <sodium.h>

#define LIFETIME (15 * G_TIME_SPAN_MINUTE)
#define SIGNATURE_LENGTH 64

static char *
sign (HwInvocation *invocation, const char *body, GError **error)
{
  g_autofree char *text = NULL;

  if (!hw_proposals_bind (invocation, error))
    return NULL;
  text = g_strdup_printf ("%d %s %s", invocation->tool->listing, invocation->binding, body);
  return hw_secrets_sign (invocation->pipeline->secrets, HW_KEY_REQUEST_STATE, text, error);
}

char *
hw_state_seal (HwInvocation *invocation, GError **error)
{
  const HwDialogue *dialogue = &invocation->dialogue;
  g_autoptr (HwJson) state = hw_json_new_object ();
  g_autofree char *text = NULL, *body = NULL, *signature = NULL;
  HwJson *answers = hw_json_set_object (state, "answers");

  hw_json_merge (answers, dialogue->answers);
  for (guint i = 0; i < hw_json_length (dialogue->questions); i++)
    hw_json_free (hw_json_steal (answers, hw_json_key_at (dialogue->questions, i)));
  hw_json_merge (hw_json_set_object (state, "memory"), dialogue->memory);
  hw_json_set_integer (state, "expires", g_get_real_time () + LIFETIME);
  text = hw_json_to_string (state, HW_JSON_COMPACT);
  body = g_base64_encode ((const guchar *) text, strlen (text));
  signature = sign (invocation, body, error);
  return signature != NULL ? g_strconcat (signature, body, NULL) : NULL;
}

gboolean
hw_state_open (HwInvocation *invocation, GError **error)
{
  HwDialogue *dialogue = &invocation->dialogue;
  const char *sealed = invocation->request_state;
  g_autofree char *signature = NULL, *text = NULL;
  g_autoptr (HwJson) state = NULL;
  gsize length;

  if (sealed == NULL)
    return TRUE;
  if (strlen (sealed) > SIGNATURE_LENGTH) {
    signature = sign (invocation, sealed + SIGNATURE_LENGTH, error);
    if (signature == NULL)
      return FALSE;
  }
  if (signature != NULL && sodium_memcmp (signature, sealed, SIGNATURE_LENGTH) == 0) {
    text = (char *) g_base64_decode (sealed + SIGNATURE_LENGTH, &length);
    state = hw_json_parse (text, (gssize) length, NULL);
  }
  if (hw_json_get_integer (state, "expires") < g_get_real_time ())
    return hw_fail (error, HW_CODE_STATE_INVALID, "Send the request again without it.",
                    "requestState is altered, has expired, or belongs to another request");
  /* What was answered in an earlier round stays as the handler saw it. */
  hw_json_merge (dialogue->answers, hw_json_get (state, "answers"));
  dialogue->memory = hw_json_steal (state, "memory");
  return TRUE;
}
