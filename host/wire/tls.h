/* TLS for one connection, as a filter between buffers: it never sees the socket, and never waits.
 */
#pragma once

#include "wire/certificate.h"

typedef struct HwTls HwTls;

typedef enum {
  HW_TLS_OPEN,
  HW_TLS_ENDED,  /* the peer will send no more */
  HW_TLS_FAILED, /* the output may hold an alert that says why */
  HW_TLS_ABSENT, /* the peer began in plain text */
} HwTlsState;

/* Plain text is appended to *input and records to *output; each is made if it is NULL. */
HwTls *hw_tls_new (HwCertificate *certificate, GString **input, GString **output);
void hw_tls_free (HwTls *tls);
HwTlsState hw_tls_decrypt (HwTls *tls, const char *bytes, gsize count);
gboolean hw_tls_encrypt (HwTls *tls, const void *bytes, gsize count);
/* Tells the peer that nothing follows. Only the first call adds output. */
void hw_tls_end (HwTls *tls);
/* Whether the peer has begun a handshake or a record, and not finished it. */
gboolean hw_tls_is_midway (const HwTls *tls);
