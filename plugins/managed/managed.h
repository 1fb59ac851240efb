/* What all the files of the managed plugin share. */
#pragma once

#include <howdah/howdah.h>
#include <howdah/managed.h>

#include <glib/gi18n-lib.h>

/* When the supervisor last started a server, and how long it waits before it does so again. */
typedef struct {
  gint64 last_try;
  gint64 pause;
} Backoff;

typedef struct {
  HwManagedInterface interface; /* first, so that its functions find the rest */
  HwHost *host;
  char *bindir; /* from howdah.conf, or NULL */
  guint replication_workers;
  GPtrArray *added_folders; /* where other plugins know of PostgreSQL's programs */
  Backoff backoffs[HW_MANAGED_LAST_SLOT + 1];
} Managed;

#define MANAGED(self) ((Managed *) (self))

/* commands.c */
void add_commands (HwPlugin *plugin);

/* health.c */
gboolean check_health (const HwManagedInterface *self, HwHealth *health, const char *subject);

/* supervisor.c */
void supervise (const HwManagedInterface *self, GCancellable *cancellable);
