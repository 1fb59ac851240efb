/* A migration's text, as it runs and as the ledger knows it. */
#pragma once

#include <howdah/howdah.h>

/* Leaves out whatever an editor or a checkout may change, any section for migrating down, and
 * pg_dump's \restrict. The other lines keep their numbers. */
char *ddl_text_normalize (const char *text);
char *ddl_text_dup_checksum (const char *normalized);
