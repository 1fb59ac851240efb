/* What the host fills in for operations, and the table through which the SDK reaches it. */
#pragma once

#include "private/extension-private.h"

/* The strings are interned. */
typedef struct {
  HwPlugin *plugin;
  const char *family;
  const char *name;
  HwOperationFlags flags;
  guint max_active;
  HwOperationFunc run;
  HwOperationCleanFunc clean_up;
} HwOperationKind;

/* Returns NULL if @plugin has no such kind. */
HW_API const HwOperationKind *hw_plugin_find_operation_kind (const HwPlugin *plugin,
                                                             const char *name);

/* These use the names that the store and descriptions have. */
HW_API HwOperationState hw_operation_state_parse (const char *name);
HW_API const char *hw_operation_state_get_name (HwOperationState state);

struct HwOperation {
  const HwOperationKind *kind;
  char *id;
  HwProject *project;
  HwJson *parameters;
  HwJson *checkpoint;
  HwJson *result;
  GCancellable *cancellable;

  /* What the function has reported, which the host's heartbeat carries to the store. */
  GMutex mutex;
  char *stage;
  gint64 processed;
  gint64 total;
  HwJson *details;
};

typedef struct {
  const HwOperationKind *kind;
  const HwProject *project;
  const char *subject;
  const HwJson *parameters;
  const HwJson *details;
  HwOperationFlags flags; /* the kind's, and this operation's own */
} HwOperationRequest;

/* Names an operation as a caller may: within a project and a family. */
typedef struct {
  const HwProject *project;
  const char *family;
  const char *id;
} HwOperationKey;

typedef struct HwOperations HwOperations;

typedef HwJson *(*HwOperationKeyFunc) (HwOperations *runner, const HwOperationKey *key,
                                       GCancellable *cancellable, GError **error);

typedef struct HwOperationServices {
  HwOperations *runner;

  HwJson *(*start) (HwOperations *runner, const HwOperationRequest *request,
                    GCancellable *cancellable, GError **error);
  HwOperationKeyFunc get;
  HwOperationKeyFunc cancel;
  HwOperationKeyFunc retry;
  HwJson *(*check) (HwOperations *runner, const HwOperationKey *key, HwOperationAction action,
                    GCancellable *cancellable, GError **error);
  HwJson *(*list) (HwOperations *runner, HwCall *call, const char *family, const HwJson *filter,
                   GError **error);
  HwJson *(*await) (HwOperations *runner, const char *id, GCancellable *interrupt, GError **error);
  void (*watch) (HwOperations *runner, const char *id, guint milliseconds);

  HwConnection *(*connect) (HwOperation *operation, GError **error);
  gboolean (*save_checkpoint) (HwOperation *operation, const HwJson *checkpoint, GError **error);
  gboolean (*commit) (HwOperation *operation, HwConnection *connection, GError **error);
} HwOperationServices;
