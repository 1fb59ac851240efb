/* Notices a project that calls fill up between two rounds of the sampler.
 *
 * Measuring a database walks its files, which is too slow for every write. So each write is
 * reckoned generously against the room that was last measured, and only when that is used up is the
 * project measured again: seldom while it is far from its limit, and each time close to it. */
#include "billing.h"

/* For a value's copies in indexes and journals, and for the pages that a write may add. */
#define AMPLIFICATION 8
#define OVERHEAD_BYTES ((gint64) 64 * 1024)

struct Meter {
  GMutex mutex;
  GHashTable *headroom; /* by project, the bytes that may be written before it is measured again */
};

Meter *
meter_new (void)
{
  Meter *meter = g_new0 (Meter, 1);

  g_mutex_init (&meter->mutex);
  meter->headroom = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return meter;
}

void
meter_free (Meter *meter)
{
  g_hash_table_unref (meter->headroom);
  g_mutex_clear (&meter->mutex);
  g_free (meter);
}

/* Returns whether any headroom is known to be left afterwards. */
static gboolean
use_headroom (Meter *meter, const char *project_id, gint64 bytes)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&meter->mutex);
  gint64 *headroom = g_hash_table_lookup (meter->headroom, project_id);

  if (headroom == NULL)
    return FALSE;
  *headroom -= bytes;
  return *headroom > 0;
}

static void
set_headroom (Meter *meter, const char *project_id, Storage storage)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&meter->mutex);
  gint64 headroom = HW_CAPACITY_UNLIMITED;

  if (storage.limit_mib > 0)
    headroom = storage.limit_mib * MIB - MAX (storage.bytes, 0);
  g_hash_table_insert (meter->headroom, g_strdup (project_id),
                       g_memdup2 (&headroom, sizeof headroom));
}

static gint64
estimate_growth (const HwJson *arguments)
{
  g_autofree char *text = hw_json_to_string (arguments, HW_JSON_COMPACT);

  return (gint64) strlen (text) * AMPLIFICATION + OVERHEAD_BYTES;
}

void
meter_note_write (HwPlugin *plugin, const HwProject *project, const HwJson *arguments)
{
  const Billing *billing = hw_plugin_get_data (plugin);
  const char *id = hw_project_get_id (project);
  g_auto (Review) review = { 0 };
  g_autoptr (GError) error = NULL;

  if (is_attached (project))
    return;
  if (use_headroom (billing->meter, id, estimate_growth (arguments)))
    return;
  if (!review_run (&review, billing, id, NULL, &error)) {
    review_log_failure (error);
    return;
  }
  set_headroom (billing->meter, id, review.storage);
}
