/* New columns and changes of type: whether PostgreSQL rewrites the table, and what is lost. */
#include "forecast.h"

#define HEADER_BYTES 4
#define ALL_INTERVAL_FIELDS 0x7fff
#define LOW_HALF 0xffff
#define MAX_TIME_PRECISION 6

#define TIME_TYPES "time timetz timestamp timestamptz"

/* A type with its modifier, as pg_attribute would have them. */
typedef struct {
  const DdlType *type;
  int modifier;
} Shape;

/* Returns -1 for anything but a plain number. The parser's JSON drops a negative one. */
static int
read_number (const DdlForecast *forecast, const HwJson *node)
{
  const HwJson *constant = hw_json_get (node, "A_Const");
  gint64 location = hw_json_get_integer (constant, "location");

  if (hw_json_get (constant, "ival") == NULL)
    return -1;
  if (location > 0 && forecast->statement->sql[location] == '-')
    return -1;
  return (int) hw_json_get_integer (hw_json_get (constant, "ival"), "ival");
}

static int
encode_modifier (const DdlForecast *forecast, const DdlType *type, const HwJson *numbers)
{
  guint count = hw_json_length (numbers);
  int first = count > 0 ? read_number (forecast, hw_json_at (numbers, 0)) : 0;
  int second = count > 1 ? read_number (forecast, hw_json_at (numbers, 1)) : 0;

  if (type == NULL || count == 0)
    return DDL_NO_MODIFIER;
  if (first < 0 || second < 0 || first > G_MAXINT - HEADER_BYTES)
    return DDL_UNKNOWN_MODIFIER;
  if (ddl_is_among (type->base_name, "varchar bpchar"))
    return first + HEADER_BYTES;
  if (!ddl_is_among (type->base_name, "numeric interval"))
    return first;
  if (first > ALL_INTERVAL_FIELDS || second > ALL_INTERVAL_FIELDS)
    return DDL_UNKNOWN_MODIFIER;
  if (strcmp (type->base_name, "numeric") == 0)
    return (first << 16 | second) + HEADER_BYTES;
  return first << 16 | (count > 1 ? second : LOW_HALF);
}

static Shape
read_shape (const DdlForecast *forecast, const HwJson *type_name)
{
  const DdlType *type = ddl_model_find_type (forecast->model, type_name);

  return (Shape){ type, encode_modifier (forecast, type, hw_json_get (type_name, "typmods")) };
}

static const char *
label_shape (const DdlForecast *forecast, Shape shape, const HwJson *type_name)
{
  g_autoptr (HwResult) row = NULL;

  if (shape.type == NULL)
    return ddl_model_keep (forecast->model,
                           ddl_name_from_list (hw_json_get (type_name, "names"), 0).name);
  if (shape.type->oid != 0 && shape.modifier >= 0)
    row = ddl_model_query (forecast->model, "ddl-format-type.sql",
                           HW_PARAMETERS (HW_DIGITS (shape.type->oid), HW_DIGITS (shape.modifier)));
  if (row == NULL)
    return shape.type->label;
  return ddl_model_keep (forecast->model, hw_result_get_text_at (row, 0, 0));
}

static void
give_type (const DdlForecast *forecast, DdlColumn *column, const HwJson *type_name)
{
  Shape shape = read_shape (forecast, type_name);

  column->type = shape.type;
  column->modifier = shape.modifier;
  column->type_label = label_shape (forecast, shape, type_name);
}

static const HwJson *
find_constraint (const HwJson *definition, const char *types)
{
  const HwJson *constraints = hw_json_get (definition, "constraints");

  for (guint i = 0; i < hw_json_length (constraints); i++) {
    const HwJson *constraint = hw_json_get (hw_json_at (constraints, i), "Constraint");

    if (ddl_is_among (hw_json_get_string (constraint, "contype"), types))
      return constraint;
  }
  return NULL;
}

DdlColumn *
ddl_foresee_definition (DdlForecast *forecast, DdlRelation *table, const HwJson *node)
{
  DdlColumn *column =
      ddl_model_add_column (forecast->model, table, hw_json_get_string (node, "colname"));

  give_type (forecast, column, hw_json_get (node, "typeName"));
  column->not_null = find_constraint (node, "CONSTR_NOTNULL CONSTR_PRIMARY") != NULL;
  return column;
}

void
ddl_foresee_new_column (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  const HwJson *definition = ddl_tree_get (command, "def.ColumnDef");
  const HwJson *fallback = find_constraint (definition, "CONSTR_DEFAULT");
  const char *type_name = ddl_name_from_list (ddl_tree_get (definition, "typeName.names"), 0).name;
  const DdlColumn *column;

  if (ddl_model_find_column (forecast->model, table, hw_json_get_string (definition, "colname")))
    return;
  column = ddl_foresee_definition (forecast, table, definition);
  /* Any other default is computed once, and kept in the catalog. */
  if (ddl_forecast_evaluate (forecast, fallback)
      || find_constraint (definition, "CONSTR_IDENTITY CONSTR_GENERATED") != NULL
      || ddl_matches (type_name, "^((small|big)?serial|serial[248])$")
      || (column->type != NULL && column->type->constrained))
    ddl_forecast_rewrite (forecast, table);
  if (find_constraint (definition, "CONSTR_CHECK CONSTR_UNIQUE CONSTR_PRIMARY") != NULL
      || find_constraint (definition, fallback != NULL ? "CONSTR_FOREIGN" : "CONSTR_NOTNULL"))
    ddl_forecast_scan (forecast, table);
}

/* Whether every value that fits the modifier @from also fits @to, as it is. */
static gboolean
is_widening (const char *type, int from, int to)
{
  if (to == DDL_NO_MODIFIER || (to == from && to != DDL_UNKNOWN_MODIFIER))
    return TRUE;
  if (ddl_is_among (type, TIME_TYPES) && to >= MAX_TIME_PRECISION)
    return TRUE;
  if (from < 0 || to < from)
    return FALSE;
  if (strcmp (type, "numeric") == 0)
    return (from & LOW_HALF) == (to & LOW_HALF);
  if (strcmp (type, "interval") == 0)
    return from >> 16 == to >> 16;
  return ddl_is_among (type, "varchar varbit " TIME_TYPES);
}

static int
get_base_modifier (Shape shape)
{
  return shape.modifier != DDL_NO_MODIFIER ? shape.modifier : shape.type->base_modifier;
}

static gboolean
keeps_bytes (const DdlForecast *forecast, Shape from, Shape to)
{
  g_autoptr (HwResult) cast = NULL;

  if (from.type->oid == to.type->oid && from.type->oid != 0 && from.type->oid != from.type->base)
    return TRUE;
  if (to.type->constrained || to.type->base == 0)
    return FALSE;
  if (from.type->base == to.type->base && to.type->is_array)
    return to.modifier == DDL_NO_MODIFIER || to.modifier == from.modifier;
  if (from.type->base == to.type->base)
    return is_widening (to.type->base_name, from.modifier, get_base_modifier (to));
  cast = ddl_model_query (forecast->model, "ddl-find-free-cast.sql",
                          HW_PARAMETERS (HW_DIGITS (from.type->base), HW_DIGITS (to.type->base)));
  return cast != NULL && is_widening (to.type->base_name, DDL_NO_MODIFIER, get_base_modifier (to));
}

static gboolean
holds_numeric (int from, int to)
{
  int from_scale = (from - HEADER_BYTES) & LOW_HALF, to_scale = (to - HEADER_BYTES) & LOW_HALF;

  return from >= 0 && to_scale >= from_scale && (to >> 16) - to_scale >= (from >> 16) - from_scale;
}

static gboolean
keeps_values (Shape from, Shape to)
{
  static const char widenings[] =
      "^(int2 (int4|int8|float4|float8)|int4 (int8|float8)|int[248] numeric|float4 float8"
      "|date timestamp(tz)?|\\S+ (text|varchar))$";
  g_autofree char *pair = g_strjoin (" ", from.type->base_name, to.type->base_name, NULL);
  int before = get_base_modifier (from), after = get_base_modifier (to);

  if (from.type->base != to.type->base || to.type->base == 0)
    return after == DDL_NO_MODIFIER && ddl_matches (pair, widenings);
  if (is_widening (to.type->base_name, before, after))
    return TRUE;
  if (strcmp (to.type->base_name, "numeric") == 0)
    return after >= 0 && holds_numeric (before, after);
  return strcmp (to.type->base_name, "bpchar") == 0 && before >= 0 && after > before;
}

/* Whether USING, which may be absent, does no more than PostgreSQL would do without it. */
static gboolean
is_plain_conversion (const DdlForecast *forecast, const HwJson *using, const char *name, Shape to)
{
  const HwJson *cast = hw_json_get (using, "TypeCast");

  if (using == NULL)
    return TRUE;
  if (cast != NULL) {
    Shape shape = read_shape (forecast, hw_json_get (cast, "typeName"));

    if (shape.type == NULL || shape.type->oid != to.type->oid)
      return FALSE;
    if (shape.modifier != DDL_NO_MODIFIER && shape.modifier != to.modifier)
      return FALSE;
    using = hw_json_get (cast, "arg");
  }
  return g_strcmp0 (ddl_name_from_list (ddl_tree_get (using, "ColumnRef.fields"), 0).name, name)
         == 0;
}

static void
lose_conversion (DdlForecast *forecast, DdlRelation *table, const DdlColumn *column,
                 const char *old_label, gboolean plain)
{
  g_autofree char *conversion = g_strdup_printf ("from %s to %s%s", old_label, column->type_label,
                                                 plain ? "" : " by the expression in USING");

  if (column->catalog_name != NULL && table->parent == NULL)
    ddl_forecast_lose (forecast, (DdlLoss){ DDL_LOSS_CONVERTED, table, column->catalog_name,
                                            ddl_model_keep (forecast->model, conversion), NULL });
}

void
ddl_foresee_new_type (DdlForecast *forecast, DdlRelation *table, const HwJson *command)
{
  const char *name = hw_json_get_string (command, "name");
  const HwJson *definition = ddl_tree_get (command, "def.ColumnDef");
  const HwJson *using = hw_json_get (definition, "raw_default");
  DdlColumn *column = ddl_model_find_column (forecast->model, table, name), old;
  gboolean known, plain;
  Shape from, to;

  ddl_forecast_evaluate (forecast, using);
  if (column == NULL && table->oid != 0)
    ddl_forecast_doubt (forecast, "names the column \"%s\", which is not known to exist", name);
  if (column == NULL)
    return;
  old = *column;
  give_type (forecast, column, hw_json_get (definition, "typeName"));
  column->retyped = TRUE;
  from = (Shape){ old.type, old.modifier };
  to = (Shape){ column->type, column->modifier };
  known = from.type != NULL && to.type != NULL;
  plain = known ? is_plain_conversion (forecast, using, name, to) : using == NULL;
  forecast->rearranged = TRUE;

  ddl_forecast_lock_related (forecast, table, DDL_KEY_PARTNERS, column->catalog_name,
                             DDL_LOCK_ACCESS_EXCLUSIVE);
  if (!known || !plain || !keeps_bytes (forecast, from, to)) {
    ddl_forecast_rewrite (forecast, table);
    if (!known || !plain || !keeps_values (from, to))
      lose_conversion (forecast, table, column, old.type_label, plain);
    return;
  }
  /* Checks are made again, and so are indexes whose order may have changed. */
  if (column->checked)
    ddl_forecast_scan (forecast, table);
  if (column->indexed
      && (hw_json_get (definition, "collClause") != NULL
          || (from.type->base != to.type->base
              && !ddl_is_among (to.type->base_name, "text varchar"))))
    ddl_forecast_scan (forecast, table);
}
