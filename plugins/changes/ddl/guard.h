/* Keeps an agent's migration from reading masked values, and from reaching beyond the database
 * through a privileged login. Both need to know what a statement does, so under either one only
 * ordinary statements run. The operator's own commands have no guard. */
#pragma once

#include "migration.h"
#include "model.h"

#define DDL_MASKED_HINT "Do without it, or have the operator run it with `howdah migrations apply`."

typedef struct {
  GError *privilege; /* why the login is privileged, unless the operator has allowed it */
  HwJson *masks;     /* as hw_masks_list() gives them; NULL if the project has no patterns */
  HwJson *renamed;   /* the new names of masked columns */
  gboolean spread;   /* a masked table has new kin or a new name, so any may have its columns */
} DdlGuard;

DdlGuard *ddl_guard_new (HwCall *call, const DdlTarget *target, GError **error);
void ddl_guard_free (DdlGuard *guard);
/* Call it for each statement, before that changes @model. */
gboolean ddl_guard_check (DdlGuard *guard, DdlModel *model, const DdlStatement *statement,
                          GError **error);
/* Whether even the number of NULLs in a column, by its name in the catalog, must stay hidden. */
gboolean ddl_guard_masks (const DdlGuard *guard, const DdlRelation *table, const char *column);

/* guard-masks.c */
gboolean ddl_guard_check_columns (DdlGuard *guard, DdlModel *model, const DdlStatement *statement,
                                  GError **error);
/* Whether code reads no table and no row, so that it can never hold a masked value. */
gboolean ddl_code_is_blind (DdlModel *model, const char *source);
/* Takes out of PostgreSQL's error whatever could quote a row. @statement may be NULL. */
void ddl_error_withhold_values (GError **error, const DdlStatement *statement);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DdlGuard, ddl_guard_free)
