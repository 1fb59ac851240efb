/* One member of a zip archive, inflated as it is read. */
#pragma once

#include "input.h"

typedef struct Member Member;

/* Returns NULL, and leaves @error unset, if the archive has no such member. */
Member *member_open (Input *input, const char *name, GError **error);
void member_free (Member *member);
/* Returns 0 at the end, or -1 with @error set. */
gssize member_read (Member *member, void *buffer, gsize size, GError **error);

gboolean zip_fail_damaged (GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Member, member_free)
