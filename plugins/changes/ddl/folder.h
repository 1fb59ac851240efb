/* A folder of migrations, as people and other tools keep them. */
#pragma once

#include "ledger.h"

typedef enum {
  DDL_FILE_PENDING,
  DDL_FILE_INCOMPLETE,
  DDL_FILE_APPLIED,
  DDL_FILE_EDITED,
  DDL_FILE_RENAMED, /* its text has run under a name that no file has */
  DDL_FILE_EMPTY,
  DDL_FILE_BASELINE, /* it is to be recorded, and not run */
} DdlFileState;

typedef struct {
  char *name;
  char *path; /* within the folder */
  char *text; /* normalized */
  char *checksum;

  /* ddl_folder_compare() finds these. */
  DdlFileState state;
  const DdlEntry *entry; /* of its name, or of its text if it was renamed; or NULL */
} DdlFile;

/* Returns the files in the order in which they run. */
GPtrArray *ddl_folder_read (HwCommand *command, const char *folder, GError **error);
void ddl_folder_compare (GPtrArray *files, const GPtrArray *ledger);
gboolean ddl_folder_has (const GPtrArray *files, const DdlEntry *entry);
/* Gives the files that are still to run, up to the one with that name or path, the state
 * DDL_FILE_BASELINE. */
gboolean ddl_folder_mark_baseline (GPtrArray *files, const char *name, GError **error);
/* Enters the files of @baseline in the ledger, all or none, and appends their outcomes. */
gboolean ddl_folder_record_baseline (const DdlTarget *target, const GPtrArray *baseline,
                                     HwJson *outcomes, GError **error);
/* Compares, asks, runs and prints. */
gboolean ddl_folder_apply (HwCommand *command, const DdlTarget *target, GPtrArray *files,
                           GError **error);
