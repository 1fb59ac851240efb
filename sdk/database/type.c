/* Finds out what form a PostgreSQL type takes in JSON, and how it compares. */
#include "internal.h"

/* These numbers are fixed in PostgreSQL's pg_type.dat. */
static const struct {
  Oid scalar;
  Oid array;
  HwForm form;
  gboolean unbounded;
  HwInput input;
} builtins[] = {
  { 25, 1009, HW_FORM_TEXT, TRUE, HW_INPUT_EXACT },
  { 23, 1007, HW_FORM_INTEGER, FALSE, HW_INPUT_EXACT },
  { 20, 1016, HW_FORM_DECIMAL, FALSE, HW_INPUT_EXACT }, /* bigint */
  { 16, 1000, HW_FORM_BOOLEAN, FALSE, HW_INPUT_EXACT },
  { 1043, 1015, HW_FORM_TEXT, TRUE, HW_INPUT_VARYING },
  { 1042, 1014, HW_FORM_TEXT, TRUE, HW_INPUT_PADDED },
  { 19, 1003, HW_FORM_TEXT, FALSE, HW_INPUT_NAME },
  { 2950, 2951, HW_FORM_TEXT, FALSE, HW_INPUT_EXACT }, /* uuid */
  { 869, 1041, HW_FORM_TEXT, FALSE, HW_INPUT_EXACT },  /* inet, whose cast to text adds a netmask */
  { 21, 1005, HW_FORM_INTEGER, FALSE, HW_INPUT_EXACT },    /* smallint */
  { 26, 1028, HW_FORM_INTEGER, FALSE, HW_INPUT_UNSIGNED }, /* oid */
  { 1700, 1231, HW_FORM_DECIMAL, FALSE, HW_INPUT_NUMERIC },
  { 700, 1021, HW_FORM_FLOAT, FALSE, HW_INPUT_REAL },
  { 701, 1022, HW_FORM_FLOAT, FALSE, HW_INPUT_DOUBLE },
  { 17, 1001, HW_FORM_BYTES, TRUE, HW_INPUT_EXACT },
  { 1082, 1182, HW_FORM_DATE, FALSE, HW_INPUT_DATE },
  { 1114, 1115, HW_FORM_TIMESTAMP, FALSE, HW_INPUT_TIMESTAMP },
  { 1184, 1185, HW_FORM_TIMESTAMP_WITH_ZONE, FALSE, HW_INPUT_TIMESTAMP_WITH_ZONE },
  { 114, 199, HW_FORM_JSON, TRUE, HW_INPUT_EXACT },
  { 3802, 3807, HW_FORM_JSON, TRUE, HW_INPUT_EXACT },
};

/* By the names that describe-type.sql gives. */
static const struct {
  const char *name;
  HwInput input;
} inputs[] = {
  { "array", HW_INPUT_ARRAY },         { "char", HW_INPUT_BYTE },
  { "composite", HW_INPUT_COMPOSITE }, { "geometry", HW_INPUT_GEOMETRY },
  { "halfvec", HW_INPUT_HALVES },      { "interval", HW_INPUT_INTERVAL },
  { "money", HW_INPUT_MONEY },         { "range", HW_INPUT_RANGE },
  { "time", HW_INPUT_TIME },           { "timetz", HW_INPUT_TIME_WITH_ZONE },
};

static void
make_array (HwType *type)
{
  type->array = TRUE;
  type->unbounded = TRUE;
  type->stored_as_text = FALSE;
  type->element_operator_schema = type->operator_schema;
  if (type->operator_schema != NULL)
    type->operator_schema = "pg_catalog";
  if (type->form == HW_FORM_JSON)
    type->comparison_cast = "pg_catalog.jsonb[]";
}

gboolean
hw_type_from_builtin (Oid oid, HwType *type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (builtins); i++) {
    if (oid != builtins[i].scalar && oid != builtins[i].array)
      continue;
    *type = (HwType){
      .form = builtins[i].form,
      .unbounded = builtins[i].unbounded,
      .stored_as_text = builtins[i].unbounded && builtins[i].form == HW_FORM_TEXT,
      .operator_schema = "pg_catalog",
      .comparison_cast = builtins[i].form == HW_FORM_JSON ? "pg_catalog.jsonb" : NULL,
      .base = builtins[i].scalar,
      .input = builtins[i].input,
      .modifier = -1,
    };
    if (oid == builtins[i].array)
      make_array (type);
    return TRUE;
  }
  *type = (HwType){ .form = HW_FORM_TEXT,
                    .unbounded = TRUE,
                    .comparison_cast = "pg_catalog.text",
                    .base = oid,
                    .modifier = -1 };
  return FALSE;
}

static void
read_other_type (const HwResult *row, HwType *type)
{
  const char *input = hw_result_get_text (row, 0, "input");

  type->form = hw_result_get_boolean (row, 0, "vector") ? HW_FORM_VECTOR : HW_FORM_TEXT;
  type->unbounded = hw_result_get_boolean (row, 0, "unbounded");
  type->operator_schema = g_intern_string (hw_result_get_text (row, 0, "operator_schema"));
  if (type->operator_schema != NULL)
    type->comparison_cast = NULL;
  type->base = (Oid) hw_result_get_integer (row, 0, "oid");
  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    if (g_strcmp0 (inputs[i].name, input) == 0)
      type->input = inputs[i].input;
  if (type->input == HW_INPUT_MONEY)
    type->money = (HwMoney){ *hw_result_get_text (row, 0, "money_point"),
                             (guint8) hw_result_get_integer (row, 0, "money_places") };
}

static void
read_type (const HwResult *row, HwType *type)
{
  const char *cast = hw_result_get_text (row, 0, "comparison_cast");

  if (!hw_type_from_builtin ((Oid) hw_result_get_integer (row, 0, "base"), type))
    read_other_type (row, type);
  if (cast != NULL && type->comparison_cast == NULL)
    type->comparison_cast = g_intern_string (cast);
  type->modifier = (int) hw_result_get_integer (row, 0, "modifier");
  if (hw_result_get_boolean (row, 0, "is_array"))
    make_array (type);
}

gboolean
hw_type_resolve (HwConnection *connection, Oid oid, HwType *type, GError **error)
{
  const HwType *known = g_hash_table_lookup (connection->types, GUINT_TO_POINTER (oid));
  g_autoptr (HwResult) result = NULL;
  char number[16];

  if (hw_type_from_builtin (oid, type))
    return TRUE;
  if (known != NULL) {
    *type = *known;
    return TRUE;
  }

  g_snprintf (number, sizeof number, "%u", oid);
  result =
      hw_connection_query_catalog (connection, "describe-type.sql", HW_PARAMETERS (number), error);
  if (result == NULL)
    return FALSE;
  if (hw_result_count_rows (result) > 0)
    read_type (result, type);
  g_hash_table_insert (connection->types, GUINT_TO_POINTER (oid), g_memdup2 (type, sizeof *type));
  return TRUE;
}

gboolean
hw_types_resolve (HwConnection *connection, const PGresult *rows, HwType **types, GError **error)
{
  gboolean all_builtin = TRUE;
  HwType type;

  for (int i = 0; all_builtin && i < PQnfields (rows); i++)
    all_builtin = hw_type_from_builtin (PQftype (rows, i), &type);
  if (all_builtin)
    return TRUE;

  *types = g_new (HwType, PQnfields (rows));
  for (int i = 0; i < PQnfields (rows); i++)
    if (!hw_type_resolve (connection, PQftype (rows, i), &(*types)[i], error))
      return FALSE;
  return TRUE;
}
