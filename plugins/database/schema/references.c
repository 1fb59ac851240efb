/* The foreign keys between relations. */
#include "schema.h"

static void
clear_reference (gpointer data)
{
  Reference *reference = data;

  g_free (reference->name);
  hw_json_free (reference->pairs);
}

GArray *
references_list (const Catalog *catalog, const GPtrArray *all, const GPtrArray *named,
                 gboolean inbound, GError **error)
{
  g_autofree char *all_oids = relations_dup_oids (all), *named_oids = relations_dup_oids (named);
  g_autoptr (HwResult) rows =
      catalog_query (catalog, "list-references.sql",
                     HW_PARAMETERS (all_oids, named_oids, inbound ? "true" : "false"), error);
  GArray *references;

  if (rows == NULL)
    return NULL;
  references = g_array_new (FALSE, FALSE, sizeof (Reference));
  g_array_set_clear_func (references, clear_reference);
  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    Reference reference = {
      .source = (guint) hw_result_get_integer (rows, row, "source") - 1,
      .target = (guint) hw_result_get_integer (rows, row, "target") - 1,
      .name = g_strdup (hw_result_get_text (rows, row, "name")),
      .pairs = hw_result_get_json (rows, row, "pairs"),
      .readable = hw_result_get_boolean (rows, row, "readable"),
      .to_primary_key = hw_result_get_boolean (rows, row, "to_primary"),
    };

    g_array_append_val (references, reference);
  }
  return references;
}

static void
append_columns (const Reference *reference, const char *end, GString *text)
{
  for (guint i = 0; i < hw_json_length (reference->pairs); i++)
    g_string_append_printf (text, "%s%s", i == 0 ? " (" : ", ",
                            hw_json_get_string (hw_json_at (reference->pairs, i), end));
  g_string_append_c (text, ')');
}

char *
reference_describe (const Reference *reference, const GPtrArray *all)
{
  GString *text = g_string_new (((Relation *) all->pdata[reference->source])->sql);

  append_columns (reference, "own_sql", text);
  if (!reference->to_primary_key || hw_json_length (reference->pairs) > 1)
    append_columns (reference, "referenced_sql", g_string_append (text, " to"));
  return g_string_free (text, FALSE);
}

void
reference_append_condition (const Reference *reference, const char *source, const char *target,
                            GString *sql)
{
  for (guint i = 0; i < hw_json_length (reference->pairs); i++) {
    const HwJson *pair = hw_json_at (reference->pairs, i);

    /* The key's operator takes the referenced column on its left. */
    g_string_append_printf (sql, "%s%s.%s %s %s.%s", i > 0 ? " AND " : "", target,
                            hw_json_get_string (pair, "referenced_sql"),
                            hw_json_get_string (pair, "operator"), source,
                            hw_json_get_string (pair, "own_sql"));
  }
}
