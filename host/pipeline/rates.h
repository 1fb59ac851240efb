/* How often each caller may call. Safe on any thread. */
#pragma once

#include "access/access.h"
#include "base/config.h"

#define HW_CODE_RATE_LIMITED "RATE_LIMITED"

typedef struct HwRates HwRates;

/* A caller has each in full, so that one who has used up their calls can still revoke a token. */
typedef enum {
  HW_ALLOWANCE_CALLS,
  HW_ALLOWANCE_COMMANDS,
} HwAllowance;

HwRates *hw_rates_new (const HwConfig *config);
void hw_rates_free (HwRates *rates);
/* Counts one call, or fails with `retry_after_seconds` in the details. */
gboolean hw_rates_admit (HwRates *rates, const HwCaller *caller, HwAllowance allowance,
                         GError **error);
/* Whether the audit trail has room for one more refusal of that caller with that code. */
gboolean hw_rates_admit_record (HwRates *rates, const char *caller_id, const char *code);
