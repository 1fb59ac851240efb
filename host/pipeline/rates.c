/* Rate limits. A bucket is only the time at which it will be full again, and one that is full is
 * forgotten. */
#include "pipeline/rates.h"

#define RECORDS_A_MINUTE 60

struct HwRates {
  const HwConfig *config;
  GMutex mutex;
  GHashTable *full_at; /* in seconds, by name */
  double next_sweep;
};

HwRates *
hw_rates_new (const HwConfig *config)
{
  HwRates *rates = g_new0 (HwRates, 1);

  rates->config = config;
  rates->full_at = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_mutex_init (&rates->mutex);
  return rates;
}

void
hw_rates_free (HwRates *rates)
{
  g_hash_table_unref (rates->full_at);
  g_mutex_clear (&rates->mutex);
  g_free (rates);
}

static gboolean
is_full (G_GNUC_UNUSED gpointer name, gpointer full_at, gpointer now)
{
  return *(double *) full_at <= *(double *) now;
}

/* Returns 0 if it took one, and otherwise the seconds until there is one. */
static double
take (HwRates *rates, const char *name, guint per_minute, guint burst)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&rates->mutex);
  double now = (double) g_get_monotonic_time () / G_TIME_SPAN_SECOND, interval = 60.0 / per_minute;
  double *full_at, shortfall;

  if (now > rates->next_sweep) {
    g_hash_table_foreach_remove (rates->full_at, is_full, &now);
    rates->next_sweep = now + 60;
  }
  full_at = g_hash_table_lookup (rates->full_at, name);
  if (full_at == NULL) {
    full_at = g_new0 (double, 1);
    g_hash_table_insert (rates->full_at, g_strdup (name), full_at);
  }
  shortfall = *full_at - now - (burst - 1) * interval;
  if (shortfall > 0)
    return shortfall;
  *full_at = MAX (*full_at, now) + interval;
  return 0;
}

gboolean
hw_rates_admit (HwRates *rates, const HwCaller *caller, HwAllowance allowance, GError **error)
{
  const HwConfig *config = rates->config;
  g_autofree char *name = NULL;
  double shortfall;
  int seconds;

  if (config->rate_limit == 0)
    return TRUE;
  name = g_strconcat (caller->id, allowance == HW_ALLOWANCE_COMMANDS ? " commands" : "", NULL);
  shortfall = take (rates, name, config->rate_limit, config->rate_burst);
  if (shortfall <= 0)
    return TRUE;
  seconds = (int) shortfall + 1;
  hw_fail (error, HW_CODE_RATE_LIMITED, NULL, "%s may make %u calls a minute",
           caller->token_hash != NULL ? "this token" : "you", config->rate_limit);
  hw_error_set_hint (error, "Nothing was done. Repeat the call in %d s.", seconds);
  hw_error_set_retryable (error, TRUE);
  hw_error_set_detail (error, "retry_after_seconds", hw_json_new_integer (seconds));
  return FALSE;
}

gboolean
hw_rates_admit_record (HwRates *rates, const char *caller_id, const char *code)
{
  g_autofree char *name = g_strjoin (" ", caller_id, code, NULL);

  return take (rates, name, RECORDS_A_MINUTE, RECORDS_A_MINUTE) <= 0;
}
