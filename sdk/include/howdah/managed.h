/* The interface "managed", which the plugin of that name offers to the host and to other plugins.
 *
 * A managed server is a PostgreSQL server that Howdah makes, starts and stops on this machine. All
 * processes of a home share it, and it outlives them. A home has a main server, and may have one
 * more for each major version. A slot says which of them is meant. */
#pragma once

#include <howdah/health.h>
#include <howdah/home.h>
#include <sys/types.h>

G_BEGIN_DECLS

#define HW_MANAGED_INTERFACE "managed"

/* The profile of the main server. That of the further server of version 15 is "local-pg15". */
#define HW_MANAGED_PROFILE "local"
/* The superuser of every managed server. */
#define HW_MANAGED_ADMIN "postgres"
/* The slot of any other server is its major version. */
#define HW_MANAGED_MAIN_SLOT 0
#define HW_MANAGED_LAST_SLOT 99

/**
 * HwManagedState:
 * @HW_MANAGED_ABSENT: the server has not been made
 * @HW_MANAGED_STOPPED: it is down, and meant to be
 * @HW_MANAGED_ENDED: it is down although nobody stopped it, as after a crash or a reboot
 * @HW_MANAGED_RUNNING: its process is there, but need not accept connections yet
 *
 * Since: 1.2
 */
typedef enum {
  HW_MANAGED_ABSENT,
  HW_MANAGED_STOPPED,
  HW_MANAGED_ENDED,
  HW_MANAGED_RUNNING,
} HwManagedState;

/**
 * HwManagedServer:
 * @state: what the server is doing
 * @major: its major version, or 0 while it is absent
 * @port: its port on 127.0.0.1
 * @data_folder: (nullable): where its data is or will be; NULL until that has been decided
 * @state_file: the file in which the home records it
 *
 * Describes a server at one moment. The strings are interned, and this structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  HwManagedState state;
  guint major;
  guint port;
  const char *data_folder;
  const char *state_file;
} HwManagedServer;

/**
 * HwBinaries:
 * @folder: the folder that holds the programs
 * @major: their major version
 * @has_server: whether the server is there, and not only the clients
 * @has_pgvector: whether a pgvector that is new enough is installed for them
 *
 * Describes PostgreSQL's programs in one folder. The string is interned, and this structure will
 * never grow.
 *
 * Since: 1.2
 */
typedef struct {
  const char *folder;
  guint major;
  gboolean has_server;
  gboolean has_pgvector;
} HwBinaries;

/**
 * HwManagedFillFunc:
 * @folder: an empty folder, which becomes the server's data folder
 * @user: the user who must own everything in it
 * @group: that user's group
 * @password: the password that %HW_MANAGED_ADMIN must have
 *
 * Puts the data of a server that is not running into @folder.
 *
 * Returns: whether the data is complete
 * Since: 1.2
 */
typedef gboolean (*HwManagedFillFunc) (const char *folder, uid_t user, gid_t group,
                                       const char *password, gpointer data, GError **error);

/**
 * HwManagedInterface:
 * @describe: fills in @server. It starts nothing, and connects to nothing.
 * @dup_url: returns the administrator's URL with its password, which the caller frees. It starts
 *   nothing.
 * @start: makes the server if it is absent, and starts it if it is down. It fails instead if the
 *   server was stopped at the real time @stops_since or later, so pass %G_MAXINT64 to start it in
 *   any case. Most plugins want hw_host_wake_profile().
 * @supervise: starts each server that has ended, with longer and longer pauses for one that keeps
 *   ending, and logs what it does. The host calls it every second while it serves.
 * @check_health: reports on the main server's programs and files, with faults under @subject, and
 *   returns whether the server is running.
 * @get_advice: returns a hint, which the caller must not free, on how to get PostgreSQL with
 *   pgvector.
 * @add_binaries_folder: names one more folder that may hold PostgreSQL's programs. Call it only
 *   from your descriptor's init function.
 * @list_binaries: returns an array of #HwBinaries, which the caller frees, with an element for each
 *   folder that holds pg_dump.
 * @find_binaries: fills in @binaries with the best that include a server of version @major. For 0,
 *   any version that a project can use will do.
 * @install_binaries: does the same, but first downloads that version with pgvector if either is
 *   missing and a download is possible.
 * @lock: returns the lock that keeps others from making, starting or stopping any server of this
 *   home. Release it with hw_file_unlock().
 * @adopt: makes an absent server from the data that @fill provides, and prefers @port for it. The
 *   caller must hold the lock. A call that was cut short can be repeated.
 *
 * All of them may block, and none checks any rights. Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct HwManagedInterface HwManagedInterface;

struct HwManagedInterface {
  gboolean (*describe) (const HwManagedInterface *self, guint slot, HwManagedServer *server,
                        GError **error);
  char *(*dup_url) (const HwManagedInterface *self, guint slot, GError **error);
  gboolean (*start) (const HwManagedInterface *self, guint slot, gint64 stops_since,
                     GError **error);
  void (*supervise) (const HwManagedInterface *self, GCancellable *cancellable);
  gboolean (*check_health) (const HwManagedInterface *self, HwHealth *health, const char *subject);
  const char *(*get_advice) (void);

  void (*add_binaries_folder) (const HwManagedInterface *self, const char *folder);
  GArray *(*list_binaries) (const HwManagedInterface *self);
  gboolean (*find_binaries) (const HwManagedInterface *self, guint major, HwBinaries *binaries,
                             GError **error);
  gboolean (*install_binaries) (const HwManagedInterface *self, guint major, HwBinaries *binaries,
                                GCancellable *cancellable, GError **error);

  HwFileLock *(*lock) (const HwManagedInterface *self, GError **error);
  gboolean (*adopt) (const HwManagedInterface *self, guint slot, guint port, HwManagedFillFunc fill,
                     gpointer data, GError **error);
};

G_END_DECLS
