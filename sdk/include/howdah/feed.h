#pragma once

#include <howdah/types.h>
