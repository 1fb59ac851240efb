/* The model's schemas, types and functions. */
#include "model-private.h"

gpointer
ddl_model_allocate (DdlModel *model, gsize size)
{
  gpointer record = g_malloc0 (size);

  g_ptr_array_add (model->records, record);
  return record;
}

GHashTable *
ddl_model_new_table (DdlModel *model)
{
  GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

  g_ptr_array_add (model->tables, table);
  return table;
}

const char *
ddl_model_keep (DdlModel *model, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (model->strings, text) : NULL;
}

HwResult *
ddl_model_query (DdlModel *model, const char *file, gsize n_parameters,
                 const char *const *parameters)
{
  g_autoptr (HwResult) rows = NULL;

  if (model->error == NULL)
    rows = ddl_target_query (model->target, file, n_parameters, parameters, &model->error);
  if (rows == NULL || hw_result_count_rows (rows) == 0)
    return NULL;
  return g_steal_pointer (&rows);
}

gboolean
ddl_model_check (const DdlModel *model, GError **error)
{
  if (model->error == NULL)
    return TRUE;
  g_propagate_error (error, g_error_copy (model->error));
  return FALSE;
}

static void
add_schema (DdlModel *model, const char *name, const char *catalog_name)
{
  DdlSchema *schema = ddl_model_allocate (model, sizeof *schema);

  schema->catalog_name = ddl_model_keep (model, catalog_name);
  schema->relations = ddl_model_new_table (model);
  schema->types = ddl_model_new_table (model);
  g_hash_table_insert (model->schemas, (gpointer) ddl_model_keep (model, name), schema);
}

static void
read_schemas (DdlModel *model)
{
  g_autoptr (HwResult) rows = ddl_model_query (model, "ddl-list-schemas.sql", HW_NO_PARAMETERS);
  g_autoptr (GStrvBuilder) path = g_strv_builder_new ();

  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++) {
    const char *name = hw_result_get_text (rows, row, "name");

    add_schema (model, name, name);
    if (hw_result_get_text (rows, row, "position") != NULL)
      g_strv_builder_add (path, name);
    model->login = ddl_model_keep (model, hw_result_get_text (rows, row, "login"));
  }
  add_schema (model, "pg_temp", NULL);
  model->own_path = g_strv_builder_end (path);
}

DdlModel *
ddl_model_new (const DdlTarget *target)
{
  DdlModel *model = g_new0 (DdlModel, 1);

  model->target = target;
  model->strings = g_string_chunk_new (4096);
  model->records = g_ptr_array_new_with_free_func (g_free);
  model->tables = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  model->schemas = ddl_model_new_table (model);
  model->relations = ddl_model_new_table (model);
  model->types = ddl_model_new_table (model);
  model->functions = ddl_model_new_table (model);
  read_schemas (model);
  return model;
}

void
ddl_model_free (DdlModel *model)
{
  g_clear_error (&model->error);
  g_ptr_array_unref (model->tables);
  g_ptr_array_unref (model->records);
  g_string_chunk_free (model->strings);
  g_strfreev (model->own_path);
  g_strfreev (model->path);
  g_free (model);
}

void
ddl_model_set_path (DdlModel *model, const char *const *schemas)
{
  g_strfreev (model->path);
  model->path = g_strdupv ((GStrv) schemas);
}

gboolean
ddl_model_has_own_path (const DdlModel *model)
{
  return model->path == NULL;
}

static void
append_path (const DdlModel *model, GPtrArray *names)
{
  for (GStrv each = model->path ?: model->own_path; *each != NULL; each++) {
    const char *name = strcmp (*each, "$user") == 0 ? model->login : *each;

    if (name != NULL && g_hash_table_contains (model->schemas, name))
      g_ptr_array_add (names, (gpointer) name);
  }
}

GPtrArray *
ddl_model_list_path (const DdlModel *model, DdlName name)
{
  GPtrArray *names = g_ptr_array_new ();

  if (name.name == NULL || model->error != NULL)
    return names;
  if (name.schema == NULL) {
    g_ptr_array_add (names, (gpointer) "pg_temp");
    g_ptr_array_add (names, (gpointer) "pg_catalog");
    append_path (model, names);
  } else if (g_hash_table_contains (model->schemas, name.schema)) {
    g_ptr_array_add (names, (gpointer) name.schema);
  }
  return names;
}

const char *
ddl_model_choose_schema (const DdlModel *model, DdlName name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  if (name.schema != NULL)
    return g_hash_table_contains (model->schemas, name.schema) ? name.schema : NULL;
  append_path (model, names);
  return names->len > 0 ? g_ptr_array_index (names, 0) : NULL;
}

const char *
ddl_model_find_schema (DdlModel *model, const char *name)
{
  const DdlSchema *schema = g_hash_table_lookup (model->schemas, name);

  return schema != NULL ? schema->catalog_name : NULL;
}

void
ddl_model_move_schema (DdlModel *model, const char *name, const char *new_name)
{
  DdlSchema *schema = name != NULL ? g_hash_table_lookup (model->schemas, name) : NULL;

  if (name == NULL && !g_hash_table_contains (model->schemas, new_name))
    add_schema (model, new_name, NULL);
  /* PostgreSQL will refuse, and every path begins with these. */
  if (schema == NULL || g_str_has_prefix (name, "pg_"))
    return;
  g_hash_table_remove (model->schemas, name);
  if (new_name != NULL)
    g_hash_table_insert (model->schemas, (gpointer) ddl_model_keep (model, new_name), schema);
}

static const DdlType *
read_type (DdlModel *model, const HwResult *row)
{
  DdlType *type;

  if (row == NULL)
    return NULL;
  type = ddl_model_allocate (model, sizeof *type);
  type->oid = hw_result_get_integer (row, 0, "oid");
  type->label = ddl_model_keep (model, hw_result_get_text (row, 0, "label"));
  type->base = hw_result_get_integer (row, 0, "base");
  type->base_name = ddl_model_keep (model, hw_result_get_text (row, 0, "base_name"));
  type->base_modifier = (int) hw_result_get_integer (row, 0, "base_modifier");
  type->constrained = hw_result_get_boolean (row, 0, "constrained");
  type->is_array = hw_result_get_boolean (row, 0, "is_array");
  g_hash_table_insert (model->types, (gpointer) ddl_model_keep (model, HW_DIGITS (type->oid)),
                       type);
  return type;
}

const DdlType *
ddl_model_get_type (DdlModel *model, gint64 oid)
{
  const DdlType *known = g_hash_table_lookup (model->types, HW_DIGITS (oid));
  g_autoptr (HwResult) row = NULL;

  if (known != NULL)
    return known;
  row = ddl_model_query (model, "ddl-find-type.sql",
                         HW_PARAMETERS (HW_DIGITS (oid), NULL, NULL, NULL));
  return read_type (model, row);
}

const DdlType *
ddl_model_find_named_type (DdlModel *model, DdlName name, gboolean is_array)
{
  g_autoptr (GPtrArray) path = ddl_model_list_path (model, name);

  for (guint i = 0; i < path->len; i++) {
    const DdlSchema *schema = g_hash_table_lookup (model->schemas, path->pdata[i]);
    const DdlType *made = g_hash_table_lookup (schema->types, name.name);
    g_autoptr (HwResult) row = NULL;

    if (made != NULL)
      return is_array ? NULL : made;
    if (schema->catalog_name == NULL)
      continue;
    row = ddl_model_query (
        model, "ddl-find-type.sql",
        HW_PARAMETERS (NULL, schema->catalog_name, name.name, is_array ? "t" : "f"));
    if (row != NULL)
      return read_type (model, row);
  }
  return NULL;
}

const DdlType *
ddl_model_find_type (DdlModel *model, const HwJson *type_name)
{
  return ddl_model_find_named_type (model, ddl_name_from_list (hw_json_get (type_name, "names"), 0),
                                    hw_json_get (type_name, "arrayBounds") != NULL);
}

void
ddl_model_add_type (DdlModel *model, DdlName name, const DdlType *type)
{
  const char *schema_name = ddl_model_choose_schema (model, name);
  const DdlSchema *schema;
  DdlType *copy;

  if (schema_name == NULL)
    return;
  schema = g_hash_table_lookup (model->schemas, schema_name);
  copy = ddl_model_allocate (model, sizeof *copy);
  *copy = *type;
  copy->label = ddl_model_keep (model, name.name);
  g_hash_table_insert (schema->types, (gpointer) copy->label, copy);
}

DdlFunction *
ddl_model_find_function (DdlModel *model, const char *name)
{
  DdlFunction *function = g_hash_table_lookup (model->functions, name);
  g_autoptr (HwResult) row = NULL;

  if (function != NULL)
    return function;
  function = ddl_model_allocate (model, sizeof *function);
  g_hash_table_insert (model->functions, (gpointer) ddl_model_keep (model, name), function);
  row = ddl_model_query (model, "ddl-find-function.sql", HW_PARAMETERS (name));
  if (row == NULL)
    return function;
  function->exists = TRUE;
  function->is_volatile = hw_result_get_boolean (row, 0, "is_volatile");
  function->acts = hw_result_get_boolean (row, 0, "acts");
  function->is_risky = hw_result_get_boolean (row, 0, "is_risky");
  function->takes_rows = hw_result_get_boolean (row, 0, "takes_rows");
  function->source = ddl_model_keep (model, hw_result_get_text (row, 0, "source"));
  return function;
}
