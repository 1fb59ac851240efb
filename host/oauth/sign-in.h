/* Who is at the browser. It knows nothing of OAuth, so any page may use it. */
#pragma once

#include "oauth/sessions.h"
#include "oauth/visit.h"

/* Sets *member to {id, name, role, form_token}, or to NULL if nobody is signed in. A POST by
 * someone who is signed in fails unless its field `form_token` has that value. */
gboolean hw_sign_in_identify (HwVisit *visit, HwJson **member, GError **error);
/* Shows the page that says how to sign in, and then leads back to this one. */
void hw_sign_in_ask (HwVisit *visit);

/* Endpoints. */
gboolean hw_sign_in (HwVisit *visit, GError **error);
gboolean hw_sign_out (HwVisit *visit, GError **error);
gboolean hw_sign_in_show_account (HwVisit *visit, GError **error);
