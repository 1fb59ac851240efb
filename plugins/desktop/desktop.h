/* What the desktop plugin's files share. */
#pragma once

#include <howdah/howdah.h>

#define BUS_NAME "org.howdah.Howdah"
#define OBJECT_PATH "/org/howdah/Howdah"
#define LISTED_OPERATIONS 200

typedef struct {
  HwPerson *person; /* who decides approvals */
  HwPerson *agent;  /* whom callers on the bus count as */

  /* While the service runs. */
  GDBusConnection *bus;
  GCancellable *cancellable;
  GThreadPool *workers;
  guint name, object, subscription;
  int owns_name; /* atomic; another host may have it, and then does the telling */

  /* Held through a round of watching. */
  GMutex mutex;
  GHashTable *operations;    /* the last signal about each, by id; NULL before the first round */
  GHashTable *notifications; /* of each pending approval, by its id; 0 if none could be shown */
} Desktop;

typedef void (*JobFunc) (Desktop *desktop, gpointer data);

/* Runs @func on a thread that may block. It must take care of @data even after cancellation. */
void desktop_submit (Desktop *desktop, JobFunc func, gpointer data);

guint methods_export (Desktop *desktop, GResource *resource, GError **error);
gboolean watch (HwPlugin *plugin, GCancellable *cancellable, GError **error);
/* The pending ones, or else the one with @id. */
HwJson *list_approvals (Desktop *desktop, const char *id, GCancellable *cancellable,
                        GError **error);

guint notifications_subscribe (Desktop *desktop);
/* Returns the notification's id, or 0 if the desktop shows none. */
guint notifications_show (Desktop *desktop, const HwJson *approval, GCancellable *cancellable);
void notifications_withdraw (Desktop *desktop, guint id);

void add_commands (HwPlugin *plugin);
