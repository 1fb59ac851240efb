/* The table through which the SDK's hw_host functions reach this host. */
#pragma once

#include "private/extension-private.h"

extern const HwHostServices hw_host_services;
