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
} DdlFileState;

typedef struct {
  char *name;
  char *path; /* within the folder */
  char *text; /* normalized */

  /* ddl_folder_compare() finds these. */
  DdlFileState state;
  const DdlEntry *entry; /* of its name, or of its text if it was renamed; or NULL */
} DdlFile;

/* Returns the files in the order in which they run. */
GPtrArray *ddl_folder_read (HwCommand *command, const char *folder, GError **error);
void ddl_folder_compare (GPtrArray *files, const GPtrArray *ledger);
gboolean ddl_folder_has (const GPtrArray *files, const DdlEntry *entry);
/* Compares, asks, runs and prints. */
gboolean ddl_folder_apply (HwCommand *command, const DdlTarget *target, GPtrArray *files,
                           GError **error);
