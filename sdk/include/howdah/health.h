/* A plugin's part in `howdah doctor`. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwHealth:
 *
 * The report that `howdah doctor` is writing.
 *
 * Since: 1.2
 */
typedef struct HwHealth HwHealth;

/**
 * HwHealthVerdict:
 * @HW_HEALTH_PASS: all is well
 * @HW_HEALTH_WARNING: the operator should know, but the command succeeds
 * @HW_HEALTH_FAIL: the command fails
 *
 * Since: 1.2
 */
typedef enum {
  HW_HEALTH_PASS,
  HW_HEALTH_WARNING,
  HW_HEALTH_FAIL,
} HwHealthVerdict;

/**
 * HwHealthCheckFunc:
 *
 * Looks at what the plugin depends on, and starts nothing. It runs last, and only if the store
 * answers.
 *
 * Since: 1.2
 */
typedef void (*HwHealthCheckFunc) (HwPlugin *plugin, HwHealth *health, GCancellable *cancellable);

/**
 * hw_plugin_set_health_check:
 *
 * Since: 1.2
 */
HW_API void hw_plugin_set_health_check (HwPlugin *plugin, HwHealthCheckFunc check);

/**
 * hw_health_report:
 * @subject: what was checked, in a word or two
 * @hint: (nullable): what the operator should do
 *
 * Adds one finding to the report.
 *
 * Since: 1.2
 */
HW_API void hw_health_report (HwHealth *health, HwHealthVerdict verdict, const char *subject,
                              const char *hint, const char *format, ...) G_GNUC_PRINTF (5, 6);

G_END_DECLS
