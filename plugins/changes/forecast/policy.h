/* What row security lets the role do with some rows. */
#pragma once

#include "overlay.h"

typedef enum {
  POLICY_READ,
  POLICY_INSERT,
  POLICY_UPDATE,    /* or lock */
  POLICY_UPDATE_TO, /* give a row these values */
  POLICY_DELETE,
} PolicyKind;

/* Sets *condition to SQL that knows the table by its name, or to NULL if none is known. */
gboolean policy_read (Session *session, const Relation *relation, PolicyKind kind,
                      const char **condition, GError **error);
/* Sets *barred if the policies refuse one of the rows of @effect, as they are after the first
 * @depth effects, and leaves it alone otherwise. */
gboolean policy_test (const Overlay *overlay, const Effect *effect, PolicyKind kind, guint depth,
                      gboolean *barred, GError **error);
