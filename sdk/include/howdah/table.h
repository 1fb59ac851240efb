/* What the catalog says about a table or a view. A description never changes. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwTableKind:
 *
 * The kinds of relation that have rows.
 *
 * Since: 1.0
 */
typedef enum {
  HW_TABLE_ORDINARY,
  HW_TABLE_PARTITIONED,
  HW_TABLE_VIEW,
  HW_TABLE_MATERIALIZED_VIEW,
  HW_TABLE_FOREIGN,
} HwTableKind;

/**
 * HwTableTrait:
 * @HW_TABLE_SYSTEM: in a schema of PostgreSQL's or Howdah's own
 * @HW_TABLE_EXTENSION: a member of an extension
 * @HW_TABLE_INHERITED: a parent in plain inheritance, whose keys do not span its children
 * @HW_TABLE_READABLE: the role may read the whole table, system columns included
 *
 * Since: 1.0
 */
typedef enum {
  HW_TABLE_SYSTEM = 1 << 0,
  HW_TABLE_EXTENSION = 1 << 1,
  HW_TABLE_INHERITED = 1 << 2,
  HW_TABLE_READABLE = 1 << 3,
} HwTableTrait;

/**
 * HwColumnTrait:
 * @HW_COLUMN_NULLABLE: it may hold NULL, if only from before a NOT NULL that is not validated
 * @HW_COLUMN_DEFAULTED: an insert may leave it out and still get a value
 * @HW_COLUMN_GENERATED: generated or identity-always, so never written
 * @HW_COLUMN_SORTABLE: its type has equality and an order
 * @HW_COLUMN_READABLE: the role has SELECT on it
 * @HW_COLUMN_INSERTABLE: the role has INSERT on it
 * @HW_COLUMN_UPDATABLE: the role has UPDATE on it
 * @HW_COLUMN_MASKED: its values are hidden, so it is not sortable and in no key (since 1.1)
 * @HW_COLUMN_VECTOR: it holds vectors of pgvector (since 1.1)
 * @HW_COLUMN_REQUIRED: a write may not leave NULL in it (since 1.2)
 * @HW_COLUMN_SEQUENCED: a sequence may fill it, so see hw_sequence_advance() (since 1.2)
 * @HW_COLUMN_ARRAY: it holds arrays of SQL (since 1.2)
 * @HW_COLUMN_JSON: it holds json or jsonb, or arrays of them (since 1.2)
 * @HW_COLUMN_CANONICAL: its equal values are known to read alike, unlike 1.0 and 1.00 (since 1.2)
 *
 * Since: 1.0
 */
typedef enum {
  HW_COLUMN_NULLABLE = 1 << 0,
  HW_COLUMN_DEFAULTED = 1 << 1,
  HW_COLUMN_GENERATED = 1 << 2,
  HW_COLUMN_SORTABLE = 1 << 3,
  HW_COLUMN_READABLE = 1 << 4,
  HW_COLUMN_INSERTABLE = 1 << 5,
  HW_COLUMN_UPDATABLE = 1 << 6,
  HW_COLUMN_MASKED = 1 << 7,
  HW_COLUMN_VECTOR = 1 << 8,
  HW_COLUMN_REQUIRED = 1 << 9,
  HW_COLUMN_SEQUENCED = 1 << 10,
  HW_COLUMN_ARRAY = 1 << 11,
  HW_COLUMN_JSON = 1 << 12,
  HW_COLUMN_CANONICAL = 1 << 13,
} HwColumnTrait;

/**
 * HwSortKey:
 *
 * One term of an ORDER BY.
 *
 * Since: 1.2
 */
typedef struct {
  const HwColumn *column;
  gboolean descending;
  gboolean nulls_first;
} HwSortKey;

/**
 * HwTableFunc:
 *
 * Returns: whether the work on @table succeeded
 * Since: 1.0
 */
typedef gboolean (*HwTableFunc) (HwConnection *connection, const HwTable *table, gpointer data,
                                 GError **error);

/**
 * hw_schema_name_is_system:
 *
 * Returns: whether a table in that schema would be %HW_TABLE_SYSTEM
 * Since: 1.1
 */
HW_API gboolean hw_schema_name_is_system (const char *name);

/**
 * hw_table_describe:
 *
 * Reads the catalog now. Fails with %HW_CODE_TABLE_NOT_FOUND unless both names match exactly,
 * and with %HW_CODE_MASKED if masks block the whole table.
 *
 * Returns: (transfer full) (nullable): the description
 * Since: 1.0
 */
HW_API HwTable *hw_table_describe (HwConnection *connection, const char *schema, const char *name,
                                   GError **error);

/**
 * hw_table_use:
 *
 * Calls @func with a description that may be up to a second old, which spares a read its catalog
 * query. If @func fails and the description may be to blame, it is called again with a fresh one,
 * so it must change nothing, run outside a transaction, and read through hw_table_stream().
 *
 * Returns: what @func last returned
 * Since: 1.0
 */
HW_API gboolean hw_table_use (HwConnection *connection, const char *schema, const char *name,
                              HwTableFunc func, gpointer data, GError **error);

/**
 * hw_table_stream:
 *
 * Like hw_connection_stream(), for a statement that was generated from @table. In the same round
 * trip it checks that the columns are still as described, or fails with %HW_CODE_TABLE_CHANGED.
 *
 * Returns: whether the statement succeeded
 * Since: 1.0
 */
HW_API gboolean hw_table_stream (const HwTable *table, HwConnection *connection,
                                 const HwQuery *query, HwRowFunc func, gpointer data,
                                 GError **error);

/**
 * hw_table_unref:
 * @table: (transfer full) (nullable): a description
 *
 * Since: 1.0
 */
HW_API void hw_table_unref (HwTable *table);

/**
 * hw_table_get_schema:
 *
 * Returns: (transfer none): the schema's name
 * Since: 1.0
 */
HW_API const char *hw_table_get_schema (const HwTable *table);

/**
 * hw_table_get_name:
 *
 * Returns: (transfer none): the table's name
 * Since: 1.0
 */
HW_API const char *hw_table_get_name (const HwTable *table);

/**
 * hw_table_get_sql:
 *
 * Returns: (transfer none): both names, quoted, for `%S` and for messages
 * Since: 1.0
 */
HW_API const char *hw_table_get_sql (const HwTable *table);

/**
 * hw_table_get_kind:
 *
 * Returns: the kind of relation
 * Since: 1.0
 */
HW_API HwTableKind hw_table_get_kind (const HwTable *table);

/**
 * hw_table_is:
 *
 * Returns: whether @table has @trait
 * Since: 1.0
 */
HW_API gboolean hw_table_is (const HwTable *table, HwTableTrait trait);

/**
 * hw_table_count_columns:
 *
 * Returns: the number of columns
 * Since: 1.0
 */
HW_API guint hw_table_count_columns (const HwTable *table);

/**
 * hw_table_get_column:
 *
 * Returns: (transfer none): a column, counted from 0 in the table's order
 * Since: 1.0
 */
HW_API const HwColumn *hw_table_get_column (const HwTable *table, guint index);

/**
 * hw_table_find_column:
 *
 * Returns: (transfer none) (nullable): the column of exactly that name
 * Since: 1.0
 */
HW_API const HwColumn *hw_table_find_column (const HwTable *table, const char *name);

/**
 * hw_table_get_keys:
 *
 * The unique indexes over plain columns and all rows, the primary key first. Those with a masked
 * column are left out. A key that is `temporal` ends in a column WITHOUT OVERLAPS, and one
 * with `nulls_equal` is NULLS NOT DISTINCT.
 *
 * Returns: (transfer none): an array of `{name, primary, deferrable, temporal, nulls_equal,
 * columns[]}` Since: 1.0
 */
HW_API const HwJson *hw_table_get_keys (const HwTable *table);

/**
 * hw_table_list_row_keys:
 *
 * The keys that tell all rows apart, since none of their columns may be NULL.
 *
 * Returns: (transfer full): an array of arrays of names, the primary key first
 * Since: 1.1
 */
HW_API HwJson *hw_table_list_row_keys (const HwTable *table);

/**
 * hw_table_has_row_key:
 * @columns: an array of names, in any order
 *
 * Returns: whether they are one of hw_table_list_row_keys()
 * Since: 1.1
 */
HW_API gboolean hw_table_has_row_key (const HwTable *table, const HwJson *columns);

/**
 * hw_table_find_order:
 * @hidden: (out): whether it has an order that rests on something else than columns which the role
 *   may read and sort, so that only a query with no ORDER BY shows it
 *
 * Finds the order of a view or a materialized view: its own ORDER BY, or that of the one view or
 * subquery whose rows it passes on. An order that is volatile, such as by random(), gives way to
 * the columns that are steady. It reads the catalog now, and only for those kinds.
 *
 * Returns: (transfer full) (nullable): the #HwSortKey of each term; empty if there is no order or
 *   it is @hidden
 * Since: 1.2
 */
HW_API GArray *hw_table_find_order (const HwTable *table, HwConnection *connection,
                                    gboolean *hidden, GError **error);

/**
 * hw_column_get_name:
 *
 * Returns: (transfer none): the column's name
 * Since: 1.0
 */
HW_API const char *hw_column_get_name (const HwColumn *column);

/**
 * hw_column_get_type_sql:
 *
 * Returns: (transfer none): the declared type as SQL, such as `character varying(20)`
 * Since: 1.0
 */
HW_API const char *hw_column_get_type_sql (const HwColumn *column);

/**
 * hw_column_get_sql:
 *
 * Returns: (transfer none): the quoted column as an operand of comparisons and ORDER BY
 * Since: 1.0
 */
HW_API const char *hw_column_get_sql (const HwColumn *column);

/**
 * hw_column_get_operator_schema:
 *
 * A type from an extension may lie off the search path, where a bare `=` would find another type's
 * operator or none.
 *
 * Returns: (transfer none): the schema for `OPERATOR(%I.=)` and the other comparisons
 * Since: 1.0
 */
HW_API const char *hw_column_get_operator_schema (const HwColumn *column);

/**
 * hw_column_is:
 *
 * Returns: whether @column has @trait
 * Since: 1.0
 */
HW_API gboolean hw_column_is (const HwColumn *column, HwColumnTrait trait);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTable, hw_table_unref)

G_END_DECLS
