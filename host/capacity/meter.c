/* Notices a project that calls fill up between two rounds of the sampler.
 *
 * Measuring a database walks its files, which is too slow for every write. So each write is
 * reckoned generously against the room that was last measured, and only when that is used up is the
 * project measured again: seldom while it is far from its limit, and each time close to it. */
#include "capacity/internal.h"

/* For a value's copies in indexes and journals, and for the pages that a write may add. */
#define AMPLIFICATION 8
#define OVERHEAD_BYTES ((gint64) 64 * 1024)

static gboolean
spend (HwCapacity *capacity, const char *project_id, gint64 bytes)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&capacity->meter_mutex);
  gint64 *room = g_hash_table_lookup (capacity->rooms, project_id);

  return room != NULL && (*room -= bytes) > 0;
}

void
hw_capacity_note_write (HwCapacity *capacity, const HwProject *project, const HwJson *arguments)
{
  g_autofree char *text = NULL;
  g_autoptr (HwJson) review = NULL;
  const HwJson *storage;
  gint64 room;

  if (capacity->default_plan == NULL || project->profile == NULL)
    return;
  text = hw_json_to_string (arguments, HW_JSON_COMPACT);
  if (spend (capacity, project->id, (gint64) strlen (text) * AMPLIFICATION + OVERHEAD_BYTES)
      || (review = hw_capacity_review (&capacity->server->host, project, NULL, NULL)) == NULL)
    return;
  storage = hw_json_get (review, "storage");
  room = hw_json_as_integer (hw_json_get (storage, "limit"), HW_CAPACITY_UNLIMITED)
         - hw_json_get_integer (storage, "used");
  g_mutex_lock (&capacity->meter_mutex);
  g_hash_table_insert (capacity->rooms, g_strdup (project->id), g_memdup2 (&room, sizeof room));
  g_mutex_unlock (&capacity->meter_mutex);
}
