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
  GThreadPool *calls;  /* which may be slow */
  GThreadPool *others; /* one at a time, and so in order */
  guint name, object, subscription;
  int owns_name; /* atomic; another host may have it, and then does the telling */

  /* Held through a round of watching. */
  GMutex mutex;
  GDateTime *since;          /* what ended before this is not for this host to tell */
  GHashTable *operations;    /* the last signal about each, by id; NULL before the first round */
  GHashTable *notifications; /* of each pending approval, by its id */
} Desktop;

typedef struct {
  guint id;        /* 0 if none could be shown */
  gint64 moved_at; /* when another went, so that this one may have taken its place */
  gboolean pressed;
} Notification;

typedef void (*JobFunc) (Desktop *desktop, gpointer data);

/* Runs @func on a thread that may block. It must take care of @data even after cancellation. */
void desktop_submit (GThreadPool *threads, JobFunc func, gpointer data);

guint methods_export (Desktop *desktop, GResource *resource, GError **error);
gboolean watch (HwPlugin *plugin, GCancellable *cancellable, GError **error);
/* The pending ones, or else the one with @id. */
HwJson *list_approvals (Desktop *desktop, const char *id, GCancellable *cancellable,
                        GError **error);

guint notifications_subscribe (Desktop *desktop);
/* Returns the notification's id, or 0 if the desktop shows none. */
guint notifications_show (Desktop *desktop, const HwJson *approval, GCancellable *cancellable);
/* Needs the mutex while the service runs. */
void notifications_withdraw (Desktop *desktop, const Notification *notification);

void add_commands (HwPlugin *plugin);
