/* What a definition comes to: spaces of nodes, the links between them, and the steps of a walk.
 *
 * Each table is a space. A link gives each of its rows at most one target, by that row's columns
 * alone, so a change to a row never needs another to be read. A relationship that ends in a table's
 * id is one link. Any other is two, which meet in a hidden space of the columns' values. The
 * tenants are a hidden space too. */
#pragma once

#include <howdah/howdah.h>

typedef struct {
  guint number;
  guint from, to; /* spaces */
  guint slot;     /* among the links of @from */
  HwJson *columns;
} Link;

/* Follows one link to its target, or one back to its sources, or first the one and then the other.
 */
typedef struct {
  guint number;
  guint relationship; /* its place in the configuration */
  const char *label;
  const Link *forward, *backward;
  guint to;
  gboolean reversed;
} Step;

typedef struct {
  /* A hidden space has none of these. */
  const HwJson *registration, *id_columns, *types;
  const char *schema, *table;
  char *sql;

  gboolean integers;
  GPtrArray *links, *steps; /* those that begin here */
  const Link *tenant;
} Space;

typedef struct {
  HwJson *definition;       /* {configuration, types}; the second has an object for each table */
  guint n_tables, n_spaces; /* the tables come first, by schema and name; then the tenants */
  Space *spaces;
  GPtrArray *links, *steps;
} Layout;

/* For a definition from a file: whether it has the tables that it refers to. */
gboolean layout_can_make (const HwJson *definition);
Layout *layout_new (const HwJson *definition);
void layout_free (Layout *layout);
/* Returns the space, or -1. */
int layout_find_table (const Layout *layout, const char *schema, const char *table);

/* Of a configuration. @end is "from" or "to". */
HwJson *dup_end_columns (const HwJson *relationship, const char *end);
const HwJson *find_registration (const HwJson *tables, const char *schema, const char *table);

/* statements.c. The table is always `t`. A list of keys is a JSON array that has an array of texts
 * for each row. */

/* A node's id as SQL makes it from the table. Values that are equal have the same text. */
void append_id (const Space *space, HwQuery *query);
/* The id that each link leads to, each after a comma. */
void append_targets (const Space *space, HwQuery *query);
/* Appends FROM: a row `w` for each of @keys, with its `place` from 0. */
void append_wanted (const Space *space, HwQuery *query, const HwJson *keys);
void append_wanted_id (const Space *space, HwQuery *query);
/* Appends FROM and WHERE, for the row that `w` stands for. */
void append_lookup (const Space *space, HwQuery *query);
/* Returns the member of a list of keys, or NULL if @id cannot be one of @space. */
HwJson *split_id (const Space *space, const char *id);
