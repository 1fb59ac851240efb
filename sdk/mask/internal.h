/* What the files that enforce masks share.
 *
 * lineage.c finds out which columns are masked, from the patterns and the catalog. That goes
 * into each HwTable, which is enough for the SQL that the SDK generates. A plugin's own SQL is put
 * to statement.c before it runs. */
#pragma once

#include "database/internal.h"

/* Patterns */

/* What hw_project_record_masks() and hw_project_masks_more() do. */
char *hw_masks_record (const GPtrArray *masks);
gboolean hw_masks_exceed (const GPtrArray *masks, const char *record);

GPtrArray *hw_mask_set_ref_patterns (HwMaskSet *set);
/* Whether @column is masked in its own right, rather than for what it is made from. */
gboolean hw_mask_set_covers (HwMaskSet *set, const HwMaskedColumn *column);

/* SQL text, as far as its names go */

enum {
  HW_WORD_END = 0,
  HW_WORD_NAME = 'n', /* or a keyword */
  HW_WORD_LITERAL = '\'',
  HW_WORD_CAST = ':',
  /* Any other word is one mark of punctuation, and its own kind. */
};

typedef struct {
  char kind;
  gboolean quoted;
  char *name;
} HwWord;

/* The words lie between two of kind HW_WORD_END, so that each has neighbours. */
HwWord *hw_words_split (const char *sql);
void hw_words_free (HwWord *words);
gboolean hw_word_is (const HwWord *word, const char *keyword);
/* The name before the dot before @word, or NULL. */
const char *hw_word_get_qualifier (const HwWord *word);
gboolean hw_words_contain (const HwWord *words, const char *keyword);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwWord, hw_words_free)

/* Views */

/* What a value can be made from: a column of a relation by its number, or one of these. */
enum {
  HW_PART_ANY = 0,      /* any of the relation's columns */
  HW_PART_ROWS = -1,    /* which rows it has, and their order */
  HW_PART_FUNCTION = -2 /* the oid is a function's */
};

typedef struct {
  Oid oid;
  int number;
} HwPart;

/* A pg_node_tree as JSON, with each node's type under "" and every scalar as a string. */
HwJson *hw_node_tree_parse (const char *text);
/* Adds to @sources the HwParts behind a view's column, or behind HW_PART_ROWS. @keys has, by the
 * oid of each table that the view reads, the numbers of its primary key. FALSE if unknown. */
gboolean hw_view_find_sources (const HwJson *query, const HwJson *keys, int number,
                               GArray *sources);

/* Lineage */

typedef struct HwLineage HwLineage;

typedef struct {
  char *name;
  int number;
  gboolean masked;
  gboolean expanded; /* a plan shows what it is made from, not its name */
} HwAttribute;

typedef struct {
  Oid oid;
  char *schema;
  char *name;
  gboolean system;
  gboolean view;      /* materialized or not */
  gboolean requested; /* the others are known only as far as these depend on them */
  GArray *attributes;
  gboolean has_masks;
  char *blocked; /* why none of it may be used, or NULL */
  gboolean blocked_by_key;
} HwRelation;

HwLineage *hw_lineage_new (HwConnection *connection);
void hw_lineage_free (HwLineage *lineage);
void hw_lineage_add_relation (HwLineage *lineage, Oid relation);
/* Requests every relation and function that @words may name. */
gboolean hw_lineage_add_words (HwLineage *lineage, const HwWord *words, GError **error);
/* Reads as much of the catalog as the answers depend on. What follows needs it done. */
gboolean hw_lineage_trace (HwLineage *lineage, GError **error);
const GPtrArray *hw_lineage_get_relations (const HwLineage *lineage);
const HwRelation *hw_lineage_find_relation (const HwLineage *lineage, Oid oid);
/* The name of a function that was requested and may read masked columns, or NULL. */
const char *hw_lineage_find_reader (const HwLineage *lineage);
gboolean hw_lineage_has_own_function (const HwLineage *lineage);
/* A statement whose one value changes when a view, a function or an inheritance here does. */
char *hw_lineage_dup_stamp_sql (const HwLineage *lineage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwLineage, hw_lineage_free)

#define HW_ATTRIBUTE(relation, index) (&g_array_index ((relation)->attributes, HwAttribute, index))
const HwAttribute *hw_relation_find_attribute (const HwRelation *relation, const char *name);
/* Fails with the reason why @relation is blocked, if it is. */
gboolean hw_relation_check (const HwRelation *relation, GError **error);

/* Plans */

typedef struct {
  GString *masked;        /* as in HwResult */
  gboolean hides_uses;    /* it has a step whose expressions EXPLAIN leaves out */
  gboolean builds_rows;   /* it may take a whole row as one value */
  gboolean makes_columns; /* whether or not they are returned */
} HwPlanFindings;

/* Fails if the statement's plan does more with a masked column than return it. */
gboolean hw_plan_examine (HwConnection *connection, const HwLineage *lineage,
                          const HwRoundTrip *statement, HwPlanFindings *findings, GError **error);
/* Fails because a statement uses @column, or a whole row if that is NULL. */
gboolean hw_masks_refuse_use (const char *column, GError **error);
