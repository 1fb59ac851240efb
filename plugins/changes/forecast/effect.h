/* An effect is one kind of write to some rows of one table, whether a call asks for it or a foreign
 * key brings it about. */
#pragma once

#include "../base/foreign-key.h"

typedef enum {
  VALUE_CONSTANT,
  VALUE_CELLS, /* one for each row */
  VALUE_DEFAULT,
  VALUE_COMPUTED,
  VALUE_UNKNOWN,
} ValueKind;

/* Among cells, it stands for the column's default. */
extern const char default_cell[];

typedef struct {
  const Column *column;
  ValueKind kind;
  const char *text;        /* of a constant; NULL is SQL NULL */
  const char *source_type; /* as which a constant is read first, if it comes from another column */
  GPtrArray *cells;
} Value;

/* The rows that lie in one table, which may be a partition or a child. */
typedef struct {
  gint64 oid;
  const char *places; /* the literal of an array */
  gint64 count;
} Part;

/* Asks that an update be recorded by the query that finds its rows, which spares a pass over them.
 */
typedef struct {
  const char *carried; /* an expression over the row as it is */
  const char *row_sql; /* an expression over that and the row as it will be */
  GString *text;       /* what that gave for all the rows */
} Recorder;

typedef struct {
  Relation *relation;
  HwWriteEvents action;
  const ForeignKey *cause; /* NULL if the call names the rows */
  GPtrArray *values;       /* of Value */
  GPtrArray *parts;        /* of Part */
  gint64 count;
  gint64 n_new;      /* of its rows, those that come from an insert in the overlay */
  gboolean lockable; /* found out only if something follows from the write */
  gboolean locked;
  guint index;        /* in its overlay */
  Recorder *recorder; /* dropped if anything else follows from the update */

  /* For cells: the part and the place of each row, as literals of arrays. */
  const char *row_parts;
  const char *row_places;
} Effect;

Effect *effect_new (Session *session, Relation *relation, HwWriteEvents action);
Value *effect_add_value (Session *session, Effect *effect, const Column *column, ValueKind kind);
void effect_add_part (Session *session, Effect *effect, Part part);
/* Adds the values that follow from the given ones: defaults for an insert, and computed columns. */
void effect_complete (Session *session, Effect *effect);

const Value *effect_find_value (const Effect *effect, const char *name);
gboolean effect_sets_any (const Effect *effect, const HwJson *names);
gboolean effect_reaches (const Effect *effect, const Relation *relation);
/* An update that moves a row to another partition also deletes and inserts it. */
HwWriteEvents effect_get_events (const Effect *effect);
gboolean effect_fires_triggers (const Effect *effect);
/* Whether a trigger may alter, skip or redirect its rows. */
gboolean effect_may_be_diverted (const Effect *effect);
/* Whether an undo needs all the columns of its rows, and not only those that it sets. */
gboolean effect_needs_whole_rows (const Effect *effect);
/* Whether a foreign key's parents may lose their key by it. If so, sets *reaction. */
gboolean effect_meets_key (const Effect *effect, const ForeignKey *key, Reaction *reaction);
/* Appends the condition that a row is one of the effect's. */
void effect_append_rows (const Effect *effect, const char *part_sql, const char *place_sql,
                         HwQuery *query);
/* Appends the WHERE clause of a statement on the real table. */
void effect_append_where (const Effect *effect, HwQuery *query);
HwWriteEvents effect_reverse_action (HwWriteEvents action);
/* "insert", "update" or "delete" */
const char *effect_name_action (HwWriteEvents action);

/* Whether only the write itself will tell that row's cell. @row may be G_MAXUINT, for any row. */
gboolean value_is_unknown (const Value *value, guint row);
gboolean value_has_null (const Value *value);
