/* A migration's text, as statements that can be run. */
#pragma once

#include "parser.h"
#include "text.h"

#define DDL_CODE_INVALID "MIGRATION_INVALID"

/* How a statement stands to the migration's transaction. */
typedef enum {
  DDL_JOINS,
  DDL_COMMITS_AFTER, /* it adds an enum's value, which a later statement uses */
  DDL_ALONE,         /* PostgreSQL allows it in no transaction */
  DDL_CONCURRENT,    /* the same, and it blocks neither reads nor writes */
  DDL_SKIPPED,       /* BEGIN or COMMIT */
} DdlPlacement;

/* PostgreSQL's modes, by its own numbers. */
typedef enum {
  DDL_LOCK_ROW_EXCLUSIVE = 3,
  DDL_LOCK_SHARE_UPDATE_EXCLUSIVE,
  DDL_LOCK_SHARE,
  DDL_LOCK_SHARE_ROW_EXCLUSIVE,
  DDL_LOCK_EXCLUSIVE,
  DDL_LOCK_ACCESS_EXCLUSIVE,
} DdlLockMode;

typedef struct {
  char *sql;
  guint number; /* from 1 */
  guint line;
  HwJson *tree;       /* NULL if it could not be parsed */
  const char *type;   /* such as "AlterTableStmt", or "" */
  const HwJson *node; /* the members of that type */
  gboolean misparsed; /* it is wrong, or newer than the parser */
  DdlPlacement placement;

  /* The forecast finds these, and may also place the statement alone. */
  gboolean sets;          /* all that it does is change a setting */
  gboolean unforeseeable; /* it may run code, or do more than is known */
  HwJson *locks;          /* the DdlLockMode for each table's name */
} DdlStatement;

typedef struct {
  char *name;
  char *checksum;
  GPtrArray *statements;
} DdlMigration;

/* Refuses what can never run as a migration. */
DdlMigration *ddl_migration_new (const char *name, const char *normalized, GError **error);
void ddl_migration_free (DdlMigration *migration);
DdlStatement *ddl_migration_get (const DdlMigration *migration, guint index);
gboolean ddl_migration_is_atomic (const DdlMigration *migration);
/* Stands for the first @count statements. */
char *ddl_migration_hash_start (const DdlMigration *migration, guint count);

gboolean ddl_statement_is_alone (const DdlStatement *statement);
/* Whether it is SET, RESET or a bare call of set_config(). If so, gives the setting's name and its
 * first value, which is NULL unless it is text. */
gboolean ddl_statement_get_setting (const DdlStatement *statement, const char **name,
                                    const char **value);
/* Says in @error which statement is at fault, and returns FALSE. */
gboolean ddl_statement_blame (const DdlStatement *statement, GError **error);
/* Whether the body of a DO block or a procedure may end its transaction. */
gboolean ddl_code_commits (const char *body);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DdlMigration, ddl_migration_free)
