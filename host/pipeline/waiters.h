#pragma once

#include "core/server.h"

HwWaiters *hw_waiters_new (void);
void hw_waiters_free (HwWaiters *waiters);
