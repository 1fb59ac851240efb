/* A tool or an operator action, as its manifest describes it. Prompts and resources are called and
 * guarded in the same way, so they are tools too (offer.c). Immutable once loaded. */
#pragma once

#include "access/access.h"

typedef enum {
  HW_EFFECT_READ,
  HW_EFFECT_VALIDATION,
  HW_EFFECT_WRITE,
} HwEffect;

typedef enum {
  HW_TARGET_CONNECTION,
  HW_TARGET_PROJECT,
  HW_TARGET_MULTI_PROJECT,
} HwTarget;

/* The pointers other than the schemas lead into the manifest. */
#define HW_DURATION_BUCKETS 8

/* How its calls have gone in this process; see pipeline/statistics.c. All of it is atomic. */
typedef struct {
  gsize failed, microseconds;
  gsize calls[HW_DURATION_BUCKETS];
} HwToolStatistics;

typedef struct {
  HwPlugin *plugin;
  HwJson *manifest;
  const char *name;
  gboolean operator_action;
  gboolean built_in; /* the host's own, and so part of no feature */
  HwListing listing;

  HwEffect effect;
  HwTarget target;
  HwRole role;
  const char *confirmation; /* the class, or NULL for none */
  gboolean needs_person;
  const HwJson *scopes;
  const HwJson *any_scopes;
  const HwJson *project_modes;  /* NULL for any */
  const HwJson *project_states; /* NULL for the usual ones */
  const char *missing_interface;

  const HwJson *aliases;
  gboolean lenient;
  gboolean own_rendering;
  gboolean gives_content;  /* blocks, in place of a result that fits a schema */
  gboolean trusted_result; /* only its size is bounded */
  gboolean host_keeps_keys;
  HwSchema *input;
  HwSchema *output;
  HwJson *listed_input;

  HwHandlerFunc handler;
  HwHandlerFunc check;
  HwHandlerFunc replay_check;
  HwHandlerFunc choices;
  const char *text;     /* of a prompt that has no handler */
  const char *sql_file; /* for a tool that has no handler */

  HwToolStatistics statistics;
} HwTool;

/* Reads tools/@file from the plugin's resource. */
HwTool *hw_tool_load (HwPlugin *plugin, const char *file, GError **error);
/* Takes @manifest, whose shape has been checked. */
HwTool *hw_tool_new (HwPlugin *plugin, HwListing listing, HwJson *manifest, GError **error);
/* Reads @folder/@file from the plugin's resource, and holds it against @schema. */
HwJson *hw_tool_read_manifest (HwPlugin *plugin, const char *folder, const char *file,
                               const HwSchema *schema, GError **error);
void hw_tool_free (HwTool *tool);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTool, hw_tool_free)
