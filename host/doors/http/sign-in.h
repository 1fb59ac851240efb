/* The host's side of the interface "sign-in". Each function also works when no plugin offers it. */
#pragma once

#include "loader/registry.h"
#include "store/directory.h"

#include <howdah/sign-in.h>

/* What the plugin is told about one listening server. */
typedef struct HwSignIn HwSignIn;

/* NULL if no plugin offers the interface. */
const HwSignInInterface *hw_sign_in_get_interface (const HwRegistry *registry);
HwPlugin *hw_sign_in_get_plugin (const HwRegistry *registry);

/* Starts the plugin. @base_url must outlive the result. */
HwSignIn *hw_sign_in_new (const HwRegistry *registry, const char *base_url, GError **error);
void hw_sign_in_free (HwSignIn *sign_in);

/* The member behind a request from the front page. Sets *session to the secret of their session. */
HwCaller *hw_sign_in_find_browser_caller (const HwRegistry *registry, HwDirectory *directory,
                                          HwRequest *request, char **session, GError **error);
/* The holder of a bearer token, whether the store or the plugin knows it. */
HwCaller *hw_sign_in_find_token_caller (const HwRegistry *registry, HwDirectory *directory,
                                        const char *token, HwLookup lookup, GError **error);
/* What to tell a client that has sent no token. */
const char *hw_sign_in_get_client_hint (const HwRegistry *registry);
