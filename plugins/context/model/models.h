/* The embedding models of a deployment: those in the cache, and those of the configuration. */
#pragma once

#include "bert.h"

#define BUILT_IN_MODEL "all-MiniLM-L6-v2"
#define CHECKSUM_FILE "weights.sha256"

#define CODE_CONFIGURATION "CONFIGURATION_INVALID"
#define CODE_MODEL_INVALID "EMBEDDING_MODEL_INVALID"
#define CODE_OUTCOME_UNKNOWN "EMBEDDING_PROVIDER_OUTCOME_UNKNOWN"
#define CODE_PROVIDER_UNAVAILABLE "EMBEDDING_PROVIDER_UNAVAILABLE"
#define CODE_RATE_LIMITED "EMBEDDING_PROVIDER_RATE_LIMITED"
#define CODE_REJECTED "EMBEDDING_PROVIDER_REQUEST_REJECTED"

typedef struct Models Models;

/* It lives as long as the plugin, and never changes. */
typedef struct {
  Models *owner;
  char *id, *name, *revision;
  HwJson *dimensions; /* the first is the default */
  guint max_tokens;   /* of a text itself */
  gint64 microcredits_per_token;
  const char *query_prefix, *source_prefix;

  /* One of these is set. */
  char *folder;
  const char *url;

  const char *remote_name, *key_variable;
  guint timeout_seconds;
  char *checksum;
} Model;

/* One request to a model. */
typedef struct {
  const char *const *texts;
  guint count, dimensions;
  gboolean query;

  float *vectors;      /* for g_free() */
  gint64 tokens;       /* as the model counted them, or 0 if it did not say */
  guint retry_seconds; /* after a failure, if the provider named them */
} Embedding;

Models *models_new (HwHost *host, GError **error);
void models_free (Models *models);
char *models_dup_folder (HwHost *host, const char *name);
/* Of Models. It looks in the cache each time, so a model that is added needs no restart. */
GPtrArray *models_list (Models *models);
/* By id or name. */
const Model *models_find (Models *models, const char *reference, GError **error);

HwJson *model_describe (const Model *model);
/* Fails with what keeps it from being used, without loading or calling it. */
gboolean model_check (const Model *model, GError **error);
/* Returns Tokens. */
GArray *model_split (const Model *model, const char *text, GError **error);
/* Only after CODE_OUTCOME_UNKNOWN may a provider have done the work in spite of the failure. */
gboolean model_embed (const Model *model, Embedding *embedding, GCancellable *cancellable,
                      GError **error);

/* remote.c */
gboolean remote_embed (const Model *model, Embedding *embedding, GCancellable *cancellable,
                       GError **error);

/* install.c */
gboolean install_built_in_model (HwPlugin *plugin, GCancellable *cancellable, GError **error);
void add_model_commands (HwPlugin *plugin);
