/* Clones and templates, by way of pg_dump and pg_restore. */
#pragma once

#include "origin/origin.h"

/* temporary-file.c: files that are deleted when they are freed. */

typedef struct {
  char *path;
} TemporaryFile;

/* An empty file in @folder, or with NULL in the plugin's own. */
TemporaryFile *temporary_file_new (const State *state, const char *folder, GError **error);
void temporary_file_free (TemporaryFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TemporaryFile, temporary_file_free)
/* Deletes those that a killed process left in the plugin's own folder. */
void remove_old_temporary_files (const State *state);

/* programs.c */

/* One dump or restore, or both. */
typedef struct {
  Job *job;
  const char *bindir;
  const char *path; /* of the dump */
  gint64 deadline;
  const char *failure_code;
  gboolean hides_messages; /* the programs' messages may quote masked values */
} Transfer;

/* pg_dump, with the options that every dump has. */
HwProgram *new_dump (const Transfer *transfer, const char *url, GError **error);
/* pg_restore, for the database at @url, or with NULL for its output alone. */
HwProgram *new_restore (const Transfer *transfer, const char *url, GError **error);
gboolean run_program (const Transfer *transfer, HwProgram *program, GError **error);
/* The oldest major version whose pg_restore reads the file, or 0 with @error set. */
guint read_dump_version (const char *path, GError **error);

/* restore.c */

typedef gboolean (*StepFunc) (gpointer data, GError **error);

typedef struct {
  const HwJson *extensions;         /* to install beside the dump's own */
  const HwJson *skipped_extensions; /* of the dump's */
  const HwJson *omitted;            /* entries, as "CATALOG_OID OID" */
  gboolean from_project;
  StepFunc before_data; /* runs when the tables exist */
  gpointer data;
} RestorePlan;

/* Fills a new sandbox, in which everything then belongs to its role. */
gboolean restore_dump (const Transfer *transfer, const Sandbox *sandbox, const RestorePlan *plan,
                       GError **error);

/* source.c */

/* The database to clone, with a transaction whose snapshot pg_dump will share. */
typedef struct {
  HwProject *project;
  char *url;
  HwConnection *connection;
  HwResult *facts; /* of inspect-source.sql */
  HwJson *plan;    /* of plan-clone.sql */
  HwJson *hidden_schemas;
  gboolean has_masks;
  Origin *origin; /* that its clone gets */
} Source;

/* @project is one that another plugin vouches for; with NULL, the arguments name the source. */
gboolean source_open (Source *source, Job *job, const HwProject *project, guint milliseconds,
                      GError **error);
/* Names a table whose policy cannot be evaluated. It may scan tables, so it is not for a check. */
gboolean source_check_policies (const Source *source, GError **error);
void source_clear (Source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Source, source_clear)

/* placement.c */

/* A profile that has @source's major version and can have its extensions, but for the @skipped.
 * Unless @starting, a managed server that is stopped is taken on trust. */
Profile *find_matching_profile (const Job *job, const Source *source, const HwJson *skipped,
                                gboolean starting, GError **error);

/* clone.c */

typedef struct {
  const HwProject *project; /* as for source_open() */
  gboolean same_version;    /* rather fail than go to another major version */
} CloneOptions;

/* Returns the clone unfinished, with the result filled in. */
Sandbox *make_clone (Job *job, CloneOptions options, GError **error);
/* Makes and starts nothing. Returns `{postgres_version, size_bytes, partial, gaps?, caveat?}`, or
 * fails as make_clone() would before it began. */
HwJson *preview_clone (Job *job, CloneOptions options, GError **error);

/* interface.c */

void add_interface (State *state);

/* masked.c */

/* Fills the tables that pg_dump cannot, with NULL in masked columns. */
gboolean copy_masked_tables (const Source *source, const Sandbox *sandbox,
                             GCancellable *cancellable, GError **error);

/* template-files.c: templates as PGSandbox keeps them, NAME.dump and NAME.json in each profile's
 * folder. */

typedef struct {
  const char *name;
  char *folder, *dump, *metadata;
} TemplateFiles;

void template_files_clear (TemplateFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TemplateFiles, template_files_clear)
gboolean template_files_locate (TemplateFiles *files, const Job *job, const Profile *profile,
                                const char *name, GError **error);
/* Those of the argument templateName, which need not exist. Their profile becomes the job's. */
gboolean template_files_locate_named (TemplateFiles *files, Job *job, GError **error);
/* The profile that has the template @name for this call: the job's, or else one to which the newest
 * template of that name was diverted. */
Profile *find_template_profile (const Job *job, const char *name);
/* The names of all templates that the call may mean, in order. */
HwJson *list_template_names (const Job *job, GError **error);
/* Returns NULL if there is no description that can be read. */
HwJson *template_files_read_metadata (const TemplateFiles *files);
Origin *template_files_read_origin (const TemplateFiles *files, const Job *job,
                                    const HwJson *metadata, GError **error);
/* Puts the dump at @path and its @metadata in the place of whatever is there. */
gboolean template_files_replace (const TemplateFiles *files, const State *state, const char *path,
                                 const HwJson *metadata, GError **error);
gboolean template_files_delete (const TemplateFiles *files, gboolean *deleted, GError **error);
/* A text that changes when the dump at @path does. */
char *dup_stamp (const char *path, GError **error);

/* templates.c */

/* The origin of the template that the arguments name, if the caller may use that. @metadata gets
 * its description, if it has one. */
Origin *open_template (Job *job, TemplateFiles *files, HwJson **metadata, GError **error);

/* template-database.c: a template's dump as a closed database, which CREATE DATABASE can copy. */

/* Makes the template database of the dump at @path, unless there is one of the file as it is now.
 */
gboolean ensure_template_database (Job *job, const char *path, GError **error);
/* Makes @sandbox's database as a copy of that one. */
gboolean copy_template_database (Job *job, Sandbox *sandbox, const char *path, GError **error);
/* Removes the template databases of @path, but for that of @kept_stamp. */
gboolean retire_template_databases (Job *job, const char *path, const char *kept_stamp,
                                    GError **error);
