/* The pages on which a person signs in and out. */
#pragma once

#include "request.h"
#include "sessions.h"

/* Sets *member, to NULL if nobody is signed in. A POST by someone who is signed in fails unless it
 * has their form token. */
gboolean sign_in_identify (Request *request, Member **member, GError **error);
/* Shows the page that says how to sign in, and then leads back to this one. */
void sign_in_prompt (Request *request);

gboolean serve_sign_in (Request *request, GError **error);
gboolean serve_sign_out (Request *request, GError **error);
gboolean serve_account (Request *request, GError **error);
