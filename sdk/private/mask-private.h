/* What the host needs in order to put masks on a project's pool, and to change them while it is in
 * use. The host decides what is masked, and the SDK enforces it. Safe on any thread. */
#pragma once

#include "pool-private.h"

typedef struct HwMask HwMask;

/* @name without its letter case, and without differences that cannot be seen. */
HW_API char *hw_mask_fold (const char *name);
/* Takes the schema's, the table's and the column's part, in the syntax of fnmatch(3). */
HW_API HwMask *hw_mask_new (const char *schema, const char *table, const char *column);
HW_API HwMask *hw_mask_ref (HwMask *mask);
HW_API void hw_mask_unref (HwMask *mask);
HW_API gboolean hw_mask_equal (const HwMask *first, const HwMask *second);

typedef struct {
  char *schema;
  char *table;
  char *column;
} HwColumnName;

/* What stays the same when a column, its table or its schema is renamed. */
typedef struct {
  guint32 table; /* an OID, or 0 for no column at all */
  gint32 number;
} HwColumnId;

/* A column that is masked by its identity, by its exact name, or by both. */
typedef struct {
  HwColumnId id;
  HwColumnName name; /* all NULL for none */
} HwMaskedColumn;

/* Whether one of these HwMasks matches. Letter case never counts, so that a slip in it hides too
 * much rather than nothing. */
HW_API gboolean hw_masks_match (const GPtrArray *masks, const HwColumnName *name);

HW_API HwColumnName hw_column_name_copy (const HwColumnName *name);
HW_API void hw_column_name_clear (HwColumnName *name);
/* Texts that are equal for equal columns, for hash tables. */
HW_API char *hw_column_name_dup_key (const HwColumnName *name);
HW_API char *hw_column_id_dup_key (HwColumnId id);
/* An empty array of HwMaskedColumn, which owns their names. */
HW_API GArray *hw_masked_columns_new (void);

/* One project's masks. */
typedef struct HwMaskSet HwMaskSet;

/* Brings the set up to date with the database. While there are patterns, it is called before a
 * connection is lent, where a failure refuses the loan, and when one comes back after columns were
 * @noticed. No transaction is open. */
typedef gboolean (*HwMaskSurveyFunc) (HwConnection *connection, gboolean noticed, gpointer data,
                                      GError **error);

HW_API HwMaskSet *hw_mask_set_new (HwMaskSurveyFunc survey, gpointer data);
HW_API void hw_mask_set_unref (HwMaskSet *set);
/* Keeps a reference to @masks, which must never change afterwards. */
HW_API void hw_mask_set_put_patterns (HwMaskSet *set, GPtrArray *masks);
/* Replaces the HwMaskedColumns that are masked whether or not a pattern matches them. */
HW_API void hw_mask_set_put_columns (HwMaskSet *set, const GArray *columns);
/* Moves to @columns those that calls have found by name, and whose identity was not yet known. */
HW_API void hw_mask_set_take_noticed (HwMaskSet *set, GArray *columns);

/* Adds @project, with its masks of the moment, to a call's grounds, which it makes if need be. */
HW_API void hw_grounds_add_project (HwJson **grounds, const HwProject *project);

/* Only before the pool is first used. */
HW_API void hw_pool_set_masks (HwPool *pool, HwMaskSet *set);
