/* Chooses relations: by a selection, or by the names that a caller gives. */
#include "schema.h"

#define MAX_CANDIDATES 10

/* How well a caller's text names a relation. */
typedef enum {
  NAMING_NONE,
  NAMING_OTHER_CASE,
  NAMING_OTHER_SCHEMA,
  NAMING_EXACT,
} Naming;

gboolean
catalog_open (Catalog *catalog, HwCall *call, GError **error)
{
  *catalog = (Catalog){ call, hw_call_get_connection (call, error) };
  if (catalog->connection == NULL)
    return FALSE;
  if (!hw_connection_begin (catalog->connection, HW_ACCESS_READ, error))
    return FALSE;
  /* The planner overrates these statements, and would spend seconds compiling them. */
  return hw_connection_execute (catalog->connection, error, "SET LOCAL jit = off");
}

HwResult *
catalog_query (const Catalog *catalog, const char *file, gsize n_parameters,
               const char *const *parameters, GError **error)
{
  const char *sql = hw_plugin_get_sql (hw_call_get_plugin (catalog->call), file);

  return hw_connection_query (catalog->connection, sql, n_parameters, parameters, error);
}

static void
free_relation (gpointer data)
{
  Relation *relation = data;

  g_free (relation->oid);
  g_free (relation->schema);
  g_free (relation->name);
  g_free (relation->sql);
  hw_json_free (relation->columns);
  g_free (relation);
}

GPtrArray *
relations_select (const Catalog *catalog, const Selection *selection, GError **error)
{
  g_autofree char *limit = selection->limit > 0 ? g_strdup_printf ("%u", selection->limit) : NULL;
  g_autoptr (HwResult) rows = catalog_query (
      catalog, "select-relations.sql",
      HW_PARAMETERS (selection->search, selection->schema, selection->partitions ? "true" : "false",
                     hw_json_string_at (selection->after, 0),
                     hw_json_string_at (selection->after, 1), limit, selection->table),
      error);
  GPtrArray *relations;

  if (rows == NULL)
    return NULL;
  relations = g_ptr_array_new_with_free_func (free_relation);
  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    Relation *relation = g_new0 (Relation, 1);

    relation->oid = g_strdup (hw_result_get_text (rows, row, "oid"));
    relation->schema = g_strdup (hw_result_get_text (rows, row, "schema_name"));
    relation->name = g_strdup (hw_result_get_text (rows, row, "table_name"));
    relation->sql = g_strdup (hw_result_get_text (rows, row, "sql"));
    g_ptr_array_add (relations, relation);
  }
  return relations;
}

/* A name may have dots of its own, so @text is compared with each form and never split. */
static Naming
rate_naming (const Relation *relation, const char *text, const char *usual_schema)
{
  g_autofree char *qualified = g_strconcat (relation->schema, ".", relation->name, NULL);
  g_autofree char *quoted = hw_quote_identifier (relation->name);
  g_autofree char *quoted_schema = hw_quote_identifier (relation->schema);
  g_autofree char *all_quoted = g_strconcat (quoted_schema, ".", quoted, NULL);

  if (strcmp (text, relation->name) == 0 || strcmp (text, quoted) == 0)
    return strcmp (relation->schema, usual_schema) == 0 ? NAMING_EXACT : NAMING_OTHER_SCHEMA;
  if (g_strv_contains ((const char *const[]){ qualified, relation->sql, all_quoted, NULL }, text))
    return NAMING_EXACT;
  if (g_ascii_strcasecmp (text, relation->name) == 0 || g_ascii_strcasecmp (text, qualified) == 0)
    return NAMING_OTHER_CASE;
  return NAMING_NONE;
}

static void
refuse_ambiguous (const GPtrArray *candidates, const char *text, const char *field, GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autofree char *list = NULL;

  for (guint i = 0; i < MIN (candidates->len, MAX_CANDIDATES); i++)
    hw_json_append_string (names, ((Relation *) candidates->pdata[i])->sql);
  list = hw_json_join (names, ", ");
  hw_fail_field (error, HW_CODE_VALIDATION, field, NULL, "%u tables are named \"%s\"",
                 candidates->len, text);
  hw_error_set_hint (error, "Name one in full, such as: %s.", list);
}

static Relation *
resolve (const GPtrArray *all, const char *text, const char *usual_schema, const char *field,
         GError **error)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  Naming best = NAMING_OTHER_CASE;

  for (guint i = 0; i < all->len; i++) {
    Naming naming = rate_naming (all->pdata[i], text, usual_schema);

    if (naming > best)
      g_ptr_array_set_size (candidates, 0);
    if (naming >= best)
      g_ptr_array_add (candidates, all->pdata[i]);
    best = MAX (best, naming);
  }
  if (candidates->len == 1)
    return candidates->pdata[0];
  if (candidates->len > 1)
    refuse_ambiguous (candidates, text, field, error);
  else
    hw_fail_field (error, HW_CODE_TABLE_NOT_FOUND, field,
                   "Look for it with find, or list all names with brief.",
                   "there is no table \"%s\" that you may use", text);
  return NULL;
}

GPtrArray *
relations_resolve (const Catalog *catalog, const GPtrArray *all, const char *field, GError **error)
{
  const HwJson *names = hw_call_get (catalog->call, field);
  const char *usual_schema = hw_call_get_string (catalog->call, "schema_name") ?: "public";
  g_autoptr (GPtrArray) named = g_ptr_array_new ();

  for (guint i = 0; i < hw_json_length (names); i++) {
    Relation *relation = resolve (all, hw_json_string_at (names, i), usual_schema, field, error);

    if (relation == NULL)
      return NULL;
    g_ptr_array_add (named, relation);
  }
  return g_steal_pointer (&named);
}

GPtrArray *
relations_slice (const GPtrArray *relations, guint first, guint count)
{
  GPtrArray *slice = g_ptr_array_new ();

  for (guint i = first; i < relations->len && slice->len < count; i++)
    g_ptr_array_add (slice, relations->pdata[i]);
  return slice;
}

char *
relations_dup_oids (const GPtrArray *relations)
{
  GString *text = g_string_new ("{");

  for (guint i = 0; i < relations->len; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "," : "",
                            ((Relation *) relations->pdata[i])->oid);
  return g_string_free (g_string_append_c (text, '}'), FALSE);
}

static HwJson *
list_masked (const Catalog *catalog, const GPtrArray *relations, GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();

  if (!hw_project_has_masks (hw_call_get_project (catalog->call)))
    return hw_json_new_array ();
  for (guint i = 0; i < relations->len; i++) {
    const Relation *relation = relations->pdata[i];
    HwJson *name = hw_json_append (names, hw_json_new_object ());

    hw_json_set_string (name, "schema_name", relation->schema);
    hw_json_set_string (name, "table_name", relation->name);
  }
  return hw_masks_list (catalog->connection, names, error);
}

static HwJson *
dup_masks (const HwJson *masked, const Relation *relation)
{
  for (guint i = 0; i < hw_json_length (masked); i++)
    if (hw_json_has_string (hw_json_at (masked, i), "table_name", relation->name)
        && hw_json_has_string (hw_json_at (masked, i), "schema_name", relation->schema))
      return hw_json_copy (hw_json_at (masked, i));
  return hw_json_new_null ();
}

HwJson *
relations_list_masks (const Catalog *catalog, const GPtrArray *relations, GError **error)
{
  g_autoptr (HwJson) masked = list_masked (catalog, relations, error);
  HwJson *masks;

  if (masked == NULL)
    return NULL;
  masks = hw_json_new_array ();
  for (guint i = 0; i < relations->len; i++)
    hw_json_append (masks, dup_masks (masked, relations->pdata[i]));
  return masks;
}
