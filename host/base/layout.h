/* Finds Howdah's own files from this library's place: in the build tree, and under any prefix. */
#pragma once

#include <glib.h>

/* Both are relative to the library's folder. The first is taken if it is there. */
char *hw_layout_find (const char *installed, const char *built);
/* The `howdah` that belongs to this library, even if another program has loaded it. */
char *hw_layout_find_program (void);
void hw_layout_bind_translations (void);
