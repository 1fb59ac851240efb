/* The state of a migration while it runs. */
#pragma once

#include "forecast.h"
#include "run.h"
#include "session.h"

typedef struct {
  const DdlTarget *target;
  const DdlMigration *migration;
  const DdlRequest *request;
  DdlForecast *forecast;
  DdlTurn turn;
  gboolean atomic;
  GPtrArray *ledger;

  guint done;                  /* how many statements have been committed */
  const DdlStatement *current; /* the one that a failure is put down to */
  char *files;                 /* each table's name and file, from before the first statement */
  HwJson *locks;               /* the strongest DdlLockMode for each table's name */
  HwJson *rewrites;            /* names */
} DdlRun;

/* Runs what is left after @entry, which may be NULL. The turn must have been taken. */
gboolean ddl_run_steps (DdlRun *run, const DdlEntry *entry, GError **error);
