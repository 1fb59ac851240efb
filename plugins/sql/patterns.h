/* The regular expressions by which statements and definitions are screened. They are compiled once,
 * and any thread may match them. */
#pragma once

#include <glib.h>

typedef enum {
  PATTERN_ESCAPING_SYMBOL,
  PATTERN_LASTING_SYMBOL,
  PATTERN_NOTABLE_SYMBOL,
  PATTERN_OWNERS_SYMBOL,
  PATTERN_OWNERS_VIEW,
  PATTERN_READS_ROLE,
  PATTERN_READS_SETTING,
  PATTERN_QUOTE_OR_COMMENT,
  PATTERN_RUNS_TEXT,
  PATTERN_CHANGES_SETTING,
  PATTERN_LASTING_COMMAND,
  PATTERN_NOTABLE_WORD,
  PATTERN_HARMLESS_SETTING,
  PATTERN_OWN_SCHEMA,
  PATTERN_CREATE_INDEX,
  PATTERN_TO_SAVEPOINT,
  N_PATTERNS,
} Pattern;

typedef struct {
  GRegex *compiled[N_PATTERNS];
} Patterns;

gboolean patterns_compile (Patterns *patterns, GError **error);
void patterns_clear (Patterns *patterns);
/* A @text that is NULL matches nothing. */
gboolean patterns_match (const Patterns *patterns, Pattern pattern, const char *text);
