/* Who is calling, and through what kind of connection. */
#include "access/access.h"

static const char *const role_names[] = { "viewer", "developer", "admin", "owner" };

void
hw_scopes_add (HwJson *set, const HwJson *scopes)
{
  for (guint i = 0; i < hw_json_length (scopes); i++)
    if (!hw_json_contains (set, hw_json_string_at (scopes, i)))
      hw_json_append (set, hw_json_copy (hw_json_at (scopes, i)));
}

gboolean
hw_role_parse (const char *name, HwRole *role)
{
  for (guint i = 0; i < G_N_ELEMENTS (role_names); i++)
    if (g_strcmp0 (name, role_names[i]) == 0) {
      *role = (HwRole) i;
      return TRUE;
    }
  return FALSE;
}

const char *
hw_role_get_name (HwRole role)
{
  return role_names[role];
}

HwCaller *
hw_caller_new_for_token (HwJson *record)
{
  HwCaller *caller = g_atomic_rc_box_new0 (HwCaller);
  const char *expiry = hw_json_get_string (record, "expires_at");
  HwRole own_role = HW_ROLE_OWNER, member_role = HW_ROLE_OWNER, maker_role = HW_ROLE_OWNER;

  caller->record = record;
  caller->id = hw_json_get_string (record, "id");
  caller->name = hw_json_get_string (record, "name");
  caller->token_hash = hw_json_get_string (record, "hash");
  caller->scopes = hw_json_get (record, "scopes");
  caller->project_id = hw_json_get_string (record, "project_id");
  caller->read_only = hw_json_get_boolean (record, "read_only");
  caller->projects = hw_json_get (record, "projects");
  caller->member_id = hw_json_get_string (record, "member_id");
  caller->maker_id = hw_json_get_string (record, "maker_id");
  caller->email = hw_json_get_string (record, "email");
  caller->is_installation = hw_json_get_boolean (record, "is_installation");
  caller->features = hw_json_get (record, "features");
  caller->approved_parameters = hw_json_get_string (record, "parameters");
  caller->expires_at = expiry != NULL ? g_ascii_strtoll (expiry, NULL, 10) : G_MAXINT64;
  /* The store sees to it that at least one of the two is there. */
  hw_role_parse (hw_json_get_string (record, "role"), &own_role);
  hw_role_parse (hw_json_get_string (record, "member_role"), &member_role);
  hw_role_parse (hw_json_get_string (record, "maker_role"), &maker_role);
  caller->role = MIN (own_role, member_role);
  caller->role = MIN (caller->role, maker_role);
  return caller;
}

HwCaller *
hw_caller_new_local (void)
{
  HwCaller *caller = g_atomic_rc_box_new0 (HwCaller);

  *caller = (HwCaller){
    .id = HW_LOCAL_CALLER, .name = "local user", .role = HW_ROLE_OWNER, .expires_at = G_MAXINT64
  };
  return caller;
}

HwCaller *
hw_caller_ref (HwCaller *caller)
{
  return g_atomic_rc_box_acquire (caller);
}

static void
clear_caller (gpointer caller)
{
  hw_json_free (((HwCaller *) caller)->record);
}

void
hw_caller_unref (HwCaller *caller)
{
  g_atomic_rc_box_release_full (caller, clear_caller);
}

gboolean
hw_caller_reaches (const HwCaller *caller, const char *project_id)
{
  return caller->projects == NULL || hw_json_contains (caller->projects, project_id);
}

gboolean
hw_fail_invalid_token (GError **error)
{
  return hw_fail (error, HW_CODE_INVALID_TOKEN,
                  "Ask the operator for one: `howdah token create --role developer`.",
                  "the bearer token is unknown or has been revoked");
}

HwView *
hw_view_new (HwCaller *caller)
{
  HwView *view = g_atomic_rc_box_new0 (HwView);

  view->caller = caller;
  view->project_id = g_strdup (caller->project_id);
  view->read_only = caller->read_only;
  if (caller->features != NULL)
    view->features = g_new0 (char *, hw_json_length (caller->features) + 1);
  for (guint i = 0; caller->features != NULL && i < hw_json_length (caller->features); i++)
    view->features[i] = g_strdup (hw_json_string_at (caller->features, i));
  return view;
}

void
hw_view_limit_features (HwView *view, const char *const *features)
{
  g_auto (GStrv) before = view->features;
  GStrv kept = g_new0 (char *, g_strv_length ((GStrv) features) + 1);

  view->features = kept;

  for (; *features != NULL; features++)
    if (before == NULL || g_strv_contains ((const char *const *) before, *features))
      *kept++ = g_strdup (*features);
}

HwView *
hw_view_ref (const HwView *view)
{
  return g_atomic_rc_box_acquire ((HwView *) view);
}

static void
clear_view (gpointer data)
{
  HwView *view = data;

  hw_caller_unref (view->caller);
  g_free (view->project_id);
  g_strfreev (view->features);
}

void
hw_view_unref (HwView *view)
{
  g_atomic_rc_box_release_full (view, clear_view);
}
