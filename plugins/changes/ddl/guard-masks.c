/* What an ordinary statement may not do with masked columns. It goes by names, and errs towards
 * refusing. A masked column may still be written, renamed, retyped, indexed and dropped. */
#include "guard.h"

/* The masked part of what one statement names. */
typedef struct {
  HwJson *columns;
  HwJson *tables;      /* their names and aliases */
  const char *blocked; /* a view whose rows are chosen by masked values */
} Exposure;

static void
clear_exposure (Exposure *exposure)
{
  hw_json_free (exposure->columns);
  hw_json_free (exposure->tables);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Exposure, clear_exposure)

static gboolean
describes (const HwJson *mask, const DdlRelation *table)
{
  return table != NULL && table->oid != 0
         && hw_json_has_string (mask, "schema_name", table->catalog_schema)
         && hw_json_has_string (mask, "table_name", table->catalog_name);
}

gboolean
ddl_guard_masks (const DdlGuard *guard, const DdlRelation *table, const char *column)
{
  for (guint i = 0; guard != NULL && i < hw_json_length (guard->masks); i++) {
    const HwJson *mask = hw_json_at (guard->masks, i);

    if (describes (mask, table) && hw_json_contains (hw_json_get (mask, "columns"), column))
      return TRUE;
  }
  return FALSE;
}

/* The name counts by itself too, since the model can be wrong about what it means, as after SET
 * ROLE or ROLLBACK TO. */
static void
expose (const DdlGuard *guard, DdlModel *model, const HwJson *range, Exposure *exposure)
{
  DdlName name = ddl_name_from_range (range);
  DdlRelation *table = ddl_model_find_relation (model, name);

  for (guint i = 0; i < hw_json_length (guard->masks); i++) {
    const HwJson *mask = hw_json_at (guard->masks, i), *columns = hw_json_get (mask, "columns");
    gboolean is_meant =
        describes (mask, table) || hw_json_has_string (mask, "table_name", name.name);

    if (!is_meant && !guard->spread)
      continue;
    for (guint column = 0; column < hw_json_length (columns); column++)
      hw_json_append_string (exposure->columns, hw_json_string_at (columns, column));
    hw_json_append_string (exposure->tables, name.name);
    if (is_meant && hw_json_get (mask, "blocked") != NULL && (table == NULL || table->kind != 'r'))
      exposure->blocked = name.name;
  }
}

static gboolean
refuse (GError **error, const char *column)
{
  if (column == NULL)
    return hw_fail (error, HW_CODE_MASKED, DDL_MASKED_HINT,
                    "it uses whole rows that have masked columns");
  hw_fail (error, HW_CODE_MASKED, DDL_MASKED_HINT, "it reads the column \"%s\", which is masked",
           column);
  hw_error_set_detail (error, "column", hw_json_new_string (column));
  return FALSE;
}

/* @fields are those of a ColumnRef. */
static gboolean
check_reference (DdlModel *model, const Exposure *exposure, const HwJson *fields, GError **error)
{
  DdlName name = ddl_name_from_list (fields, 0);

  if (name.name != NULL && hw_json_contains (exposure->columns, name.name))
    return refuse (error, name.name);
  if (name.name == NULL || hw_json_contains (exposure->tables, name.name)
      || ddl_is_among (name.name, "new old excluded"))
    return refuse (error, NULL);
  /* `people.to_json` is a call with the whole row. */
  if (name.schema != NULL && ddl_model_find_function (model, name.name)->takes_rows)
    return refuse (error, NULL);
  return TRUE;
}

/* `ALTER email TYPE text USING email::text` leaves the values where they are. */
static gboolean
is_own_conversion (const HwJson *tree, const HwJson *reference)
{
  g_autoptr (GPtrArray) commands = ddl_tree_find (tree, "subtype");
  const char *name = ddl_name_from_list (hw_json_get (reference, "fields"), 0).name;

  for (guint i = 0; i < commands->len; i++)
    if (hw_json_has_string (commands->pdata[i], "name", name)
        && ddl_tree_get (commands->pdata[i], "def.ColumnDef.raw_default.TypeCast.arg.ColumnRef")
               == reference)
      return TRUE;
  return FALSE;
}

static gboolean
check_list (const Exposure *exposure, const HwJson *list, GError **error)
{
  for (guint i = 0; i < hw_json_length (list); i++) {
    const HwJson *node = hw_json_at (list, i);
    const char *name =
        ddl_tree_get_text (node) ?: hw_json_as_string (ddl_tree_get (node, "IndexElem.name"));

    if (name != NULL && hw_json_contains (exposure->columns, name))
      return refuse (error, name);
  }
  return TRUE;
}

/* These name columns without a ColumnRef. The lists compare their values with others, and a trigger
 * such as tsvector_update_trigger() copies them. */
static gboolean
check_lists (const Exposure *exposure, const DdlStatement *statement, GError **error)
{
  static const char *const keys[] = { "pk_attrs", "fk_attrs", "usingClause", "indexElems" };

  for (gsize key = 0; key < G_N_ELEMENTS (keys); key++) {
    g_autoptr (GPtrArray) holders = ddl_tree_find (statement->node, keys[key]);

    for (guint i = 0; i < holders->len; i++)
      if (!check_list (exposure, hw_json_get (holders->pdata[i], keys[key]), error))
        return FALSE;
  }
  return check_list (exposure, hw_json_get (statement->node, "args"), error);
}

/* A domain's checks read the column that is given its type. */
static gboolean
check_new_types (DdlModel *model, const Exposure *exposure, const HwJson *tree, GError **error)
{
  g_autoptr (GPtrArray) commands = ddl_tree_find (tree, "subtype");

  for (guint i = 0; i < commands->len; i++) {
    const char *name = hw_json_get_string (commands->pdata[i], "name");
    const HwJson *names = ddl_tree_get (commands->pdata[i], "def.ColumnDef.typeName.names");
    const DdlType *type;

    if (!hw_json_has_string (commands->pdata[i], "subtype", "AT_AlterColumnType")
        || !hw_json_contains (exposure->columns, name))
      continue;
    type = ddl_model_find_named_type (model, ddl_name_from_list (names, 0), FALSE);
    if (type != NULL && type->constrained)
      return refuse (error, name);
  }
  return TRUE;
}

/* The alias of a table or a join stands for its whole rows, and a list after it renames columns. */
static gboolean
check_aliases (Exposure *exposure, const HwJson *tree, GError **error)
{
  g_autoptr (GPtrArray) sources = ddl_tree_find (tree, "alias");

  for (guint i = 0; i < sources->len; i++) {
    const HwJson *source = sources->pdata[i], *alias = hw_json_get (source, "alias");

    if (hw_json_get (source, "relname") == NULL && hw_json_get (source, "jointype") == NULL)
      continue;
    if (hw_json_get (alias, "colnames") != NULL)
      return refuse (error, NULL);
    hw_json_append_string (exposure->tables, hw_json_get_string (alias, "aliasname"));
  }
  return TRUE;
}

static gboolean
check_uses (DdlModel *model, Exposure *exposure, const DdlStatement *statement, GError **error)
{
  g_autoptr (GPtrArray) references = ddl_tree_find (statement->node, "fields");

  if (exposure->blocked != NULL && !ddl_is_among (statement->type, "RenameStmt GrantStmt"))
    return hw_fail (error, HW_CODE_MASKED, "Use the tables that it is made from.",
                    "%s is blocked, since its rows depend on masked columns", exposure->blocked);
  if (ddl_tree_has (statement->node, "isNatural")
      || ddl_tree_has (statement->node, "transitionRels"))
    return refuse (error, NULL);
  if (!check_aliases (exposure, statement->node, error))
    return FALSE;
  for (guint i = 0; i < references->len; i++)
    if (!is_own_conversion (statement->node, references->pdata[i])
        && !check_reference (model, exposure, hw_json_get (references->pdata[i], "fields"), error))
      return FALSE;
  if (!check_new_types (model, exposure, statement->node, error))
    return FALSE;
  return check_lists (exposure, statement, error);
}

/* Whether the table's columns may afterwards be read under another table's name. */
static gboolean
spreads (const DdlStatement *statement)
{
  if (strcmp (statement->type, "RenameStmt") == 0)
    return hw_json_get (statement->node, "subname") == NULL;
  return ddl_tree_has (statement->node, "inhRelations") || ddl_tree_has (statement->node, "bound")
         || (strcmp (statement->type, "AlterTableStmt") == 0
             && ddl_tree_has (statement->node, "RangeVar"));
}

gboolean
ddl_guard_check_columns (DdlGuard *guard, DdlModel *model, const DdlStatement *statement,
                         GError **error)
{
  g_autoptr (GPtrArray) ranges = ddl_tree_find (statement->node, "relname");
  g_auto (Exposure) exposure = { hw_json_copy (guard->renamed), hw_json_new_array (), NULL };
  const char *old_name = hw_json_get_string (statement->node, "subname");

  for (guint i = 0; i < ranges->len; i++)
    expose (guard, model, ranges->pdata[i], &exposure);
  if (hw_json_length (exposure.tables) == 0)
    return TRUE;
  if (old_name != NULL && hw_json_contains (exposure.columns, old_name))
    hw_json_append_string (guard->renamed, hw_json_get_string (statement->node, "newname"));
  guard->spread |= spreads (statement);
  return check_uses (model, &exposure, statement, error);
}

/* A trigger may set a column of its row, and return the row. Since `=` also compares, it counts
 * only at the start of a statement, which a comment could fake. Code may also read an application's
 * own setting, as Supabase's auth.uid() does. */
static char *
strip_harmless (const char *source)
{
  g_autofree char *pattern =
      g_strdup_printf ("\\bnew\\.\\w+\\s*:=|\\breturn\\s+(new|old)\\s*;"
                       "|\\bcurrent_setting(?=\\s*\\(\\s*'\\w+\\.[\\w.]+'\\s*[,)])%s",
                       strstr (source, "--") == NULL ? "|(\\bbegin|;)\\s*new\\.\\w+\\s*=" : "");
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);

  return g_regex_replace_literal (regex, source, -1, 0, " ", 0, NULL);
}

gboolean
ddl_code_is_blind (DdlModel *model, const char *source)
{
  g_autofree char *rest = strip_harmless (source);
  g_auto (GStrv) words = g_regex_split_simple ("\\W+", rest, 0, 0);

  if (ddl_matches (rest,
                   "\\b(new|old|execute|from|table|insert|update|delete|merge|copy|call|do|alter"
                   "|create|drop|truncate|grant|set|fetch|move|setval|set_config|pg_notify"
                   "|raise|assert)\\b|u&|\""))
    return FALSE;
  for (GStrv word = words; *word != NULL; word++) {
    g_autofree char *name = g_ascii_strdown (*word, -1);
    const DdlFunction *function = ddl_model_find_function (model, name);

    if (function->is_risky || function->source != NULL)
      return FALSE;
  }
  return TRUE;
}

/* Whether PostgreSQL worded the message itself, from names and from the statement's own text. */
static gboolean
is_free_of_values (const GError *error, const DdlStatement *statement)
{
  const HwJson *details = hw_error_get_details (error);
  const char *state = hw_json_get_string (details, "sqlstate");

  if (hw_json_get (details, "position") != NULL || ddl_is_among (state, "55P03 57014 40P01"))
    return TRUE;
  if (statement == NULL)
    return FALSE;
  /* A change of the schema is also unforeseeable if it only has a name wrong. */
  if (statement->unforeseeable
      && !ddl_is_among (statement->type, "AlterTableStmt DropStmt RenameStmt IndexStmt"))
    return FALSE;
  /* A cast to regclass or its kin says that there is no object with the value's name. */
  if (ddl_matches (state, "^(42P01|42704|3F000|42883)$"))
    return !ddl_matches (statement->sql, "\\b(type|domain|validate)\\b");
  /* A function in a check can raise these too, but only PostgreSQL names what was violated. */
  if (g_str_has_prefix (state, "23"))
    return hw_json_get (details, "constraint") != NULL || hw_json_get (details, "column") != NULL;
  return ddl_matches (state, "^(25|2B|0A|55|42(501|70[13]|710|80[49]|830|P0[67]|P1[067]))");
}

void
ddl_error_withhold_values (GError **error, const DdlStatement *statement)
{
  g_autoptr (GError) original = NULL;
  const HwJson *details = hw_error_get_details (*error);
  const char *state = hw_json_get_string (details, "sqlstate");
  static const char *const kept[] = { "constraint", "column", "hint", "position" };

  if (state == NULL)
    return;
  /* Its detail lists what depends on an object. */
  if (hw_error_has_sqlstate (*error, "2B") && is_free_of_values (*error, statement))
    return;
  original = g_steal_pointer (error);
  if (is_free_of_values (original, statement)) {
    hw_fail (error, hw_error_get_code (original), hw_error_get_hint (original), "%s",
             original->message);
    for (gsize i = 0; i < G_N_ELEMENTS (kept); i++)
      if (hw_json_get (details, kept[i]) != NULL)
        hw_error_set_detail (error, kept[i], hw_json_copy (hw_json_get (details, kept[i])));
  } else {
    hw_fail (error, hw_error_get_code (original),
             "Look up that state; the operator can find the message in PostgreSQL's log.",
             "PostgreSQL raised SQLSTATE %s; its message is withheld, as it could hold a masked "
             "value",
             state);
  }
  hw_error_set_detail (error, "sqlstate", hw_json_new_string (state));
}
