/* The tools that try something on a clone of the project. */
#pragma once

#include "sql.h"

/* trial.c: an operation on a clone. */

typedef struct {
  HwOperation *operation;
  const HwJson *parameters;
  HwJson *result;
  const HwSandboxInterface *sandbox;
  HwClone *clone;
  HwConnection *connection;
} Trial;

/* For a tool's check: fails if no true clone can be had, and else summarizes. @work completes
 * "Copy the project, and ... there". */
gboolean trial_check (HwCall *call, const char *work, GError **error);
gboolean trial_start (HwCall *call, const HwJson *parameters, GError **error);
gboolean trial_open (Trial *trial, HwOperation *operation, GError **error);
/* Whether the clone lacks rows or values that the project has. */
gboolean trial_is_partial (const Trial *trial);
void trial_clear (Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, trial_clear)
/* Runs one of the plugin's statements on the clone. */
HwResult *trial_query (const Trial *trial, const char *file, gsize n_parameters,
                       const char *const *parameters, GError **error);

/* candidates.c */

/* Appends to @candidates the CREATE INDEX statements that @nodes, of a verbose plan, suggest. */
gboolean propose_indexes (const Trial *trial, const HwJson *nodes, HwJson *candidates,
                          GError **error);

/* advice.c */
gboolean check_advice (HwCall *call, GError **error);
gboolean advise_indexes (HwCall *call, GError **error);
gboolean run_advice (HwOperation *operation, GError **error);

/* rehearsal.c */
gboolean check_rehearsal (HwCall *call, GError **error);
gboolean rehearse_migration (HwCall *call, GError **error);
gboolean run_rehearsal (HwOperation *operation, GError **error);
