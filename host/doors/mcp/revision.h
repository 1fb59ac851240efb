/* The revisions of MCP. They are dates, so they compare as text. */
#pragma once

#include <howdah/json.h>

#define HW_REVISION_MODERN "2026-07-28"
#define HW_REVISION_NEWEST_LEGACY "2025-11-25"
/* What a legacy peer is taken to speak until it says. It is also the only one with batches. */
#define HW_REVISION_ASSUMED "2025-03-26"

/* Returns a lasting copy of @name if it is an initialize-based revision, or NULL. */
const char *hw_revision_find_legacy (const char *name);
/* The answer to an initialize that asks for @requested. */
const char *hw_revision_negotiate (const char *requested, gboolean over_http);
/* All of them, newest first. */
HwJson *hw_revision_list (void);
/* Also sound, completion, and messages with progress. */
gboolean hw_revision_has_annotations (const char *revision);
/* Titles, output schemas, structured content and links. */
gboolean hw_revision_has_structure (const char *revision);
