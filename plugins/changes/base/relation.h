/* A table as a change sees it: the SDK's description, and what writing adds to that. */
#pragma once

#include "session.h"

typedef struct {
  const HwColumn *described;
  const char *name;
  const char *type_sql;
  const char *from_text_sql; /* what to cast a text to, so that it is read as input is */
  const char *type;          /* its number and modifier */
  gint64 number;
  gboolean readable;
  gboolean nameable; /* the role may name its type */
  gboolean computed; /* from other columns */
  gboolean partitions;
  const char *expression; /* its default or its formula, unless that is volatile */
  const char *initial;    /* what older rows got when it was added, if PostgreSQL still knows */
  const HwJson *inputs;   /* the numbers of the columns in its formula */
} Column;

typedef struct {
  HwTable *table;
  const char *sql;
  gint64 oid;
  const HwJson *members;    /* the numbers, as strings, of it and of the tables below it */
  const char *member_array; /* the same, as the literal of an array */
  gint64 shape;             /* a sum over their columns, triggers, foreign keys and rules */

  /* Of Column. */
  GPtrArray *columns;
  GPtrArray *stored; /* those that are readable and not computed */
  GPtrArray *key;    /* empty if no readable key tells all rows apart */

  /* What tells a row from the others within one snapshot: its table and its ctid or, for a role
   * that may read only some columns and so no ctid, its key. */
  const char *part_sql;
  const char *place_sql;
  const char *place_type;
  gboolean addressable;

  gboolean has_policies; /* that apply to the role */
  gboolean may_hide_rows;
  gboolean has_unvalidated; /* a NOT VALID constraint may concern it */
  gboolean has_foreign_member;
  gboolean may_delete;
  gboolean may_lock;
  HwWriteEvents triggers;
  HwWriteEvents early_triggers; /* BEFORE, for each row */
  HwWriteEvents rules;
  HwWriteEvents replacing_rules;

  /* Read on first need. */
  GPtrArray *foreign_keys;
  const HwResult *constraints;
} Relation;

Relation *relation_load (Session *session, const char *schema, const char *name, GError **error);
/* Leaves *relation NULL if there is no such table, or if privileges or masks hide it. */
gboolean relation_find (Session *session, gint64 oid, Relation **relation, GError **error);

const Column *relation_find_column (const Relation *relation, const char *name);
const Column *relation_find_number (const Relation *relation, gint64 number);
gboolean relation_covers (const Relation *relation, gint64 oid);
gboolean relation_overlaps (const Relation *relation, const Relation *other);
/* Whether it has children in plain inheritance, which its keys and constraints do not span. */
gboolean relation_is_inherited (const Relation *relation);
/* Sets `schema` and `table`. */
void relation_describe (const Relation *relation, HwJson *object);
/* Tables are described before they are locked, so call this after the last write. Fails with
 * HW_CODE_OUTDATED if one of them has been altered meanwhile. */
gboolean relations_check_shapes (Session *session, GError **error);
