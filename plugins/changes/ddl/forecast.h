/* What migrations would do, worked out without running them. Tables that they make themselves are
 * left out, since nobody can wait for those or miss them. */
#pragma once

#include "guard.h"
#include "migration.h"
#include "model.h"

/* The gravest first. */
typedef enum {
  DDL_LOSS_TABLE,
  DDL_LOSS_COLUMN,
  DDL_LOSS_ALL_ROWS,
  DDL_LOSS_SOME_ROWS,
  DDL_LOSS_OVERWRITTEN,
  DDL_LOSS_CONVERTED,
} DdlLossKind;

typedef struct {
  DdlLossKind kind;
  const DdlRelation *table;
  const char *column;     /* as the catalog names it, or NULL */
  const char *conversion; /* such as "from bigint to integer" */
  const char *count_sql;  /* counts the rows, where only some are lost; or NULL */
} DdlLoss;

typedef struct {
  const DdlTarget *target;
  DdlModel *model;
  DdlGuard *guard;     /* or NULL */
  gboolean may_filter; /* whether rows may be counted by a statement's own WHERE */

  guint n_statements;
  gboolean atomic;
  HwJson *locks;       /* the strongest DdlLockMode for each table's name */
  GPtrArray *rewrites; /* DdlRelation */
  GPtrArray *scans;    /* DdlRelation */
  GArray *losses;      /* DdlLoss, by kind, so that a list which is cut keeps the gravest */
  HwJson *emptied;     /* TRUNCATE gives these a new file too, so their names are the keys here */
  HwJson *objects;     /* what else is dropped, such as `view public.sales` */
  HwJson *unknown;     /* sentences */
  HwJson *notes;       /* sentences */

  const char *name; /* of the migration, if there are several */
  DdlStatement *statement;
  gboolean rearranged;  /* the catalog's dependencies are no longer all true */
  gboolean has_new_key; /* on a table that has rows already */
} DdlForecast;

DdlForecast *ddl_forecast_new (const DdlTarget *target, DdlGuard *guard);
void ddl_forecast_free (DdlForecast *forecast);
/* Adds @migration, whose first @done statements have run, and completes its statements. */
gboolean ddl_forecast_add (DdlForecast *forecast, const DdlMigration *migration, guint done,
                           GError **error);

/* @locks has the strongest DdlLockMode for each table's name. */
void ddl_locks_raise (HwJson *locks, const char *table, gint64 mode);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DdlForecast, ddl_forecast_free)

/* The rest is for the files that foresee each kind of statement. A relation may be NULL. */

#define DDL_RELATION_TYPES                                                                         \
  "OBJECT_TABLE OBJECT_VIEW OBJECT_MATVIEW OBJECT_INDEX OBJECT_SEQUENCE OBJECT_FOREIGN_TABLE"

typedef void (*DdlForeseeFunc) (DdlForecast *forecast, const HwJson *node);

/* A table that is missing, unless it may be, is noted as unknown. */
DdlRelation *ddl_forecast_find_named (DdlForecast *forecast, DdlName name, gboolean may_be_missing);
/* The same, from the members of a RangeVar. */
DdlRelation *ddl_forecast_find (DdlForecast *forecast, const HwJson *range,
                                gboolean may_be_missing);
/* The table, and with @descend its partitions and children. The caller frees the array. */
GPtrArray *ddl_forecast_list_family (DdlForecast *forecast, DdlRelation *table, gboolean descend);
void ddl_forecast_lock (DdlForecast *forecast, const DdlRelation *relation, DdlLockMode mode);
void ddl_forecast_lock_family (DdlForecast *forecast, DdlRelation *table, gboolean descend,
                               DdlLockMode mode);
/* The table and its partitions, but not its children in plain inheritance. */
void ddl_forecast_lock_partitions (DdlForecast *forecast, DdlRelation *table, DdlLockMode mode);
void ddl_forecast_lock_related (DdlForecast *forecast, const DdlRelation *table, DdlKinship kinship,
                                const char *name, DdlLockMode mode);
void ddl_forecast_rewrite (DdlForecast *forecast, DdlRelation *table);
void ddl_forecast_scan (DdlForecast *forecast, DdlRelation *table);
void ddl_forecast_lose (DdlForecast *forecast, DdlLoss loss);
/* @format completes "The statement on line 3". */
void ddl_forecast_doubt (DdlForecast *forecast, const char *format, ...) G_GNUC_PRINTF (2, 3);
void ddl_forecast_note (DdlForecast *forecast, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Notes the functions in @tree whose effect is unknown, and returns whether any is volatile. */
gboolean ddl_forecast_evaluate (DdlForecast *forecast, const HwJson *tree);

/* foresee-alter.c */
void ddl_foresee_alter_table (DdlForecast *forecast, const HwJson *node);
/* Locks the tables that the foreign keys in @tree refer to. */
void ddl_foresee_foreign_keys (DdlForecast *forecast, const HwJson *tree);

/* foresee-columns.c. These are called for each table of the family. */
DdlColumn *ddl_foresee_definition (DdlForecast *forecast, DdlRelation *table, const HwJson *node);
void ddl_foresee_new_column (DdlForecast *forecast, DdlRelation *table, const HwJson *command);
void ddl_foresee_new_type (DdlForecast *forecast, DdlRelation *table, const HwJson *command);

/* foresee-drop.c */
void ddl_foresee_drop (DdlForecast *forecast, const HwJson *node);
void ddl_foresee_drop_column (DdlForecast *forecast, DdlRelation *table, const HwJson *command);
void ddl_foresee_drop_constraint (DdlForecast *forecast, DdlRelation *table, const HwJson *command);

/* foresee-tables.c and foresee-names.c. They return NULL for a type that they do not know. */
DdlForeseeFunc ddl_foresee_choose (const char *type);
DdlForeseeFunc ddl_foresee_choose_definition (const char *type);
/* From the members of a RangeVar. Returns NULL if the name is taken. */
DdlRelation *ddl_foresee_new_relation (DdlForecast *forecast, const HwJson *range, char kind);

/* foresee-rows.c */
void ddl_foresee_query (DdlForecast *forecast, const HwJson *node);
void ddl_foresee_truncate (DdlForecast *forecast, const HwJson *node);

/* foresee-settings.c. Returns whether the statement only changes a setting. */
gboolean ddl_foresee_setting (DdlForecast *forecast, const DdlStatement *statement);
