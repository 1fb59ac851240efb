/* A row write whose arguments have been held against the table's description. */
#pragma once

#include <howdah/howdah.h>

/* The contract's limits for a write. */
#define ROW_STATEMENT_MILLISECONDS 5000
#define ROW_LOCK_MILLISECONDS 1000

typedef enum {
  ROW_UPSERT,
  ROW_INSERT,
  ROW_IGNORE,
} RowMode;

typedef struct {
  const HwColumn *column;
  char *text;        /* NULL for SQL NULL */
  gboolean conflict; /* it says which row is meant */
  gboolean updated;  /* it is set if that row exists */
} RowCell;

typedef struct {
  RowMode mode;
  HwTable *table;
  RowCell *cells;
  guint n_cells;
  HwJson *conflict_key; /* as in hw_table_get_keys(), or NULL in insert mode */
  gboolean names_row;   /* the cells hold all of that key; otherwise the row is new */
  GPtrArray
      *conditions; /* the SQL of the partial indexes, one of which holds the row that is meant */
  gboolean outside_index; /* a new row would meet none of them */
  GPtrArray *returning;

  /* From describe-writing.sql. */
  gint64 table_oid;
  gboolean has_rules;
  gboolean diverts_inserts; /* a trigger or a rule may store the row elsewhere, or not at all */
  gboolean diverts_updates;
  gboolean has_policies;
  gboolean may_insert; /* by some column's privilege, and some policy */
} RowPlan;

RowPlan *row_plan_new (HwCall *call, HwConnection *connection, RowMode mode, GError **error);
void row_plan_free (RowPlan *plan);
const RowCell *row_plan_find_cell (const RowPlan *plan, const char *name);
/* Refuses a new row that the role may not insert, or that cannot have its key. */
gboolean row_plan_check_insert (const RowPlan *plan, GError **error);
/* Has PostgreSQL read each value alone, so that a refusal can name its column. It changes
 * nothing, and must run outside a transaction. */
gboolean row_plan_check_values (const RowPlan *plan, HwConnection *connection, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (RowPlan, row_plan_free)
