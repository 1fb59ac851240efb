/* Finds Howdah's own files from this library's place: in the build tree, and under any prefix. */
#pragma once

#include <glib.h>

/* Both are relative to the library's folder. The first is taken if it is there. */
char *hw_layout_find (const char *installed, const char *built);
void hw_layout_bind_translations (void);
