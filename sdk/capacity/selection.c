/* What a tool that creates a project may ask of its capacity. */
#include <howdah/howdah.h>

#define CODE_INVALID "CAPACITY_CONFIGURATION_INVALID"
#define UPGRADE_HINT "Create the project without it, then use preview_capacity_upgrade."

static const HwJson *
find_default_plan (const HwJson *offer)
{
  const HwJson *plans = hw_json_get (offer, "plans");

  for (guint i = 0; i < hw_json_length (plans); i++)
    if (hw_json_equal (hw_json_get (hw_json_at (plans, i), "id"),
                       hw_json_get (offer, "default_plan")))
      return hw_json_at (plans, i);
  return NULL;
}

/* Creating never charges: that would spend money under the confirmation of a plain write. */
gboolean
hw_call_check_capacity_selection (HwCall *call, GError **error)
{
  g_autoptr (HwJson) offer = hw_host_describe_plans (hw_call_get_host (call));
  const HwJson *plan = find_default_plan (offer);
  const HwJson *selection = hw_call_get (call, "capacity_selection");

  if (hw_call_get (call, "quote_confirmation") != NULL)
    return hw_fail_field (error, CODE_INVALID, "quote_confirmation",
                          plan != NULL ? UPGRADE_HINT
                                       : "Leave it out: projects are free and unlimited.",
                          "a new project is free, and takes no quote");
  if (selection != NULL && plan == NULL)
    hw_json_append_string (
        hw_json_set_array (hw_call_get_result (call), "warnings"),
        "capacity_selection had no effect: this deployment's projects are unlimited");
  for (guint i = 0; i < hw_json_length (selection); i++) {
    const char *key = hw_json_key_at (selection, i);
    gint64 included =
        hw_json_as_integer (hw_json_get (hw_json_get (plan, key), "included"), G_MAXINT64);

    if (hw_json_as_integer (hw_json_at (selection, i), 0) > included)
      return hw_fail_field (error, CODE_INVALID, "capacity_selection", UPGRADE_HINT,
                            "a new project has a %s of %" G_GINT64_FORMAT, key, included);
  }
  return TRUE;
}
