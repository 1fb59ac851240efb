/* OpenSSL reads from the bytes that have just arrived, and writes to the client's queue. So a write
 * never has to be retried, and the client's deadlines and limits need to know nothing of records.
 */
#include "wire/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

/* A handshake, and the alerts that a peer can provoke without ever reading them. */
#define MAX_PROVOKED_BYTES ((gsize) 256 * 1024)

struct HwTls {
  SSL *session;
  GString **input, **output;
  const char *arrived;
  gsize arrived_count;
  gsize provoked;
  gboolean begun, ended;
};

static void
append (GString **buffer, const char *bytes, gsize count)
{
  *buffer = g_string_append_len (*buffer ?: g_string_sized_new (count), bytes, (gssize) count);
}

static int
read_arrived (BIO *bio, char *buffer, size_t room, size_t *count)
{
  HwTls *tls = BIO_get_data (bio);

  BIO_clear_retry_flags (bio);
  *count = MIN (room, tls->arrived_count);
  if (*count == 0) {
    BIO_set_retry_read (bio);
    return 0;
  }
  memcpy (buffer, tls->arrived, *count);
  tls->arrived += *count;
  tls->arrived_count -= *count;
  return 1;
}

static int
queue_output (BIO *bio, const char *bytes, size_t count, size_t *written)
{
  HwTls *tls = BIO_get_data (bio);

  append (tls->output, bytes, count);
  if (tls->arrived != NULL)
    tls->provoked += count;
  *written = count;
  return 1;
}

static long
control (G_GNUC_UNUSED BIO *bio, int command, G_GNUC_UNUSED long number,
         G_GNUC_UNUSED void *pointer)
{
  return command == BIO_CTRL_FLUSH;
}

static gpointer
new_method (G_GNUC_UNUSED gpointer unused)
{
  BIO_METHOD *method = BIO_meth_new (BIO_get_new_index () | BIO_TYPE_SOURCE_SINK, "howdah client");

  BIO_meth_set_read_ex (method, read_arrived);
  BIO_meth_set_write_ex (method, queue_output);
  BIO_meth_set_ctrl (method, control);
  return method;
}

HwTls *
hw_tls_new (HwCertificate *certificate, GString **input, GString **output)
{
  static GOnce method = G_ONCE_INIT;
  BIO *bio = BIO_new (g_once (&method, new_method, NULL));
  HwTls *tls = g_new (HwTls, 1);

  *tls = (HwTls){ .session = SSL_new (hw_certificate_get_context (certificate)),
                  .input = input,
                  .output = output };
  if (bio == NULL || tls->session == NULL)
    g_error ("OpenSSL is out of memory");
  BIO_set_data (bio, tls);
  BIO_set_init (bio, 1);
  SSL_set_bio (tls->session, bio, bio);
  SSL_set_accept_state (tls->session);
  return tls;
}

void
hw_tls_free (HwTls *tls)
{
  SSL_free (tls->session);
  g_free (tls);
}

HwTlsState
hw_tls_decrypt (HwTls *tls, const char *bytes, gsize count)
{
  char text[SSL3_RT_MAX_PLAIN_LENGTH];
  size_t length;
  int reason;

  if (!tls->begun && g_ascii_isupper (*bytes))
    return HW_TLS_ABSENT;
  tls->begun = TRUE;
  tls->arrived = bytes;
  tls->arrived_count = count;
  ERR_clear_error ();
  while (SSL_read_ex (tls->session, text, sizeof text, &length) == 1)
    append (tls->input, text, length);
  reason = SSL_get_error (tls->session, 0);
  ERR_clear_error ();
  tls->arrived = NULL;
  tls->arrived_count = 0;

  if (reason == SSL_ERROR_ZERO_RETURN)
    return HW_TLS_ENDED;
  return reason == SSL_ERROR_WANT_READ && tls->provoked <= MAX_PROVOKED_BYTES ? HW_TLS_OPEN
                                                                              : HW_TLS_FAILED;
}

gboolean
hw_tls_encrypt (HwTls *tls, const void *bytes, gsize count)
{
  size_t written;

  if (count == 0 || SSL_write_ex (tls->session, bytes, count, &written) == 1)
    return TRUE;
  ERR_clear_error ();
  return FALSE;
}

void
hw_tls_end (HwTls *tls)
{
  if (!tls->ended && SSL_shutdown (tls->session) < 0)
    ERR_clear_error ();
  tls->ended = TRUE;
}

gboolean
hw_tls_is_midway (const HwTls *tls)
{
  /* "RB" is a record whose header has been taken, and whose body is awaited. */
  return tls->begun
         && (!SSL_is_init_finished (tls->session) || SSL_has_pending (tls->session)
             || strcmp (SSL_rstate_string (tls->session), "RB") == 0);
}
