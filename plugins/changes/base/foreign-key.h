/* The foreign keys from and to a table. The parent is the table that a key refers to. */
#pragma once

#include "relation.h"

/* As pg_constraint has them. */
typedef enum {
  REACTION_NONE = 'a',
  REACTION_RESTRICT = 'r',
  REACTION_CASCADE = 'c',
  REACTION_SET_NULL = 'n',
  REACTION_SET_DEFAULT = 'd',
} Reaction;

typedef struct {
  gint64 oid;
  const char *schema;
  const char *name;
  const HwJson *columns; /* their names */
  gboolean visible;      /* the role may read them */
} KeySide;

typedef struct {
  const char *name;
  KeySide child;
  KeySide parent;
  gboolean outgoing; /* rows of the table are its children */
  gboolean incoming; /* rows of the table are its parents */
  gboolean deferred;
  gboolean validated;
  gboolean takes_moves_for_deletes; /* of a parent to another partition */
  Reaction on_delete;
  Reaction on_update;
  const HwJson *cleared_columns; /* what SET NULL and SET DEFAULT set on a delete */
  const char *condition;         /* SQL over the rows `parent` and `child` */
} ForeignKey;

/* Returns a list of ForeignKey. */
const GPtrArray *foreign_keys_list (Session *session, Relation *relation, GError **error);
/* Leaves *relation NULL if the role cannot read that side. */
gboolean foreign_key_find_side (Session *session, const KeySide *side, Relation **relation,
                                GError **error);
const char *foreign_key_quote_side (Session *session, const KeySide *side);
