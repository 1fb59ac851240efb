/* Clones for other plugins; see howdah/sandbox.h. Such a clone is never finished, so no tool finds
 * it, and after a crash it is a leftover like any other. */
#include "copy.h"
#include "schema/schema.h"

struct HwClone {
  Job job;
  HwJson *arguments;
  Sandbox *sandbox;
};

static void
close_clone (HwClone *clone)
{
  g_clear_pointer (&clone->sandbox, sandbox_free);
  job_clear (&clone->job);
  hw_json_free (clone->arguments);
  g_free (clone);
}

static HwClone *
open_clone (const HwSandboxInterface *self, const HwProject *project, HwJson *warnings,
            GCancellable *cancellable, GError **error)
{
  HwClone *clone = g_new0 (HwClone, 1);

  job_init (&clone->job, (State *) self, NULL, cancellable);
  clone->job.arguments = clone->arguments = hw_json_new_object ();
  hw_json_set_integer (clone->arguments, "timeoutSeconds", MAX_TIMEOUT_SECONDS);
  if ((clone->sandbox = make_clone (&clone->job, project, error)) == NULL) {
    close_clone (clone);
    return NULL;
  }
  for (guint i = 0; i < hw_json_length (clone->job.warnings); i++)
    hw_json_append_string (warnings, hw_json_string_at (clone->job.warnings, i));
  return clone;
}

static HwConnection *
connect_clone (HwClone *clone, GError **error)
{
  return sandbox_connect (clone->sandbox, clone->job.cancellable, error);
}

static HwJson *
digest_clone (HwClone *clone, GError **error)
{
  return take_digest (&clone->job, clone->sandbox, error);
}

void
add_interface (State *state)
{
  state->interface =
      (HwSandboxInterface){ open_clone, close_clone, connect_clone, digest_clone, compare_digests };
  hw_plugin_add_interface (state->plugin, HW_SANDBOX_INTERFACE, 1, &state->interface);
}
