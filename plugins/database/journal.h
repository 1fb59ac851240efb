/* The transaction around a row write, which makes it happen exactly once for its key. */
#pragma once

#include <howdah/howdah.h>

typedef struct Journal Journal;

/* Begins the transaction. If the key has been used for this request, *replayed is set and the
 * call has that earlier result. A call without a key gets a plain transaction. */
Journal *journal_begin (HwCall *call, HwConnection *connection, gboolean *replayed, GError **error);
/* Only looks for an earlier result, and creates nothing. TRUE if the call now has one. */
gboolean journal_replay (HwCall *call, HwConnection *connection);
/* Commits the row together with the call's result. */
gboolean journal_commit (Journal *journal, GError **error);
/* Rolls back what was not committed. */
void journal_free (Journal *journal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Journal, journal_free)
