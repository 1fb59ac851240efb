/* Brings a view up to date with its caller's rights. */
#include "pipeline/recheck.h"

gboolean
hw_recheck_view (HwDirectory *directory, HwView **view, HwLookup lookup, GCancellable *cancellable,
                 GError **error)
{
  const HwView *old = *view;
  g_autoptr (HwCaller) caller = NULL;
  HwView *fresh;

  if (old->caller->token_hash == NULL)
    return TRUE;
  caller =
      hw_directory_find_caller (directory, old->caller->token_hash, lookup, cancellable, error);
  if (caller == NULL || caller == old->caller
      || hw_json_equal (caller->record, old->caller->record))
    return caller != NULL;
  if (old->project_id != NULL && !hw_caller_reaches (caller, old->project_id))
    return hw_fail_no_project (error);

  fresh = hw_view_new (g_steal_pointer (&caller));
  if (fresh->project_id == NULL)
    fresh->project_id = g_strdup (old->project_id);
  if (old->features != NULL) {
    g_strfreev (fresh->features);
    fresh->features = g_strdupv (old->features);
  }
  fresh->read_only |= old->read_only;
  fresh->compact = old->compact;
  fresh->remote = old->remote;
  hw_view_unref (*view);
  *view = fresh;
  return TRUE;
}
