/* The guard of howdah/publication.h, for scripts whose effects are not known beforehand. */
#pragma once

#include <howdah/howdah.h>
#include <howdah/publication.h>

/* Fails if a publication picks up a table or column that the open transaction has made. The caller
 * then rolls back, and so no subscriber ever sees it. */
gboolean hw_publications_check_transaction (HwConnection *connection, GError **error);
