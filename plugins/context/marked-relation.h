/* The tables and indexes that the plugin makes for itself. Anybody may drop one and use its name,
 * so each is marked in its comment, and only what bears the mark is ever dropped. */
#pragma once

#include "context.h"

typedef struct {
  const char *kind;      /* "TABLE" or "INDEX" */
  const char *name;      /* as SQL */
  const char *owner;     /* the id of the collection, configuration or vector that it is for */
  const char *role;      /* what it is to that owner */
  const char *signature; /* by which to know one that has no mark; see find-marked-relation.sql. May
                            be NULL. */
} MarkedRelation;

/* These run inside the caller's transaction. */
gboolean marked_relation_mark (const MarkedRelation *relation, HwConnection *connection,
                               GError **error);
/* It is no failure if there is none. */
gboolean marked_relation_drop (const MarkedRelation *relation, HwPlugin *plugin,
                               HwConnection *connection, GError **error);
/* Fails, and the caller must roll back, if @name has meanwhile come to be another than @oid's. */
gboolean drop_exactly (HwConnection *connection, const char *kind, const char *name,
                       const char *oid, GError **error);
/* Returns the OID of the relation that @name, which is SQL, stands for. */
char *dup_oid (HwConnection *connection, const char *name, GError **error);
