#include "unvalidated.h"
#include "references.h"

typedef struct {
  Overlay *earlier; /* without the effect's own step */
  const Effect *effect;
  const char *broken; /* a constraint's name */
} Search;

static HwQuery *
begin_query (const Search *search)
{
  HwQuery *query = hw_query_new ("SELECT FROM ");

  overlay_append_rows (search->earlier, search->effect, search->earlier->effects->len, NULL, query);
  hw_query_append (query, " AS child WHERE ");
  return query;
}

/* A condition that fails here would fail in the undo too. */
static gboolean
finish_query (Search *search, const char *name, HwQuery *query, GError **error)
{
  const HwResult *rows;

  hw_query_append (query, " LIMIT 1");
  if (!session_try (search->earlier->session, query, &rows, error))
    return FALSE;
  if (rows == NULL || hw_result_count_rows (rows) > 0)
    search->broken = name;
  return TRUE;
}

static gboolean
test_condition (Search *search, const HwResult *constraints, guint row, GError **error)
{
  const Effect *effect = search->effect;
  const char *column = hw_result_get_text (constraints, row, "column");
  const char *part = hw_result_get_text (constraints, row, "part");
  g_autoptr (HwQuery) query = NULL;

  /* An update tests all of a table's checks, but only the domains of the columns that it sets. */
  if (column != NULL && effect->action == HW_WRITE_UPDATE
      && effect_find_value (effect, column) == NULL)
    return TRUE;
  query = begin_query (search);
  hw_query_append (query, "CASE WHEN ");
  effect_append_rows (effect, PART, PLACE, query);
  if (part != NULL)
    hw_query_append (query, " AND " PART " = %V::pg_catalog.oid", part);
  hw_query_append (query, " THEN (%S) IS FALSE END",
                   hw_result_get_text (constraints, row, "condition"));
  return finish_query (search, hw_result_get_text (constraints, row, "name"), query, error);
}

/* A parent that the role cannot see counts as missing. */
static gboolean
test_key (Search *search, const ForeignKey *key, GError **error)
{
  const Effect *effect = search->effect;
  g_autoptr (HwQuery) query = NULL;
  Relation *parent;

  if (key->validated || !key->outgoing)
    return TRUE;
  if (effect->action == HW_WRITE_UPDATE && !effect_sets_any (effect, key->child.columns))
    return TRUE;
  if (!foreign_key_find_side (search->earlier->session, &key->parent, &parent, error))
    return FALSE;
  query = begin_query (search);
  hw_query_append (query, "true");
  references_append_referring (effect->relation, key, query);
  if (parent != NULL) {
    hw_query_append (query, " AND NOT ");
    references_append_parented (search->earlier, parent, key, query);
  }
  return finish_query (search, key->name, query, error);
}

gboolean
unvalidated_inspect (const Overlay *overlay, const Effect *effect, guint depth,
                     const char **obstacle, GError **error)
{
  Session *session = overlay->session;
  Relation *relation = effect->relation;
  Search search = { .effect = effect };
  const HwResult *constraints;
  const GPtrArray *keys;

  if (!relation->has_unvalidated || effect->action == HW_WRITE_INSERT)
    return TRUE;
  search.earlier = overlay_new (session);
  for (guint i = 0; i < depth; i++)
    g_ptr_array_add (search.earlier->effects, overlay->effects->pdata[i]);
  constraints = session_ask (session, "list-unvalidated.sql",
                             HW_PARAMETERS (HW_DIGITS (relation->oid)), error);
  if (constraints == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (constraints) && search.broken == NULL; row++)
    if (!test_condition (&search, constraints, row, error))
      return FALSE;
  keys = foreign_keys_list (session, relation, error);
  if (keys == NULL)
    return FALSE;
  for (guint i = 0; i < keys->len && search.broken == NULL; i++)
    if (!test_key (&search, keys->pdata[i], error))
      return FALSE;
  if (search.broken != NULL)
    *obstacle = session_format (
        session, "the NOT VALID constraint \"%s\" would not let the old rows of %s back in",
        search.broken, relation->sql);
  return TRUE;
}
