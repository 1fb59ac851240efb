/* Which of a file's columns goes where, and how its values are to be read. */
#pragma once

#include "survey.h"

#define CODE_MAPPING_INVALID "CSV_MAPPING_INVALID"
#define CODE_TARGET_COLUMN_INVALID "IMPORT_TARGET_COLUMN_INVALID"
#define CODE_TARGET_UNSUPPORTED "IMPORT_TARGET_UNSUPPORTED"

typedef enum {
  CONVERT_TEXT,
  CONVERT_WHOLE,
  CONVERT_DECIMAL,
  CONVERT_BOOLEAN,
  CONVERT_DATE,
  CONVERT_TIME,
  CONVERT_TIMESTAMP,
  CONVERT_INSTANT,
  CONVERT_JSON,
  CONVERT_ARRAY,
  CONVERT_OTHER, /* PostgreSQL gets the text as it is */
} Conversion;

typedef struct {
  guint source;
  char *name;
  char *type_sql;
  Conversion conversion;
  guint marks, orders; /* those that the column may still have */
  char point; /* the decimal mark that PostgreSQL expects, which for money is its locale's */
  const HwPrecision *precision; /* or NULL, for a type that was inferred and so loses nothing */
  HwPrecision *own_precision;
} Column;

typedef struct {
  HwPlugin *plugin;
  const Options *options;
  Survey survey;
  char *table_sql;
  GArray *columns;
  GArray *vacant; /* the sources that have neither a header nor a place, and so must stay empty */

  /* Of a table that exists. */
  HwTable *table;
  GHashTable *expected;
  gboolean has_rules; /* for INSERT */

  /* Of a new one. */
  GPtrArray *key;
  gboolean key_is_guessed; /* it is `id`, whose values may turn out to repeat */
  char *numbering;         /* a column of row numbers that comes first and is the key, or NULL */
} Plan;

/* Reads as much of the file as it takes. @input must outlive the plan. */
Plan *plan_make (HwPlugin *plugin, Input *input, HwConnection *connection, GError **error);
void plan_free (Plan *plan);
/* Whether the new table can be made without stopping a subscriber. */
gboolean plan_check_publications (const Plan *plan, HwConnection *connection, GError **error);
/* For a value that the rows surveyed so far leave ambiguous: surveys the rest. */
gboolean plan_settle_by_whole_file (Plan *plan, GError **error);
/* An array of `{source, name, type, nullable?}`. */
HwJson *plan_describe_columns (const Plan *plan);

static inline Column *
plan_get (const Plan *plan, guint index)
{
  return &g_array_index (plan->columns, Column, index);
}

const Column *plan_find_name (const Plan *plan, const char *name);
const Column *plan_find_source (const Plan *plan, guint source);

/* For new-table.c and existing-table.c. */

/* The entry of the option `columns` that speaks of @source, or NULL. */
const HwJson *plan_find_choice (const Plan *plan, guint source);
/* Returns the source that @reference names by header, name or number, or -1. */
int plan_resolve (const Plan *plan, const char *reference);
/* Reads the first @max_rows, and checks the option `columns` against the headers. */
gboolean plan_survey (Plan *plan, Input *input, guint64 max_rows, GError **error);
Column *plan_add (Plan *plan, guint source, const char *name, const char *type_sql,
                  Conversion conversion, GError **error);
gboolean plan_settle (Plan *plan, GError **error);
gboolean plan_new_table (Plan *plan, Input *input, HwConnection *connection, GError **error);
gboolean plan_existing_table (Plan *plan, Input *input, HwConnection *connection, GError **error);
char *plan_dup_free_key_name (const Plan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Plan, plan_free)
