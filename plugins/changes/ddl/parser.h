/* PostgreSQL's own parser, and the trees that it gives. A node is `{"Type": {members}}`, unless its
 * place allows only one type: then it is just the members. */
#pragma once

#include <howdah/howdah.h>

/* A name as it was written. The strings belong to the tree. */
typedef struct {
  const char *schema; /* or NULL */
  const char *name;
} DdlName;

/* Returns the node of one statement, or NULL if it is wrong, too new, too long or too deep. For the
 * first two, @fault is where the parser stopped, and otherwise NULL. */
HwJson *ddl_parse (const char *sql, const char **fault);

/* Lists the objects in @tree, at any depth, that have the member @key. */
GPtrArray *ddl_tree_find (const HwJson *tree, const char *key);
gboolean ddl_tree_has (const HwJson *tree, const char *key);
/* Follows keys that are separated by dots. */
const HwJson *ddl_tree_get (const HwJson *tree, const char *path);
/* The text of a String node or of a string constant, or NULL. */
const char *ddl_tree_get_text (const HwJson *node);
/* The value of the option @name in a list of DefElem nodes, or NULL. */
const HwJson *ddl_tree_get_option (const HwJson *options, const char *name);
/* Whether a list of DefElem nodes turns the option @name on. */
gboolean ddl_tree_has_option (const HwJson *options, const char *name);
/* The names of the functions that @tree calls, and of the fields that it selects, since PostgreSQL
 * reads `x.f` as `f (x)` if there is no such field. */
GPtrArray *ddl_tree_list_possible_calls (const HwJson *tree);
/* From the members of a CreateFunctionStmt. A body that is no string counts as dynamic SQL. */
const char *ddl_function_get_body (const HwJson *node);
/* From a list of String nodes, leaving out the last @skipped. */
DdlName ddl_name_from_list (const HwJson *list, guint skipped);
/* From the members of a RangeVar. */
DdlName ddl_name_from_range (const HwJson *range);

/* Whether @word, which may be NULL, is one of @words, which are separated by spaces. */
gboolean ddl_is_among (const char *word, const char *words);
/* Letter case is ignored. */
gboolean ddl_matches (const char *text, const char *pattern);
