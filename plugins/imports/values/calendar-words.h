/* The names of months and weekdays in the languages of western Europe, whole or cut short. */
#pragma once

#include <glib.h>

/* These move *@text past the word, and the full stop after it, if it is one of theirs. */

/* Returns 1 to 12, or 0. */
int take_month (const char **text);
gboolean take_weekday (const char **text);
