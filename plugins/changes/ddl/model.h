/* The schema as a migration's next statement will find it: the catalog, with what the earlier
 * statements made, renamed and dropped laid over it. Reading it locks none of the user's tables.
 *
 * The model owns all that it returns. After a query has failed, nothing more is found, and
 * ddl_model_check() gives the error. */
#pragma once

#include "parser.h"
#include "target.h"

#define DDL_NO_MODIFIER (-1)
#define DDL_UNKNOWN_MODIFIER (-2)

typedef struct DdlModel DdlModel;
typedef struct DdlRelation DdlRelation;

typedef struct {
  gint64 oid; /* 0 if the migration makes it */
  const char *label;
  gint64 base; /* what a domain comes down to, or else oid */
  const char *base_name;
  int base_modifier;
  gboolean constrained;
  gboolean is_array;
} DdlType;

typedef struct {
  const char *catalog_name; /* NULL if the migration makes it */
  const DdlType *type;      /* NULL if it is not known */
  const char *type_label;
  int modifier;
  gboolean not_null;
  gboolean checked; /* a check, or an index with an expression, reads it */
  gboolean indexed;
  gboolean retyped;
} DdlColumn;

struct DdlRelation {
  gint64 oid; /* 0 if the migration makes it */
  char kind;  /* as relkind */
  const char *label;
  const char *catalog_schema, *catalog_name;
  const char *schema, *name; /* by now */
  DdlRelation *table;        /* of an index */
  DdlRelation *parent;       /* of a partition */
  gboolean unlogged;
  gboolean dropped;
  gboolean written;
  gboolean emptied;
  gboolean has_new_code; /* a trigger or a rule */
  gboolean has_adopted;  /* it has a child or a partition that the catalog does not show */
  guint quiet_events;    /* those that are known to set off no trigger */
  GHashTable *columns;
};

/* All the functions of one name. */
typedef struct {
  gboolean exists;
  gboolean is_volatile;
  gboolean acts;       /* it may change something, in a way that is not known */
  gboolean is_risky;   /* native code that can run SQL, or reach beyond the rows that it is given */
  gboolean takes_rows; /* it can be called with just a whole row */
  const char *source;  /* of those that the database's users wrote, or NULL */
} DdlFunction;

/* What ddl-list-related.sql can list for a table. */
typedef enum {
  DDL_DESCENDANTS,
  DDL_DEFAULT_PARTITION,
  DDL_REFERENCED,        /* by its foreign keys */
  DDL_REFERENCING,       /* it, by theirs */
  DDL_KEY_PARTNERS,      /* through foreign keys on the column with that name */
  DDL_DELETED_WITH,      /* ON DELETE CASCADE */
  DDL_CLEARED_BY_DELETE, /* ON DELETE SET NULL or SET DEFAULT */
  DDL_UPDATED_WITH,      /* by an ON UPDATE action for the column with that name */
} DdlKinship;

DdlModel *ddl_model_new (const DdlTarget *target);
void ddl_model_free (DdlModel *model);
gboolean ddl_model_check (const DdlModel *model, GError **error);
/* Returns NULL if there are no rows. The caller frees them. */
HwResult *ddl_model_query (DdlModel *model, const char *file, gsize n_parameters,
                           const char *const *parameters);
const char *ddl_model_keep (DdlModel *model, const char *text);

/* NULL goes back to the login's own. */
void ddl_model_set_path (DdlModel *model, const char *const *schemas);
gboolean ddl_model_has_own_path (const DdlModel *model);
/* Returns the name under which the catalog has the schema, or NULL. */
const char *ddl_model_find_schema (DdlModel *model, const char *name);
/* A NULL @name makes the schema, and a NULL @new_name drops it. */
void ddl_model_move_schema (DdlModel *model, const char *name, const char *new_name);

DdlRelation *ddl_model_find_relation (DdlModel *model, DdlName name);
DdlRelation *ddl_model_get_relation (DdlModel *model, gint64 oid);
/* Returns NULL if the name is taken. */
DdlRelation *ddl_model_add_relation (DdlModel *model, DdlName name, char kind);
/* The parts of @name that are NULL stay as they are. */
void ddl_model_move_relation (DdlModel *model, DdlRelation *relation, DdlName name);
/* The caller frees the array. */
GPtrArray *ddl_model_list_related (DdlModel *model, const DdlRelation *relation, DdlKinship kinship,
                                   const char *name);

DdlColumn *ddl_model_find_column (DdlModel *model, DdlRelation *relation, const char *name);
DdlColumn *ddl_model_add_column (DdlModel *model, DdlRelation *relation, const char *name);
/* A NULL @new_name drops it. */
void ddl_model_move_column (DdlModel *model, DdlRelation *relation, const char *name,
                            const char *new_name);

/* From the members of a TypeName. */
const DdlType *ddl_model_find_type (DdlModel *model, const HwJson *type_name);
const DdlType *ddl_model_find_named_type (DdlModel *model, DdlName name, gboolean is_array);
void ddl_model_add_type (DdlModel *model, DdlName name, const DdlType *type);

DdlFunction *ddl_model_find_function (DdlModel *model, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DdlModel, ddl_model_free)
