/* Whether the workers get anywhere. PostgreSQL restarts one that fails and only counts the error,
 * so a stall shows as errors that rise, or a worker that stays away, while nothing moves. */
#include "replica.h"

#define MAX_ERROR_STREAK 3
#define MAX_ABSENCE_SECONDS 20
/* A stream that is further behind is catching up. */
#define MAX_LAG_BYTES (16 * MEBIBYTE)

static void
set_goal (const Replica *replica, Progress *progress)
{
  const Progress *last = &replica->record->progress;
  const Slot *slot = &replica->slot;
  gboolean flowing = replica->copied && slot->answered && replica->subscription.enabled
                     && replica->subscription.running;
  gboolean has_just_begun = last->has_goal && last->goal == 0;
  gint64 goal = last->goal;

  if (!flowing) {
    progress->has_goal = TRUE;
    return;
  }
  if (has_just_begun || slot->position - slot->confirmed > MAX_LAG_BYTES)
    goal = slot->position;
  if (slot->confirmed < goal) {
    progress->has_goal = TRUE;
    progress->goal = goal;
  }
}

/* A stream that was switched off can move its slot for as long as its sender holds that. Any other
 * process that takes the slot afterwards is not the stream. */
static gboolean
is_moving (const Replica *replica, const SlotReading *last)
{
  const Slot *slot = &replica->slot;

  if (!slot->sound)
    return FALSE;
  if (replica->subscription.enabled)
    return TRUE;
  return slot->sender != 0 && last->moving && last->sender == slot->sender;
}

static SlotReading
read_slot (const Replica *replica)
{
  const Slot *slot = &replica->slot;
  const SlotReading *last = &replica->record->progress.slot;
  SlotReading reading = *last;

  if (is_snapshot_due (replica))
    return (SlotReading){ 0 };
  if (!replica->subscription.answered || !is_same_source (replica))
    return reading;
  reading.is_known = TRUE;
  reading.sender = slot->sender;
  reading.moving = is_moving (replica, last);
  /* The figures of a slot or a subscription that is gone stay, to show up one that takes its name.
   */
  if (slot->confirmed != 0)
    reading.confirmed = slot->confirmed;
  if (slot->counts_decoded)
    reading.decoded = slot->decoded;
  if (replica->subscription.counts_errors)
    reading.errors = replica->subscription.errors;
  return reading;
}

/* Returns NULL if there is none that the slot can be held against. */
static const SlotReading *
get_last_reading (const Replica *replica)
{
  const SlotReading *last = &replica->record->progress.slot;

  if (!last->is_known || is_snapshot_due (replica) || !is_same_source (replica))
    return NULL;
  return last;
}

/* A slot that is made anew, or comes back from a backup, has counted less than the last one. If
 * that had counted nothing, the only sign is that the stream broke off. */
gboolean
was_slot_disturbed (const Replica *replica)
{
  const SlotReading *last = get_last_reading (replica);
  const Slot *slot = &replica->slot;

  if (last == NULL || !replica->subscription.answered || !slot->sound)
    return FALSE;
  if (slot->decoded < last->decoded)
    return TRUE;
  if (last->decoded == 0 && replica->subscription.errors > last->errors)
    return TRUE;
  if (last->moving || replica->subscription.enabled)
    return FALSE;
  return slot->confirmed > last->confirmed;
}

gboolean
was_source_rewound (const Replica *replica)
{
  const SlotReading *last = get_last_reading (replica);

  return last != NULL && last->confirmed > replica->slot.position;
}

static gboolean
should_be_moving (const Replica *replica)
{
  return replica->tables != NULL && replica->subscription.enabled && !is_snapshot_due (replica)
         && find_alterable_table (replica) == NULL;
}

Progress
measure_progress (const Replica *replica)
{
  const Progress *last = &replica->record->progress;
  const Subscription *subscription = &replica->subscription;
  Progress progress = { .errors = subscription->errors, .slot = read_slot (replica) };

  set_goal (replica, &progress);
  if (replica->copied) {
    progress.has_mark = replica->slot.confirmed != 0;
    progress.mark = replica->slot.confirmed;
  } else {
    progress.has_mark = subscription->exists;
    progress.mark = subscription->ready;
  }
  if (!should_be_moving (replica))
    return progress;
  if (progress.has_mark != last->has_mark || progress.mark != last->mark)
    return progress;

  progress.error_streak = last->error_streak;
  if (subscription->errors > last->errors)
    progress.error_streak++;
  if (!subscription->running)
    progress.absent_since = last->absent_since ?: time (NULL);
  return progress;
}

static gboolean
has_stalled (const Progress *progress)
{
  if (progress->error_streak >= MAX_ERROR_STREAK)
    return TRUE;
  return progress->absent_since != 0 && time (NULL) - progress->absent_since >= MAX_ABSENCE_SECONDS;
}

/* Many servers let nobody read their log, so to have no answer is no failure. */
static HwJson *
read_last_error (const Replica *replica)
{
  g_autoptr (HwConnection) admin = NULL;

  if (hw_project_has_masks (replica->project))
    return NULL;
  admin = replica_administer (replica, NULL);
  if (admin == NULL)
    return NULL;
  return query_json (admin, hw_plugin_get_sql (replica->plugin, "read-error.sql"),
                     HW_PARAMETERS (replica->name), NULL);
}

gboolean
check_workers (const Replica *replica, GError **error)
{
  g_autoptr (HwJson) logged = NULL;

  if (!has_stalled (&replica->progress))
    return TRUE;
  logged = read_last_error (replica);
  hw_fail (error, CODE_APPLY_FAILED,
           "Mend the cause and call retry_synchronization, or call resnapshot_synchronization.",
           "the project's server cannot %s: %s",
           replica->copied ? "apply a change" : "copy a table",
           hw_json_get_string (logged, "message") ?: "its log gives the reason");
  if (hw_json_get (logged, "table_name") != NULL)
    hw_error_set_detail (error, "table_name", hw_json_steal (logged, "table_name"));
  return FALSE;
}
