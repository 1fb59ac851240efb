/* A sandbox, from its making to its removal. */
#pragma once

#include "servers/servers.h"

/* Whoever makes or removes sandbox $1 holds this lock, in a transaction kept open for nothing else.
 * So a row that is unfinished and not locked has been abandoned. */
#define SANDBOX_LOCK_KEY "pg_catalog.hashtextextended ($1, 0)"

typedef struct {
  Profile *profile;
  HwJson *record; /* a row of find.sql or reserve.sql */
  const char *id, *database, *role;
  Origin *origin;      /* NULL until it has been read */
  HwConnection *guard; /* while it is being made */
} Sandbox;

/* find.c */

/* The parameters of find.sql; NULL lets all pass. */
typedef struct {
  const char *id, *name, *owner, *labels, *expired, *diverted;
  guint limit;
} Filter;

/* Takes @record. */
Sandbox *sandbox_new (Profile *profile, HwJson *record);
/* Removes one that was begun and not finished. */
void sandbox_free (Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sandbox, sandbox_free)
/* An array of the caller's sandboxes that pass @filter. */
HwJson *find_records (const Job *job, Profile *profile, Filter filter, GError **error);
gboolean names_sandbox (const Job *job);
gboolean sandbox_read_origin (Sandbox *sandbox, const Job *job, GError **error);
/* The sandbox that the arguments name, if the caller may use it now. Its profile becomes the job's.
 */
Sandbox *find_sandbox (Job *job, GError **error);
/* The same for any @id or @name, on whichever profile it is. */
Sandbox *search_sandbox (Job *job, const char *id, const char *name, GError **error);
/* Like find_sandbox(), also for one that the caller may no longer look into. */
Sandbox *find_sandbox_to_delete (Job *job, GError **error);
/* Sets @origin to that of the sandbox @name, whoever made it, or to NULL if there is none. Fails
 * unless the caller may use what that sandbox is a copy of. */
gboolean find_origin_of (const Job *job, const char *name, Origin **origin, GError **error);
/* Sets databaseId and databaseName. */
void sandbox_identify (const Sandbox *sandbox, HwJson *object);

/* url.c */

char *sandbox_dup_password (const Sandbox *sandbox, GError **error);
/* For a @container, fails unless the server is on this machine. */
char *sandbox_dup_url (const Sandbox *sandbox, gboolean container, GError **error);
/* A connection as the sandbox's own role, which is how all of a caller's SQL runs. */
HwConnection *sandbox_connect (const Sandbox *sandbox, GCancellable *cancellable, GError **error);
char *dup_masked_url (const char *url);
gboolean sandbox_show_urls (const Sandbox *sandbox, gboolean with_password, HwJson *result,
                            GError **error);

/* create.c */

/* Whether a sandbox could have that name. */
gboolean is_sandbox_name (const char *name);
/* Records a sandbox and makes its roles: as the arguments ask, or with @dump_path for a template
 * database. */
Sandbox *sandbox_begin (Job *job, Profile *profile, const char *dump_path, GError **error);
/* Until this is called, it is a copy of nothing. */
void sandbox_set_origin (Sandbox *sandbox, const Origin *origin);
/* @template: (nullable): the database to copy */
gboolean sandbox_make_database (Sandbox *sandbox, const char *template, GCancellable *cancellable,
                                GError **error);
/* From here on it can be found, with the origin that it has now. @dump_stamp is for a template
 * database. */
gboolean sandbox_finish (Sandbox *sandbox, const char *dump_stamp, GError **error);
/* Sets what every tool that makes a sandbox says of it. */
gboolean sandbox_show_new (const Sandbox *sandbox, HwJson *result, GError **error);
/* Returns a connection whose transaction holds the lock of @id. Without @waiting, it is NULL and no
 * error if someone else does. */
HwConnection *lock_sandbox (Profile *profile, const char *id, gboolean waiting, GError **error);

/* remove.c */

gboolean end_sessions (HwConnection *control, const char *role, GError **error);
/* For who holds the lock. Unless @forced, it spares a sandbox that is ready and has not expired. */
gboolean remove_locked (Profile *profile, const char *id, gboolean forced, gboolean *removed,
                        GError **error);
/* Takes the lock first. Unless @forced, it also spares one that someone else is working on. */
gboolean remove_sandbox (Profile *profile, const char *id, gboolean forced, gboolean *removed,
                         GError **error);

/* extensions.c */

/* The names in an argument, trimmed, in lower case and each once. */
HwJson *read_extension_names (const Job *job, const char *argument, GError **error);
gboolean allows_extension (const Profile *profile, const char *name);
/* Those of the argument `extensions`, if the job's profile allows them all. */
HwJson *read_wanted_extensions (const Job *job, GError **error);
/* Call these before anything of a caller's is in the database: an extension's script runs as a
 * superuser. One that is neither allowed by the profile nor @vouched for is tried as the sandbox's
 * own role. */
gboolean install_extension (const Sandbox *sandbox, const char *name, const char *schema,
                            gboolean vouched, GCancellable *cancellable, GError **error);
gboolean install_extensions (const Sandbox *sandbox, const HwJson *names, GCancellable *cancellable,
                             GError **error);

/* inventory.c */

/* The names of the sandboxes that cleanup_expired would delete now. */
HwJson *list_expired (Job *job, GError **error);
/* Removes what has expired or was abandoned, on every server that runs. */
gboolean sweep_profiles (Job *job, GError **error);
/* Removes abandoned sandboxes and old template databases. @failures gets `{databaseId, message}`.
 */
gboolean remove_leftovers (const Job *job, Profile *profile, HwJson *failures, GError **error);
