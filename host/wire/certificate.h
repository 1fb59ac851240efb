/* The server's certificate and key. A renewed pair is picked up without a restart. */
#pragma once

#include "base/config.h"

#include <openssl/types.h>

typedef struct HwCertificate HwCertificate;

/* The path of a readable PEM file that @setting names. A relative one starts beside howdah.conf. */
char *hw_certificate_locate (const HwConfig *config, const char *setting, const char *written,
                             GError **error);
HwCertificate *hw_certificate_load (const HwConfig *config, GError **error);
void hw_certificate_free (HwCertificate *certificate);
/* What a new connection should use. Valid until the next call. */
SSL_CTX *hw_certificate_get_context (HwCertificate *certificate);
