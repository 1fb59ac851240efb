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
new_clone (const HwSandboxInterface *self, HwCloneFlags flags, GCancellable *cancellable)
{
  HwClone *clone = g_new0 (HwClone, 1);

  job_init (&clone->job, (State *) self, NULL, cancellable);
  clone->arguments = hw_json_new_object ();
  clone->job.arguments = clone->arguments;
  hw_json_set_integer (clone->arguments, "timeoutSeconds", MAX_TIMEOUT_SECONDS);
  hw_json_set_boolean (clone->arguments, "acceptPartial", (flags & HW_CLONE_ACCEPT_PARTIAL) != 0);
  return clone;
}

static CloneOptions
read_flags (const HwProject *project, HwCloneFlags flags)
{
  return (CloneOptions){ project, (flags & HW_CLONE_SAME_VERSION) != 0 };
}

/* The tools' own codes and hints would mean nothing to another plugin's callers. */
static void
translate_error (GError *failure, GError **error)
{
  if (hw_error_is (failure, CODE_PARTIAL)) {
    hw_error_set_code (&failure, HW_CODE_CLONE_PARTIAL);
    hw_error_set_hint (&failure, "Give the project a role that may read it all.");
  } else if (hw_error_is (failure, "postgres_version_unavailable")) {
    hw_error_set_code (&failure, HW_CODE_VERSION_UNAVAILABLE);
  }
  g_propagate_error (error, failure);
}

static HwJson *
preview (const HwSandboxInterface *self, const HwProject *project, HwCloneFlags flags,
         GCancellable *cancellable, GError **error)
{
  HwClone *clone = new_clone (self, flags, cancellable);
  g_autoptr (GError) failure = NULL;
  HwJson *description = preview_clone (&clone->job, read_flags (project, flags), &failure);

  close_clone (clone);
  if (description == NULL)
    translate_error (g_steal_pointer (&failure), error);
  return description;
}

static HwClone *
open_with (const HwSandboxInterface *self, const HwProject *project, HwCloneFlags flags,
           HwJson *report, GCancellable *cancellable, GError **error)
{
  HwClone *clone = new_clone (self, flags, cancellable);
  g_autoptr (GError) failure = NULL;

  clone->sandbox = make_clone (&clone->job, read_flags (project, flags), &failure);
  if (clone->sandbox == NULL) {
    close_clone (clone);
    translate_error (g_steal_pointer (&failure), error);
    return NULL;
  }
  hw_json_set_copy (report, "warnings", clone->job.warnings);
  hw_json_set_integer (report, "postgres_version", profile_get_major (clone->sandbox->profile));
  show_gaps (clone->sandbox->origin->gaps, report);
  return clone;
}

static HwClone *
open_clone (const HwSandboxInterface *self, const HwProject *project, HwJson *warnings,
            GCancellable *cancellable, GError **error)
{
  g_autoptr (HwJson) report = hw_json_new_object ();
  HwClone *clone = open_with (self, project, HW_CLONE_DEFAULT, report, cancellable, error);
  const HwJson *given = hw_json_get (report, "warnings");

  for (guint i = 0; i < hw_json_length (given); i++)
    hw_json_append_string (warnings, hw_json_string_at (given, i));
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
      (HwSandboxInterface){ open_clone,      close_clone, connect_clone, digest_clone,
                            compare_digests, preview,     open_with };
  hw_plugin_add_interface (state->plugin, HW_SANDBOX_INTERFACE, 2, &state->interface);
}
