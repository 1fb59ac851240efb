/* A small client of the Kubernetes API. It knows nothing of tools or of the operator. */
#pragma once

#include <howdah/howdah.h>

#define CODE_KUBECONFIG "KUBECONFIG_INVALID"
/* Its `details.status` is the HTTP status. */
#define CODE_API "KUBERNETES_API_ERROR"

/* yaml.c */

/* The first document of YAML or JSON. YAML's scalars all become strings, or null. */
HwJson *parse_yaml (const char *text, gsize length, GError **error);
/* For a member of either form. */
gboolean is_true (const HwJson *object, const char *key);

/* kubeconfig.c */

typedef struct {
  const char *path; /* of the one file, if the operator names it */
  gboolean in_cluster;
  const char *service_account_folder;
} KubeconfigOrigin;

/* Returns `{current, contexts{}, clusters{}, users{}}`, each by name and with the `folder` of its
 * file. It is read for each call, so that a new login needs no restart. */
HwJson *load_kubeconfig (const KubeconfigOrigin *origin, GError **error);
/* Reads the file that @entry names as @key, unless it has the contents as `KEY-data`. Neither being
 * there is no error. */
gboolean read_data_or_file (const HwJson *entry, const char *key, char **contents, GError **error);

/* credentials.c */

/* What exec plugins have answered. */
typedef struct {
  GMutex mutex;
  HwJson *answers;
} CredentialCache;

typedef struct {
  char *token, *certificate, *key;
} Credentials;

/* With @renew, an exec plugin runs even if its last answer has not expired. */
gboolean credentials_obtain (Credentials *credentials, CredentialCache *cache,
                             const HwJson *cluster, const HwJson *user, gboolean renew,
                             GCancellable *cancellable, GError **error);
void credentials_clear (Credentials *credentials);

/* client.c */

typedef struct Client Client;

typedef struct {
  const char *method;
  const char *path; /* with its query, already escaped */
  const HwJson *body;
  gboolean names_only;
} Request;

/* @kubeconfig, @cache and @cancellable must outlive it. */
Client *client_new (const HwJson *kubeconfig, const char *context, CredentialCache *cache,
                    GCancellable *cancellable, GError **error);
void client_free (Client *client);
HwJson *client_send (Client *client, Request request, GError **error);
/* Returns 0 unless the API server gave @error. */
guint get_api_status (const GError *error);
