/* What all the files of the clusters plugin share. */
#pragma once

#include "kube/kube.h"

#define CODE_POLICY "POLICY_DENIED"
/* For a change that the API server would take, and that would then hang or do harm. */
#define CODE_REFUSED "CLUSTER_CHANGE_REFUSED"

#define CLUSTERS "perconapgclusters"
#define BACKUPS "perconapgbackups"
#define RESTORES "perconapgrestores"
#define UPGRADES "perconapgupgrades"

/* What a tool needs, and what a mode allows. */
typedef enum {
  LEVEL_READ,
  LEVEL_WRITE,
  LEVEL_ADMIN,
} Level;

typedef struct {
  HwJson *settings; /* by their keys in howdah.conf */
  Level mode;
  CredentialCache credentials;
} State;

typedef struct Job Job;

typedef enum {
  SUBJECT_NONE,
  SUBJECT_ANY_NAMESPACE,
  SUBJECT_NAMESPACE,
  SUBJECT_CLUSTER,
  SUBJECT_BACKUP,
} Subject;

typedef struct {
  const char *name;
  gboolean (*run) (Job *job, GError **error);
  Level level;
  Subject subject;
  const char *opt_in; /* the setting that must be true */
  const char *noun;   /* of an admin tool, such as "Restore" */
} Tool;

/* One call. */
struct Job {
  State *state;
  HwCall *call;
  const Tool *tool;
  const char *context, *namespace, *name;
  const char *cluster; /* for the policy; a backup's is known only once that has been read */
  HwJson *kubeconfig;
  GError *kubeconfig_failure;
  Client *client;
  gboolean proposing; /* the tool only works out its change, for a proposal's summary */
  gboolean audited;
  GString *summary; /* of the change, in plain words */
  HwJson *result, *warnings;
  char *message; /* replaces the result: why nothing was changed */
};

/* settings.c */

gboolean read_settings (State *state, HwPlugin *plugin, GError **error);
/* The environment variable of a key. */
char *dup_variable_name (const char *key);

/* policy.c */

/* Whether the allowlist @key is empty or has @name. */
gboolean is_allowed (const Job *job, const char *key, const char *name);
gboolean is_protected (const Job *job, const char *cluster);
/* Writes the audit line of a denial. */
gboolean check_policy (const Job *job, GError **error);
/* Writes the audit line of a call that has passed. */
void audit_allowed (Job *job);

/* job.c */

/* Finds what the call is about, and holds that against the policy. */
gboolean job_open (Job *job, HwCall *call, const Tool *tool, GError **error);
void job_clear (Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)
/* Runs the tool, and again if someone else changes its object meanwhile. */
gboolean job_run (Job *job, GError **error);
/* Moves the result to the call. */
void job_finish (Job *job);
/* Adds whole sentences to the summary, which with the warnings is what a person agrees to. */
void job_summarize (Job *job, const char *format, ...) G_GNUC_PRINTF (2, 3);
void job_warn (Job *job, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Sets the result's name and namespace. */
void job_set_result_name (Job *job);
char *render_text (const char *tool, const HwJson *result, const GError *error);

/* paths.c: members of members, named as in "spec.proxy.pgBouncer". */

const HwJson *get_path (const HwJson *object, const char *path);
/* The object at @path, made if need be. */
HwJson *ensure_path (HwJson *object, const char *path);
/* Sets @key to a copy of what @source has at @path, if it has anything. */
void copy_path (HwJson *object, const char *key, const HwJson *source, const char *path);

/* objects.c: the operator's objects in the job's namespace. */

/* @name and @query may be NULL. */
HwJson *send_request (Job *job, const char *plural, const char *name, const char *query,
                      Request request, GError **error);
/* The object that the call names. If there is none, the error offers names that are near. */
HwJson *get_object (Job *job, const char *plural, GError **error);
/* One page of Kubernetes' own. @token is NULL for the first. */
HwJson *list_objects (Job *job, const char *plural, guint limit, const char *token, GError **error);
/* The token for the page after @page, or NULL. */
const char *get_next_token (const HwJson *page);
/* Those that name the job's cluster at @path. */
HwJson *list_related (Job *job, const char *plural, const char *path, GError **error);
