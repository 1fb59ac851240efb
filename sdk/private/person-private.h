/* What the host fills in for people, and the table through which the SDK reaches it. */
#pragma once

#include "private/extension-private.h"

struct HwPerson {
  HwHost *host;
  HwView *view;
  char *base;    /* NULL outside a browser */
  char *session; /* NULL unless they have signed in */
};

typedef struct HwPersonServices {
  HwPerson *(*find) (HwRequest *request, GError **error);
  HwPerson *(*dup_local) (HwHost *host);
  HwPerson *(*dup_agent) (const HwPerson *person);
  void (*free) (HwPerson *person);
  HwJson *(*describe) (const HwPerson *person);
  HwJson *(*list_tools) (const HwPerson *person);
  HwJson *(*call) (const HwPerson *person, const char *tool, const HwJson *arguments,
                   GCancellable *cancellable, GError **error);
  HwJson *(*run) (const HwPerson *person, const char *command, const HwJson *arguments,
                  const HwJson *options, GCancellable *cancellable, GError **error);
  HwJson *(*list_operations) (const HwPerson *person, const char *project_id, guint limit,
                              GCancellable *cancellable, GError **error);
  gboolean (*sign_out) (const HwPerson *person, GError **error);
} HwPersonServices;
