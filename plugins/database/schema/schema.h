/* What list_tables knows of a database's tables. It reads the catalog and nothing else. */
#pragma once

#include <howdah/howdah.h>

/* A table or a view that the caller may use. */
typedef struct {
  char *oid, *schema, *name;
  char *sql; /* schema.name, quoted where it must be */

  /* What find_relations() has matched. */
  gboolean comment_matches;
  HwJson *columns; /* their names, best first */
} Relation;

typedef struct {
  const char *search, *schema, *table;
  gboolean partitions;
  const HwJson *after; /* [schema, name] */
  guint limit;         /* or 0 for all */
} Selection;

typedef struct {
  HwCall *call;
  HwConnection *connection;
} Catalog;

/* relations.c. A list of relations is a GPtrArray. Only that of relations_select() owns them. */

gboolean catalog_open (Catalog *catalog, HwCall *call, GError **error);
HwResult *catalog_query (const Catalog *catalog, const char *file, gsize n_parameters,
                         const char *const *parameters, GError **error);
/* By schema and name. */
GPtrArray *relations_select (const Catalog *catalog, const Selection *selection, GError **error);
/* Returns the member of @all for each name in the call's argument @field. */
GPtrArray *relations_resolve (const Catalog *catalog, const GPtrArray *all, const char *field,
                              GError **error);
/* Returns up to @count of them, from @first on. */
GPtrArray *relations_slice (const GPtrArray *relations, guint first, guint count);
/* As the text of an oid[]. */
char *relations_dup_oids (const GPtrArray *relations);
/* Returns an array with, for each of them, its entry of hw_masks_list() or else null. */
HwJson *relations_list_masks (const Catalog *catalog, const GPtrArray *relations, GError **error);

/* describe.c */

typedef enum {
  DETAIL_BRIEF,      /* no keys and no columns */
  DETAIL_MATCHES,    /* only what find_relations() has matched */
  DETAIL_WHOLE,      /* as in a plain listing */
  DETAIL_REFERENCED, /* and the foreign keys that point at it */
} Detail;

/* Returns an array with a description of each of @relations, or null for one that has just been
 * dropped. @all is needed only for DETAIL_REFERENCED. */
HwJson *describe_relations (const Catalog *catalog, const GPtrArray *relations, Detail detail,
                            const GPtrArray *all, GError **error);

/* references.c */

/* A foreign key. */
typedef struct {
  guint source, target; /* places among all the relations */
  char *name;
  HwJson *pairs; /* of columns: see list-references.sql */
  gboolean readable, to_primary_key;
} Reference;

/* Returns the References among @all; with @inbound, only those that point at one of @named. */
GArray *references_list (const Catalog *catalog, const GPtrArray *all, const GPtrArray *named,
                         gboolean inbound, GError **error);
/* Such as `public.invoice (customer_id)`. */
char *reference_describe (const Reference *reference, const GPtrArray *all);
/* Appends its condition, for tables that go by those aliases. */
void reference_append_condition (const Reference *reference, const char *source, const char *target,
                                 GString *sql);

/* find.c */

/* Returns those of @relations in which a word of @text occurs, best first. */
GPtrArray *find_relations (const Catalog *catalog, const GPtrArray *relations, const char *text,
                           GError **error);

/* joins.c */

/* Sets the result's `joins` to the shortest ways through @stops, which are among @all. */
gboolean list_joins (const Catalog *catalog, const GPtrArray *all, const GPtrArray *stops,
                     gsize bytes, GError **error);
