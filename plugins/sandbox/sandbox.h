/* What all the files of the sandbox plugin share. Error codes are the contract's, in lower case. */
#pragma once

#include <howdah/howdah.h>
#include <howdah/managed.h>

#define CODE_OTHER "pgsandbox_tool_failed"
#define MAX_TIMEOUT_SECONDS 600
/* In a sentence. */
#define MAX_NAMED 20

typedef struct Origin Origin;
typedef struct Profile Profile;

/* Who runs the commands of callers that come over HTTP. */
typedef struct {
  uid_t user;
  gid_t group;
  char *home;
} Account;

typedef struct {
  HwSandboxInterface interface; /* first, so that its functions find the rest */
  HwPlugin *plugin;
  HwHost *host;
  const HwManagedInterface *managed; /* NULL if that plugin is left out */
  GPtrArray *profiles;               /* fixed once the plugin has started */
  Profile *default_profile;
  gboolean manages_local;
  guint cleanup_seconds, sql_seconds;
  struct {
    char *source_hosts, *repo_folders, *repo_account;
  } given; /* as howdah.conf has them */
  HwJson *repo_folders, *source_hosts;
  Account account;

  GMutex mutex;
  GArray *binaries; /* of HwBinaries; NULL until they are needed */

  int handed_out;        /* atomic: a password has left since the last watch */
  gint64 next_watch;     /* these two are the watch's alone; see origin/passwords.c */
  gboolean watch_failed; /* so that a lasting failure is logged once */
} State;

/* One call of a tool, or one round of the sweep, and the parts of its envelope. */
typedef struct {
  State *state;
  HwCall *call; /* NULL in the sweep, and for another plugin */
  const HwJson *arguments;
  GCancellable *cancellable;
  const char *caller; /* NULL unless it came over HTTP */
  Profile *profile;   /* once it is known */
  char *summary;
  HwJson *result, *warnings, *handles, *changed_objects;
  const char *changes_unknown; /* why there are no changed objects */
} Job;

typedef gboolean (*ToolFunc) (Job *job, GError **error);

/* envelope.c */

void job_init (Job *job, State *state, HwCall *call, GCancellable *cancellable);
void job_clear (Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)
/* Sets the summary. Returns TRUE, so that a tool can return it. */
gboolean job_succeed (Job *job, const char *format, ...) G_GNUC_PRINTF (2, 3);
void job_warn (Job *job, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Returns the new handle, for its ids. */
HwJson *job_add_handle (Job *job, const char *type);
/* Runs @func and fills in the call's result. A @workflow reports its own failures in that too. */
gboolean job_answer (Job *job, ToolFunc func, gboolean workflow, GError **error);
char *render_envelope (const char *tool, const HwJson *result, const GError *error);

/* failures.c */

/* The contract's `{code, category, message, hint}`, whichever layer @error came from. */
HwJson *describe_failure (const GError *error);
gboolean is_workflow_failure (const GError *error);

/* arguments.c */

/* A string argument, or NULL if it is absent or blank. */
const char *job_get_text (const Job *job, const char *name);
/* The argument timeoutSeconds, brought within its range, or else @fallback. */
gint64 job_get_seconds (const Job *job, gint64 fallback);
/* The name of a snapshot or a template. */
const char *job_get_artifact_name (const Job *job, const char *argument, GError **error);
gboolean is_artifact_name (const char *name);
/* Returns 0 unless @text begins with a number. */
guint parse_major (const char *text);
gint64 deadline_after (gint64 seconds);
/* Sets @key to a major version as text, or to null for 0. */
void set_major (HwJson *object, const char *key, guint major);
/* An array of the distinct strings of @names, in order. */
HwJson *sort_names (const HwJson *names);
char *join_names (const HwJson *names);
/* The same, with a count in place of those beyond @limit. */
char *join_first_names (const HwJson *names, guint limit);
