/* Loads the certificate and its key, and says exactly what is wrong with them. */
#include "wire/certificate.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/stat.h>

#define CHECK_INTERVAL G_TIME_SPAN_SECOND
/* For TLS 1.2: forward secrecy and authenticated encryption only. */
#define CIPHERS "ECDHE+AESGCM:ECDHE+CHACHA20"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SSL_CTX, SSL_CTX_free)

struct HwCertificate {
  char *chain_path;
  char *key_path;
  SSL_CTX *context;
  char *stamp; /* of the files when they were last read */
  gint64 checked;
};

char *
hw_certificate_locate (const HwConfig *config, const char *setting, const char *written,
                       GError **error)
{
  g_autofree char *file =
      g_canonicalize_filename (hw_configuration_get_path (config->source), NULL);
  g_autofree char *folder = g_path_get_dirname (file);
  g_autofree char *path = g_canonicalize_filename (written, folder);

  if (access (path, R_OK) == 0)
    return g_steal_pointer (&path);
  hw_fail (error, HW_CODE_VALIDATION,
           _ ("Name a file that this user can read; a relative path starts beside howdah.conf."),
           _ ("%s: cannot read %s: %s"), setting, path, g_strerror (errno));
  return NULL;
}

static gboolean
use_chain (SSL_CTX *context, const char *path, GError **error)
{
  if (SSL_CTX_use_certificate_chain_file (context, path) != 1)
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("It must be in PEM form: the server's certificate, then any intermediates."),
                    _ ("[server] tls_certificate: %s holds no usable certificate (%s)"), path,
                    ERR_reason_error_string (ERR_peek_error ()) ?: "?");
  if (X509_cmp_current_time (X509_get0_notAfter (SSL_CTX_get0_certificate (context))) < 0)
    g_warning (_ ("the certificate in %s has expired, so clients will refuse it"), path);
  return TRUE;
}

/* OpenSSL would otherwise ask at the terminal. */
static int
refuse_passphrase (G_GNUC_UNUSED char *buffer, G_GNUC_UNUSED int size, G_GNUC_UNUSED int writing,
                   void *asked)
{
  *(gboolean *) asked = TRUE;
  return -1;
}

static gboolean
use_key (SSL_CTX *context, const char *path, GError **error)
{
  gboolean encrypted = FALSE;
  g_autoptr (BIO) file = BIO_new_file (path, "r");
  g_autoptr (EVP_PKEY) key =
      file != NULL ? PEM_read_bio_PrivateKey (file, NULL, refuse_passphrase, &encrypted) : NULL;

  if (key == NULL && encrypted)
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("Remove it with `openssl pkey`, and let only this user read the file."),
                    _ ("[server] tls_key: the key in %s has a passphrase"), path);
  if (key == NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("It must be in PEM form."),
                    _ ("[server] tls_key: %s holds no private key"), path);
  return (X509_check_private_key (SSL_CTX_get0_certificate (context), key) == 1
          && SSL_CTX_use_PrivateKey (context, key) == 1)
         || hw_fail (
             error, HW_CODE_VALIDATION,
             _ ("Use the key that the first certificate in tls_certificate was issued for."),
             _ ("[server] tls_key: the key in %s does not match the certificate"), path);
}

static SSL_CTX *
new_context (const HwCertificate *certificate, GError **error)
{
  g_autoptr (SSL_CTX) context = SSL_CTX_new (TLS_server_method ());
  gboolean loaded;

  if (context == NULL || SSL_CTX_set_cipher_list (context, CIPHERS) != 1) {
    hw_fail (error, HW_CODE_INTERNAL, _ ("Check OpenSSL's configuration."), _ ("TLS cannot start"));
    return NULL;
  }
  if (SSL_CTX_get_min_proto_version (context) < TLS1_2_VERSION)
    SSL_CTX_set_min_proto_version (context, TLS1_2_VERSION);
  SSL_CTX_set_options (context, SSL_OP_NO_RENEGOTIATION);
  /* An idle connection keeps no buffers, and a session that may be resumed lives in its ticket. */
  SSL_CTX_set_mode (context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_session_cache_mode (context, SSL_SESS_CACHE_OFF);

  ERR_clear_error ();
  loaded = use_chain (context, certificate->chain_path, error)
           && use_key (context, certificate->key_path, error);
  ERR_clear_error ();
  return loaded ? g_steal_pointer (&context) : NULL;
}

static char *
dup_stamp (const HwCertificate *certificate)
{
  struct stat chain = { 0 }, key = { 0 };

  stat (certificate->chain_path, &chain);
  stat (certificate->key_path, &key);
  return g_strdup_printf ("%jd.%ld %jd.%ld", (intmax_t) chain.st_ctim.tv_sec, chain.st_ctim.tv_nsec,
                          (intmax_t) key.st_ctim.tv_sec, key.st_ctim.tv_nsec);
}

HwCertificate *
hw_certificate_load (const HwConfig *config, GError **error)
{
  HwCertificate *certificate = g_new0 (HwCertificate, 1);

  certificate->chain_path =
      hw_certificate_locate (config, "[server] tls_certificate", config->tls_certificate, error);
  if (certificate->chain_path != NULL)
    certificate->key_path =
        hw_certificate_locate (config, "[server] tls_key", config->tls_key, error);
  if (certificate->key_path != NULL) {
    certificate->stamp = dup_stamp (certificate);
    certificate->context = new_context (certificate, error);
  }
  if (certificate->context != NULL)
    return certificate;
  hw_certificate_free (certificate);
  hw_configuration_blame (config->source, error);
  return NULL;
}

void
hw_certificate_free (HwCertificate *certificate)
{
  SSL_CTX_free (certificate->context);
  g_free (certificate->chain_path);
  g_free (certificate->key_path);
  g_free (certificate->stamp);
  g_free (certificate);
}

static void
renew (HwCertificate *certificate)
{
  g_autofree char *previous = g_steal_pointer (&certificate->stamp);
  g_autoptr (GError) error = NULL;
  SSL_CTX *context;

  certificate->stamp = dup_stamp (certificate);
  if (strcmp (previous, certificate->stamp) == 0)
    return;
  context = new_context (certificate, &error);
  if (context == NULL) {
    g_warning (_ ("keeping the previous certificate: %s"), error->message);
    return;
  }
  /* Each connection holds a reference of its own. */
  SSL_CTX_free (certificate->context);
  certificate->context = context;
}

SSL_CTX *
hw_certificate_get_context (HwCertificate *certificate)
{
  if (g_get_monotonic_time () - certificate->checked >= CHECK_INTERVAL) {
    certificate->checked = g_get_monotonic_time ();
    renew (certificate);
  }
  return certificate->context;
}
