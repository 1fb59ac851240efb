/* Runs pg_dump and pg_restore. A password goes in the environment, which other users cannot read.
 */
#include "copy.h"

#include <stdio.h>

#define MAGIC "PGDMP"
/* For the table of contents of a large schema. */
#define MAX_OUTPUT_BYTES ((gsize) 64 * 1024 * 1024)
#define MAX_MESSAGE_LENGTH 1500

static HwProgram *
new_program (const Transfer *transfer, const char *name, const char *url, GError **error)
{
  g_autofree char *path = g_build_filename (transfer->bindir, name, NULL), *password = NULL;
  g_autofree char *bare = url != NULL ? hw_url_split (url, &password, error) : NULL;
  HwProgram *program;

  if (url != NULL && bare == NULL)
    return NULL;
  program = hw_program_new (path);
  hw_program_keep (program, MAX_OUTPUT_BYTES, FALSE);
  /* What libpq takes from Howdah's own environment, so that both reach the same server. */
  for (const char *const *variable =
           (const char *const[]){ "HOME", "LD_LIBRARY_PATH", "PGHOST", "PGPORT", "PGUSER",
                                  "PGDATABASE", "PGPASSFILE", "PGSSLMODE", "PGSSLROOTCERT", NULL };
       *variable != NULL; variable++)
    hw_program_set_variable (program, *variable, g_getenv (*variable));
  hw_program_set_variable (program, "PGPASSWORD", password);
  hw_program_set_variable (program, "PGCONNECT_TIMEOUT", "10");
  if (bare != NULL)
    hw_program_add (program, "--no-password", "--dbname", bare, NULL);
  return program;
}

HwProgram *
new_dump (const Transfer *transfer, const char *url, GError **error)
{
  HwProgram *program = new_program (transfer, "pg_dump", url, error);

  if (program != NULL)
    hw_program_add (program, "--format=custom", "--encoding=UTF8", "--no-owner", "--no-privileges",
                    "--file", transfer->path, NULL);
  return program;
}

HwProgram *
new_restore (const Transfer *transfer, const char *url, GError **error)
{
  HwProgram *program = new_program (transfer, "pg_restore", url, error);

  if (program != NULL)
    hw_program_add (program, "--no-owner", "--no-privileges", "--no-tablespaces",
                    "--no-publications", "--no-subscriptions", "--no-security-labels",
                    transfer->path, NULL);
  return program;
}

gboolean
run_program (const Transfer *transfer, HwProgram *program, GError **error)
{
  g_autofree char *complaint = NULL, *shortened = NULL;

  if (!hw_program_run (program, transfer->deadline, transfer->job->cancellable, error))
    return FALSE;
  if (hw_program_get_status (program) == 0)
    return TRUE;
  if (hw_program_has_timed_out (program))
    return hw_fail (error, "command_timeout", "Allow more time, or copy less.",
                    "the copy ran out of time and was stopped");
  if (transfer->hides_messages)
    return hw_fail (
        error, transfer->failure_code,
        "Try schemaOnly, or leave out with excludeTables a table whose rules need a masked column.",
        "the copy failed, and the message is withheld, since it may quote masked values");
  complaint = g_strstrip (hw_program_dup_text (program, HW_PROGRAM_ERRORS, NULL));
  shortened =
      g_utf8_substring (complaint, 0, MIN (g_utf8_strlen (complaint, -1), MAX_MESSAGE_LENGTH));
  return hw_fail (error, transfer->failure_code,
                  "Mend what the message names; a sandbox's role is no superuser.", "%s",
                  *shortened != '\0' ? shortened : "the program was killed");
}

guint
read_dump_version (const char *path, GError **error)
{
  struct {
    char magic[sizeof MAGIC - 1];
    guchar major, minor;
  } header = { 0 };
  FILE *file = fopen (path, "rbe");
  gboolean whole = file != NULL && fread (&header, sizeof header, 1, file) == 1;

  if (file != NULL)
    (void) fclose (file);
  if (!whole || memcmp (header.magic, MAGIC, sizeof header.magic) != 0) {
    hw_fail (error, "template_restore_failed", "Save the template again.",
             "the template's file is no dump in pg_dump's custom format");
    return 0;
  }
  /* The format became 1.15 with PostgreSQL 16, and 1.16 with 17. */
  return header.minor >= 16 ? 17 : header.minor == 15 ? 16 : OLDEST_MAJOR;
}
