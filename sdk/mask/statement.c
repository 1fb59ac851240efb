/* Holds a plugin's own SQL against the masks, before it runs.
 *
 * Its words tell whether it can reach a masked column at all, which a query of the catalog or at
 * Howdah's schema cannot. If so, PostgreSQL says which tables it means and where plain result
 * columns come from, and the plan tells the rest. For what a plan does not show, the words decide,
 * and err towards refusing. */
#include "internal.h"

#define MAX_HARMLESS 256

static const char locked_sql[] =
    "SELECT relation FROM pg_catalog.pg_locks"
    " WHERE locktype = 'relation' AND pid = pg_catalog.pg_backend_pid ()";

typedef struct {
  const HwWord *words;
  HwLineage *lineage;
  const PGresult *shape;
  HwPlanFindings findings;
} Statement;

gboolean
hw_masks_refuse_use (const char *column, GError **error)
{
  static const char hint[] =
      "Do without it. A masked column can be selected, but not filtered, ordered, grouped, joined, "
      "indexed or copied.";

  if (column == NULL)
    return hw_fail (error, HW_CODE_MASKED, hint,
                    "the statement uses whole rows that have masked columns");
  hw_fail (error, HW_CODE_MASKED, hint, "the statement depends on column \"%s\", which is masked",
           column);
  hw_error_set_detail (error, "column", hw_json_new_string (column));
  return FALSE;
}

static gboolean
begins_with (const HwWord *words, const char *const *keywords)
{
  while (words->kind == '(')
    words++;
  return words->kind == HW_WORD_NAME && g_strv_contains (keywords, words->name);
}

static gboolean
has_plan (const HwWord *words)
{
  return begins_with (words, (const char *const[]){ "select", "with", "values", "table", "insert",
                                                    "update", "delete", "merge", NULL });
}

/* A utility statement that runs a query, and sends its rows where no mask follows. */
static gboolean
carries_rows (const HwWord *words)
{
  gboolean has_query = FALSE, empty = FALSE;

  for (const HwWord *word = words; word->kind != HW_WORD_END; word++) {
    has_query = has_query || hw_word_is (word, "select")
                || (hw_word_is (word, "as") && hw_word_is (word + 1, "table"));
    empty = hw_word_is (word, "data") && hw_word_is (word - 1, "no");
  }
  return (has_query && !empty)
         || begins_with (words, (const char *const[]){ "call", "copy", "explain", NULL });
}

static gboolean
reads_rows (const HwWord *words)
{
  return has_plan (words) || carries_rows (words);
}

static gboolean
selects_all (const HwWord *words)
{
  for (const HwWord *word = words; word->kind != HW_WORD_END; word++)
    if (hw_word_is (word, "table")
        || (word->kind == '*' && word[-1].kind != '('
            && (word[1].kind == ',' || word[1].kind == ')' || word[1].kind == HW_WORD_END
                || word[-1].kind == '.' || hw_word_is (word + 1, "from"))))
      return TRUE;
  return FALSE;
}

static guint
count_mentions (const HwWord *words, const char *name)
{
  guint count = 0;

  for (; words->kind != HW_WORD_END; words++)
    count += g_strcmp0 (words->name, name) == 0 && words[-1].kind != HW_WORD_CAST;
  return count;
}

/* No plan shows the columns of ON CONFLICT, nor the old values that it or MERGE assigns. */
static gboolean
is_used_on_conflict (const HwWord *word, const char *name)
{
  gboolean in_clause = FALSE, in_target = FALSE;

  for (; word->kind != HW_WORD_END && !hw_word_is (word, "returning"); word++) {
    in_clause = in_clause || hw_word_is (word, "conflict") || hw_word_is (word, "matched");
    in_target = hw_word_is (word, "conflict") || (in_target && !hw_word_is (word, "do"));
    if (in_clause && g_strcmp0 (word->name, name) == 0
        && (in_target || (word[-1].kind == '.' && !hw_word_is (word - 2, "excluded"))))
      return TRUE;
  }
  return FALSE;
}

/* Masks the plain result columns that are @attribute, and checks what else is said of it. */
static gboolean
examine_attribute (Statement *statement, const HwRelation *relation, const HwAttribute *attribute,
                   GError **error)
{
  char *masked = statement->findings.masked->str;
  guint mentions = count_mentions (statement->words, attribute->name), returned = 0;

  for (int i = 0; i < PQnfields (statement->shape); i++)
    if (PQftable (statement->shape, i) == relation->oid
        && PQftablecol (statement->shape, i) == attribute->number) {
      masked[i] = HW_CELL_MASKED;
      returned++;
    }
  if (is_used_on_conflict (statement->words, attribute->name)
      || (mentions > returned
          && (attribute->expanded
              || (statement->findings.hides_uses && !hw_word_is (statement->words, "insert")))))
    return hw_masks_refuse_use (attribute->name, error);

  /* Once a view's column is in play, any computed value may have been made from it. */
  if (attribute->expanded
      && (mentions > 0 || statement->findings.builds_rows || selects_all (statement->words)))
    for (int i = 0; i < PQnfields (statement->shape); i++)
      if (PQftable (statement->shape, i) == InvalidOid)
        masked[i] = HW_CELL_MASKED;
  return TRUE;
}

static gboolean
examine_relation (Statement *statement, const HwRelation *relation, GError **error)
{
  for (guint i = 0; i < relation->attributes->len; i++) {
    const HwAttribute *attribute = HW_ATTRIBUTE (relation, i);

    if (attribute->masked && statement->shape != NULL
        && !examine_attribute (statement, relation, attribute, error))
      return FALSE;
    /* Such as CREATE INDEX. */
    if (attribute->masked && statement->shape == NULL
        && !hw_words_contain (statement->words, "select")
        && count_mentions (statement->words, attribute->name) > 0)
      return hw_masks_refuse_use (attribute->name, error);
  }
  if (statement->shape == NULL && carries_rows (statement->words))
    return hw_masks_refuse_use (NULL, error);
  return TRUE;
}

/* SELECT INTO is CREATE TABLE AS in the guise of a query. */
static gboolean
selects_into (const Statement *statement)
{
  return statement->findings.makes_columns && PQnfields (statement->shape) == 0
         && hw_words_contain (statement->words, "into");
}

/* Keeps in @reached the relations that the statement may name and that have masks. */
static gboolean
find_reach (const Statement *statement, GPtrArray *reached, gboolean *harmless, GError **error)
{
  const GPtrArray *relations = hw_lineage_get_relations (statement->lineage);
  const char *reader = hw_lineage_find_reader (statement->lineage);

  if (reader != NULL && reads_rows (statement->words))
    return hw_fail (error, HW_CODE_MASKED, "Do without it, and read the tables themselves.",
                    "the statement calls the function \"%s\", which may read masked columns",
                    reader);
  *harmless = !hw_lineage_has_own_function (statement->lineage);
  for (guint i = 0; i < relations->len; i++) {
    HwRelation *relation = relations->pdata[i];

    *harmless = *harmless && relation->system && !relation->has_masks;
    if (relation->requested && relation->has_masks)
      g_ptr_array_add (reached, relation);
  }
  return TRUE;
}

static gboolean
is_locked (const PGresult *locks, const HwRelation *relation)
{
  for (int row = 0; row < PQntuples (locks); row++)
    if (g_ascii_strtoull (PQgetvalue (locks, row, 0), NULL, 10) == relation->oid)
      return TRUE;
  return FALSE;
}

/* An alias may be spelled like one of the user's tables. Describing a statement locks exactly the
 * relations that it means, so the others leave @reached. */
static gboolean
describe (HwConnection *connection, HwRoundTrip *description, GPtrArray *reached, GError **error)
{
  if (!hw_round_trip_run (connection, description, error))
    return FALSE;
  for (guint i = reached->len; i-- > 0;)
    if (!is_locked (description->rows, reached->pdata[i]))
      g_ptr_array_remove_index (reached, i);
  return TRUE;
}

static gboolean
examine (HwConnection *connection, HwRoundTrip *trip, gboolean *harmless, GError **error)
{
  g_autoptr (HwWord) words = hw_words_split (trip->sql);
  g_autoptr (HwLineage) lineage = hw_lineage_new (connection);
  g_autoptr (GPtrArray) reached = g_ptr_array_new ();
  g_autoptr (GString) masked = g_string_new (NULL);
  g_auto (HwRoundTrip) description = { .shape_sql = trip->sql, .sql = locked_sql };
  Statement statement = { words, lineage, NULL, { .masked = masked } };

  /* These read nothing, and some must come first in a transaction or work in a failed one. */
  if (begins_with (words, (const char *const[]){ "set", "reset", "lock", "savepoint", "release",
                                                 "rollback", "drop", NULL }))
    return TRUE;
  if (!hw_lineage_add_words (lineage, words, error) || !hw_lineage_trace (lineage, error))
    return FALSE;
  if (!find_reach (&statement, reached, harmless, error))
    return FALSE;
  if (reached->len > 0 && has_plan (words) && !describe (connection, &description, reached, error))
    return FALSE;
  for (guint i = 0; i < reached->len; i++)
    if (reads_rows (words) && !hw_relation_check (reached->pdata[i], error))
      return FALSE;
  if (reached->len > 0 && has_plan (words)) {
    statement.shape = description.shape;
    while (masked->len < (gsize) PQnfields (description.shape))
      g_string_append_c (masked, HW_CELL_SHOWN);
    if (!hw_plan_examine (connection, lineage, trip, &statement.findings, error))
      return FALSE;
    if (selects_into (&statement))
      return hw_masks_refuse_use (NULL, error);
  }
  for (guint i = 0; i < reached->len; i++)
    if (!examine_relation (&statement, reached->pdata[i], error))
      return FALSE;
  if (strchr (masked->str, HW_CELL_MASKED) != NULL)
    trip->masked = g_strdup (masked->str);
  return TRUE;
}

gboolean
hw_masks_check_statement (HwConnection *connection, const char *sql, GError **error)
{
  g_auto (HwRoundTrip) trip = { .sql = sql };
  gboolean harmless;

  if (hw_pool_get_masks (connection->pool) == NULL)
    return TRUE;
  return examine (connection, &trip, &harmless, error);
}

/* A plugin that knows nothing of masks may take a masked cell's text for its value. */
static gboolean
check_parameters (const HwRoundTrip *trip, GError **error)
{
  for (gsize i = 0; i < trip->n_parameters; i++)
    if (g_strcmp0 (trip->parameters[i], HW_MASKED_TEXT) == 0)
      return hw_fail (error, HW_CODE_VALUE, "Leave that column out to keep its value.",
                      "the mark of a masked value was given in place of a real one");
  return TRUE;
}

gboolean
hw_round_trip_run_masked (HwConnection *connection, HwRoundTrip *trip, GError **error)
{
  gboolean harmless = FALSE;

  if (trip->vouched || hw_pool_get_masks (connection->pool) == NULL
      || g_hash_table_contains (connection->harmless, trip->sql))
    return hw_round_trip_run (connection, trip, error);

  g_clear_pointer (&trip->masked, g_free);
  if (!check_parameters (trip, error) || !examine (connection, trip, &harmless, error))
    return FALSE;
  if (!hw_round_trip_run (connection, trip, error))
    return FALSE;
  /* It ran without naming anything of the user's, and no change of theirs can alter that. */
  if (harmless && trip->prepare && g_hash_table_size (connection->harmless) < MAX_HARMLESS)
    g_hash_table_add (connection->harmless, g_strdup (trip->sql));
  return TRUE;
}
