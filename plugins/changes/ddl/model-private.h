/* What the two halves of the model share. */
#pragma once

#include "model.h"

typedef struct {
  const char *catalog_name; /* NULL if the migration makes it */
  GHashTable *relations;    /* by name; NULL where there is known to be none */
  GHashTable *types;        /* only those that the migration makes or renames */
} DdlSchema;

struct DdlModel {
  const DdlTarget *target;
  GError *error;
  GStringChunk *strings;
  GPtrArray *records; /* freed with g_free() */
  GPtrArray *tables;  /* every hash table */

  const char *login;
  GStrv own_path, path;
  GHashTable *schemas;   /* by their present names */
  GHashTable *relations; /* by OID */
  GHashTable *types;     /* by OID */
  GHashTable *functions; /* by name */
};

gpointer ddl_model_allocate (DdlModel *model, gsize size);
/* Its keys come from ddl_model_keep(). */
GHashTable *ddl_model_new_table (DdlModel *model);
/* The names of the schemas in which @name is looked for, in order. The caller frees the array. */
GPtrArray *ddl_model_list_path (const DdlModel *model, DdlName name);
/* The name of the schema in which @name would be made, or NULL. */
const char *ddl_model_choose_schema (const DdlModel *model, DdlName name);
const DdlType *ddl_model_get_type (DdlModel *model, gint64 oid);
