/* What the database layer's files share about types, values and tables. */
#pragma once

#include <howdah/howdah.h>
#include <libpq-fe.h>

/* Types */

typedef enum {
  HW_FORM_TEXT, /* also every type that has no form of its own */
  HW_FORM_BOOLEAN,
  HW_FORM_INTEGER,
  HW_FORM_FLOAT,
  HW_FORM_DECIMAL, /* bigint and numeric */
  HW_FORM_BYTES,
  HW_FORM_DATE,
  HW_FORM_TIMESTAMP,
  HW_FORM_TIMESTAMP_WITH_ZONE,
  HW_FORM_JSON,
  HW_FORM_VECTOR,
} HwForm;

/* The ways of reading text in which PostgreSQL can change a value. */
typedef enum {
  HW_INPUT_EXACT,
  HW_INPUT_NUMERIC,
  HW_INPUT_REAL,
  HW_INPUT_DOUBLE,
  HW_INPUT_HALVES,
  HW_INPUT_GEOMETRY,
  HW_INPUT_MONEY,
  HW_INPUT_UNSIGNED,
  HW_INPUT_DATE,
  HW_INPUT_TIME,
  HW_INPUT_TIME_WITH_ZONE,
  HW_INPUT_TIMESTAMP,
  HW_INPUT_TIMESTAMP_WITH_ZONE,
  HW_INPUT_INTERVAL,
  HW_INPUT_VARYING,
  HW_INPUT_PADDED,
  HW_INPUT_BYTE,
  HW_INPUT_NAME,
  /* From here on they have parts. */
  HW_INPUT_ARRAY,
  HW_INPUT_RANGE, /* also a multirange */
  HW_INPUT_COMPOSITE,
} HwInput;

/* What lc_monetary says. */
typedef struct {
  char point;
  guint8 places;
} HwMoney;

/* A type, seen through its domains. The strings are interned. */
typedef struct {
  HwForm form; /* of the elements, for an array */
  gboolean array;
  gboolean unbounded;
  gboolean stored_as_text;     /* so its length is known without reading it */
  const char *operator_schema; /* NULL if it cannot be sorted */
  const char *comparison_cast; /* what it must be cast to before it can be compared, if anything */
  gboolean masked;             /* of a column, whose cells then all read as the mark */

  /* Of the elements, for an array. */
  Oid base;
  HwInput input;
  int modifier; /* that a domain gives it, or -1 */
  HwMoney money;
  const char *element_operator_schema;
} HwType;

/* Returns FALSE, and plain text, for a type that takes a look at the catalog. */
gboolean hw_type_from_builtin (Oid oid, HwType *type);
gboolean hw_type_resolve (HwConnection *connection, Oid oid, HwType *type, GError **error);
/* Sets *types only if some column's type is not built in. */
gboolean hw_types_resolve (HwConnection *connection, const PGresult *rows, HwType **types,
                           GError **error);

/* Precision */

#define HW_SECOND_PLACES 6

struct HwPrecision {
  HwInput input;
  int modifier;
  HwMoney money;
  guint n_parts;
  HwPrecision *parts;
};

/* Returns an objection to the text of a scalar, or NULL. */
typedef const char *(*HwScalarCheck) (const HwPrecision *precision, const char *text);

/* @modifier is the column's, or -1. */
gboolean hw_precision_resolve (HwConnection *connection, const HwType *type, int modifier,
                               HwPrecision *precision, GError **error);
void hw_precision_clear (HwPrecision *precision);
/* Returns the first objection of @check to a scalar in @text. */
const char *hw_precision_walk (const HwPrecision *precision, const char *text, HwScalarCheck check);

const char *hw_scalar_find_loss (const HwPrecision *precision, const char *text);
/* For a time or an amount of money: the decimal places that would be lost, if any. */
const char *hw_scalar_find_excess (const HwPrecision *precision, const char *text);
gboolean hw_number_fits_scale (const char *text, int scale);
gboolean hw_money_is_misgrouped (const HwMoney *money, const char *text);
const char *hw_interval_find_loss (int modifier, const char *text);
/* Whether it has a number that would be read as seconds, in a column that keeps none. */
gboolean hw_interval_lacks_unit (int modifier, const char *text);

/* Values */

/* Cells lie inside the result, its list and a row. */
#define HW_CELL_DEPTH 3
#define HW_JSON_MARK "$json"
#define HW_TRUNCATED_MARK "$truncated"
#define HW_MASKED_MARK "$masked"
#define HW_MASKED_TEXT "{\"" HW_MASKED_MARK "\":true}"

void hw_value_write (GString *output, const HwType *type, const char *text, gsize length);
gboolean hw_value_is_masked_mark (const HwJson *value);
HwJson *hw_value_decode (const HwType *type, const char *text);
/* Returns NULL and sets *text, or returns the rule that @value breaks. */
const char *hw_value_encode (const HwType *type, const HwJson *value, HwValuePurpose purpose,
                             char **text);
/* Returns the rule that a scalar breaks if PostgreSQL would take it for something else. */
const char *hw_scalar_check_meaning (const HwPrecision *precision, const char *text);
gboolean hw_value_is_bare_date (const char *text);

/* Comparisons */

/* What a filter's condition looks at: a column, or a place inside a json column. */
typedef struct {
  HwQuery *query;
  const HwColumn *column;
  const char *sql;
} HwSubject;

typedef struct {
  const char *sign; /* <, <=, > or >= */
  const HwJson *value;
} HwBound;

/* These append a condition, or return the rule that an operand breaks. A match has one or an array.
 */
const char *hw_subject_append_match (const HwSubject *subject, const HwJson *operand);
const char *hw_subject_append_range (const HwSubject *subject, const HwBound *bounds,
                                     guint n_bounds);

/* Tables */

struct HwColumn {
  char *name;
  char *type_sql;
  char *sql;
  HwType type;
  guint traits;
  HwPrecision precision;
};

struct HwTable {
  char *schema;
  char *name;
  char *sql;
  char *shape_sql;
  PGresult *shape; /* PostgreSQL's own account of shape_sql, which selects every column */
  HwTableKind kind;
  guint traits;
  HwJson *keys;
  HwColumn *columns;
  guint n_columns;
  gboolean has_long_values; /* learnt by reading; the one member that changes */

  /* Under masks: a statement, and what it answers for as long as the masked columns are these. */
  char *stamp_sql;
  char *stamp;
  guint masks_serial; /* of the masks that it was described under */
};

/* Marks the masked columns and drops the keys that have one, or fails if the table is blocked. */
gboolean hw_table_apply_masks (HwTable *table, HwConnection *connection, Oid oid, GError **error);
/* The pool's description, or else a fresh one that the pool then keeps. */
HwTable *hw_table_recall (HwConnection *connection, const char *schema, const char *name,
                          GError **error);
