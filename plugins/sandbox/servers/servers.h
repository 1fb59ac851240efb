/* The PostgreSQL servers on which sandboxes are made. */
#pragma once

#include "sandbox.h"

/* The oldest has DROP DATABASE WITH (FORCE). */
#define OLDEST_MAJOR 13
#define NEWEST_MAJOR 40

struct Profile {
  State *state;
  HwJson *settings; /* as in the profile file, with the defaults filled in */
  const char *name;
  char *host_name; /* the host's name for it, unless the settings have its URL */
  gboolean managed;
  gboolean configured; /* as against a managed server that is only there on request */
  HwPool *control;
  int major; /* atomic; 0 until its control database has been opened */
};

/* configuration.c */

gboolean configure_profiles (State *state, GError **error);
void profile_free (Profile *profile);

/* profile.c */

Profile *find_profile (const State *state, const char *name);
/* Returns 0 while it is not known. */
guint profile_get_major (Profile *profile);
/* The administrator's URL, for @database unless that is NULL. */
char *profile_dup_url (const Profile *profile, const char *database, GError **error);
/* What the host knows of a managed server, or else an empty object. */
HwJson *profile_describe_server (const Profile *profile);
/* Sets the members that say which profile a call came to. */
void profile_describe (Profile *profile, HwJson *result);
/* The profile that the argument `profile` and @version mean together; it becomes the job's. */
Profile *choose_profile (Job *job, const char *version, GError **error);
/* The same, with the argument `postgresVersion`. */
Profile *resolve_profile (Job *job, GError **error);
/* Those that are configured or running, as an array that does not own them. */
GPtrArray *list_live_profiles (const State *state);
/* The same without managed servers that are stopped, which work in the background leaves so. */
GPtrArray *list_running_profiles (const State *state);
/* Whether the arguments ask for a profile or a version. */
gboolean names_profile (const Job *job);

/* control-database.c: the database on each server that knows its sandboxes. */

HwPool *control_database_new_pool (Profile *profile);
/* Makes the control database, and a managed server, if need be. */
HwConnection *control_database_open (Profile *profile, GCancellable *cancellable, GError **error);
/* Makes neither: @control gets NULL if the profile has never had a sandbox. */
gboolean control_database_open_existing (Profile *profile, GCancellable *cancellable,
                                         HwConnection **control, GError **error);
/* Starts a managed server that is not running. */
gboolean profile_wake (const Profile *profile, GError **error);
/* The administrator's URL for a database whose settings its owner may have changed. */
char *profile_dup_guarded_url (Profile *profile, const char *database, GError **error);
HwConnection *profile_enter (Profile *profile, const char *database, GCancellable *cancellable,
                             GError **error);

/* tools.c */

/* The managed profile of the argument `postgresVersion`; it becomes the job's. */
Profile *find_managed_profile (Job *job, GError **error);

/* binaries.c */

/* Tells the managed plugin of the folders that PGSandbox's variables name. */
void configure_binaries (State *state);
/* Finding them runs programs, so what has been found is kept until this is called. */
void forget_binaries (State *state);
/* The major versions that a server could be started of, as strings. */
HwJson *list_versions (State *state);
/* With 0, whether any is. */
gboolean is_version_installed (State *state, guint major);
/* The folder of a pg_dump and a pg_restore that read version @source and write for @target. */
char *choose_bindir (State *state, guint source, guint target, GError **error);
