/* The home's key file, and what is sealed, signed and made at random. Safe on any thread. */
#pragma once

#include "base/home.h"

#define HW_KEY_FILE "secret.key"

/* Each has a key of its own, derived from the file's. The numbers are part of what is stored. */
typedef enum {
  HW_KEY_SEALING = 1,
  HW_KEY_PROPOSALS = 2,
  HW_KEY_SESSIONS = 3,
  HW_KEY_TOKENS = HW_SIGNING_KEY_TOKENS,
  HW_KEY_FINGERPRINT = 5,
  HW_KEY_REQUEST_STATE = 6,
} HwKeyPurpose;

typedef struct HwSecrets HwSecrets;

/* The key is read, or made, when it is first needed. */
HwSecrets *hw_secrets_new (const HwHome *home);
void hw_secrets_free (HwSecrets *secrets);
char *hw_secrets_seal (HwSecrets *secrets, const char *secret, GError **error);
char *hw_secrets_unseal (HwSecrets *secrets, const char *sealed, GError **error);
/* HMAC-SHA-256, in hex. */
char *hw_secrets_sign (HwSecrets *secrets, HwKeyPurpose purpose, const char *text, GError **error);
