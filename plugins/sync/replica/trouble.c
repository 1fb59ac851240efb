/* Whether the workers get anywhere. PostgreSQL restarts one that fails and only counts the error,
 * so trouble shows as errors that rise, or a worker that stays away, while nothing moves. */
#include "replica.h"

#define MAX_STRIKES 3
#define MAX_ABSENCE_SECONDS 20
/* A stream that is further behind is catching up. */
#define MAX_LAG_BYTES (16 * MEBIBYTE)

/* The source's position that the stream must reach before it counts as streaming. */
static void
set_goal (Look *look, const HwJson *last)
{
  gint64 position = hw_json_get_integer (look->slot, "position"),
         confirmed = hw_json_get_integer (look->slot, "confirmed"),
         goal = hw_json_as_integer (hw_json_get (last, "goal"), -1);
  gboolean flowing = look->copied && look->slot != NULL
                     && hw_json_get_boolean (look->subscription, "enabled")
                     && hw_json_get_boolean (look->subscription, "running");

  if (!flowing)
    hw_json_set_integer (look->progress, "goal", 0);
  else if (goal == 0 || position - confirmed > MAX_LAG_BYTES)
    goal = position;
  if (flowing && confirmed < goal)
    hw_json_set_integer (look->progress, "goal", goal);
}

/* A stream that was switched off can move its slot for as long as its sender holds that. Any other
 * process that takes the slot afterwards is not the stream. */
static gboolean
is_moving (const Look *look, const HwJson *last_stand)
{
  gint64 sender = hw_json_get_integer (look->slot, "sender");

  if (!hw_json_get_boolean (look->slot, "sound"))
    return FALSE;
  if (hw_json_get_boolean (look->subscription, "enabled"))
    return TRUE;
  return sender != 0 && hw_json_get_boolean (last_stand, "moving")
         && hw_json_get_integer (last_stand, "sender") == sender;
}

/* Where the slot stood when both servers last answered. */
static void
note_stand (Look *look, const HwJson *last)
{
  HwJson *stand;

  if (is_snapshot_due (look))
    return;
  hw_json_carry (look->progress, last, "stand");
  if (look->subscription == NULL || !is_same_source (look))
    return;
  stand = hw_json_ensure_object (look->progress, "stand");
  hw_json_carry (stand, look->slot, "confirmed decoded");
  hw_json_set_integer (stand, "sender", hw_json_get_integer (look->slot, "sender"));
  hw_json_carry (stand, look->subscription, "errors");
  hw_json_set_boolean (stand, "moving", is_moving (look, hw_json_get (last, "stand")));
}

static const HwJson *
get_last_stand (const Look *look)
{
  if (is_snapshot_due (look) || !is_same_source (look))
    return NULL;
  return hw_json_get (hw_json_get (look->record, "progress"), "stand");
}

/* A slot that is made anew, or comes back from a backup, has counted less than the last one. If
 * that had counted nothing, the only sign is that the stream broke off. */
gboolean
was_slot_disturbed (const Look *look)
{
  const HwJson *stand = get_last_stand (look);
  gint64 decoded = hw_json_get_integer (stand, "decoded");

  if (stand == NULL || look->subscription == NULL || !hw_json_get_boolean (look->slot, "sound"))
    return FALSE;
  if (hw_json_get_integer (look->slot, "decoded") < decoded)
    return TRUE;
  if (decoded == 0
      && hw_json_get_integer (look->subscription, "errors") > hw_json_get_integer (stand, "errors"))
    return TRUE;
  if (hw_json_get_boolean (stand, "moving") || hw_json_get_boolean (look->subscription, "enabled"))
    return FALSE;
  return hw_json_get_integer (look->slot, "confirmed") > hw_json_get_integer (stand, "confirmed");
}

gboolean
was_source_rewound (const Look *look)
{
  return hw_json_get_integer (get_last_stand (look), "confirmed")
         > hw_json_get_integer (look->slot, "position");
}

void
weigh_progress (Look *look)
{
  const HwJson *last = hw_json_get (look->record, "progress"),
               *mark = look->copied ? hw_json_get (look->slot, "confirmed")
                                    : hw_json_get (look->subscription, "ready");
  gboolean excused = look->tables == NULL || !hw_json_get_boolean (look->subscription, "enabled")
                     || is_snapshot_due (look) || find_carriable (look) != NULL;

  set_goal (look, last);
  note_stand (look, last);
  hw_json_set_copy (look->progress, "mark", mark);
  hw_json_carry (look->progress, look->subscription, "errors");
  if (excused || !hw_json_equal (mark, hw_json_get (last, "mark")))
    return;
  hw_json_set_integer (look->progress, "strikes",
                       hw_json_get_integer (last, "strikes")
                           + (hw_json_get_integer (look->subscription, "errors")
                              > hw_json_get_integer (last, "errors")));
  if (!hw_json_get_boolean (look->subscription, "running"))
    hw_json_set_integer (look->progress, "absent_since",
                         hw_json_as_integer (hw_json_get (last, "absent_since"), time (NULL)));
}

static HwJson *
read_last_error (const Look *look)
{
  g_autoptr (HwConnection) admin =
      hw_project_has_masks (look->project) ? NULL : look_administer (look, NULL);

  return admin != NULL ? ask_one (admin, hw_plugin_get_sql (look->plugin, "read-error.sql"),
                                  HW_PARAMETERS (look->name), NULL)
                       : NULL;
}

gboolean
check_workers (const Look *look, GError **error)
{
  gint64 now = time (NULL);
  g_autoptr (HwJson) logged = NULL;

  if (hw_json_get_integer (look->progress, "strikes") < MAX_STRIKES
      && now - hw_json_as_integer (hw_json_get (look->progress, "absent_since"), now)
             < MAX_ABSENCE_SECONDS)
    return TRUE;
  logged = read_last_error (look);
  hw_fail (error, CODE_APPLY_FAILED,
           "Mend the cause and call retry_synchronization, or call resnapshot_synchronization.",
           "the project's server cannot %s: %s", look->copied ? "apply a change" : "copy a table",
           hw_json_get_string (logged, "message") ?: "its log gives the reason");
  if (hw_json_get (logged, "table_name") != NULL)
    hw_error_set_detail (error, "table_name", hw_json_steal (logged, "table_name"));
  return FALSE;
}
