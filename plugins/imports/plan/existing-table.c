/* The plan for a table that exists: which of its columns each of the file's belongs in. */
#include "plan.h"
#include "read/names.h"

/* The table gives the types, so the file is read ahead only for how it writes numbers and dates. */
#define SAMPLE_ROWS 20000

typedef struct {
  Plan *plan;
  HwResult *targets; /* of describe-target.sql */
  GPtrArray *match_keys;
} Matcher;

static const char *
get_name (const Matcher *matcher, guint target)
{
  return hw_result_get_text (matcher->targets, target, "name");
}

static gboolean
has_trait (const Matcher *matcher, guint target, const char *trait)
{
  return hw_result_get_boolean (matcher->targets, target, trait);
}

static int
find_name (const Matcher *matcher, const char *name)
{
  for (guint i = 0; i < matcher->match_keys->len; i++)
    if (strcmp (get_name (matcher, i), name) == 0)
      return (int) i;
  return -1;
}

/* Returns -1 if none is like @text, or more than one. */
static int
find_by_match_key (const Matcher *matcher, const char *text)
{
  g_autofree char *match_key = names_dup_match_key (text);
  int found = -1;

  for (guint i = 0; *match_key != '\0' && i < matcher->match_keys->len; i++)
    if (strcmp (matcher->match_keys->pdata[i], match_key) == 0) {
      if (found >= 0)
        return -1;
      found = (int) i;
    }
  return found;
}

static int
find_by_header (const Matcher *matcher, guint source)
{
  const Heading *heading = matcher->plan->survey.heading;
  const char *header = heading->headers->pdata[source], *name = heading->names->pdata[source];
  int target = find_name (matcher, header);

  /* A header that repeats has a name with a number, as a table made from such a file has. */
  if (target < 0 || plan_find_name (matcher->plan, get_name (matcher, target)) != NULL)
    target = find_name (matcher, name);
  return target >= 0 ? target : find_by_match_key (matcher, name);
}

/* Without a header the order decides, and a file that is too short leaves out what numbers itself.
 */
static int
find_by_position (const Matcher *matcher, guint source)
{
  const Plan *plan = matcher->plan;
  guint writable = 0, wanted = 0, place = 0;

  for (guint i = 0; i < matcher->match_keys->len; i++)
    writable += !has_trait (matcher, i, "generated");
  for (guint i = 0; i < plan->survey.heading->headers->len; i++)
    if (!hw_json_get_boolean (plan_find_choice (plan, i), "ignore")) {
      wanted++;
      place += i < source;
    }
  for (guint i = 0; i < matcher->match_keys->len; i++)
    if (!has_trait (matcher, i, "generated")
        && (wanted >= writable || hw_result_get_text (matcher->targets, i, "sequence") == NULL)
        && place-- == 0)
      return (int) i;
  return -1;
}

/* @base_type is a name in pg_type. */
static Conversion
choose_conversion (const char *base_type, char category)
{
  static const struct {
    const char *type;
    Conversion conversion;
  } known[] = {
    { "int2", CONVERT_WHOLE },     { "int4", CONVERT_WHOLE },
    { "int8", CONVERT_WHOLE },     { "numeric", CONVERT_DECIMAL },
    { "float4", CONVERT_DECIMAL }, { "float8", CONVERT_DECIMAL },
    { "money", CONVERT_DECIMAL },  { "bool", CONVERT_BOOLEAN },
    { "date", CONVERT_DATE },      { "timestamp", CONVERT_TIMESTAMP },
    { "time", CONVERT_TIME },      { "timestamptz", CONVERT_INSTANT },
    { "json", CONVERT_JSON },      { "jsonb", CONVERT_JSON },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (strcmp (known[i].type, base_type) == 0)
      return known[i].conversion;
  return category == 'S' ? CONVERT_TEXT : category == 'A' ? CONVERT_ARRAY : CONVERT_OTHER;
}

static gboolean
refuse_unknown_column (const Matcher *matcher, guint source, const char *chosen, GError **error)
{
  const Heading *heading = matcher->plan->survey.heading;
  const char *name = heading->names->pdata[source];

  hw_fail (error, CODE_TARGET_COLUMN_INVALID, NULL, "%s has no column \"%s\"",
           matcher->plan->table_sql, chosen ?: name);
  hw_error_set_hint (
      error, "Name its column with --map %s=COLUMN, or leave it out with --ignore %s.", name, name);
  hw_error_set_detail (error, "column", hw_json_new_string (chosen ?: name));
  return FALSE;
}

static gboolean
add_source (const Matcher *matcher, guint source, GError **error)
{
  Plan *plan = matcher->plan;
  const HwJson *choice = plan_find_choice (plan, source);
  const char *chosen = hw_json_get_string (choice, "target");
  const HwColumn *existing;
  Column *column;
  int target;

  if (hw_json_get_boolean (choice, "ignore"))
    return TRUE;
  if (hw_json_get (choice, "type") != NULL)
    return hw_fail (error, CODE_MAPPING_INVALID, "Leave out --types.",
                    "the columns of a table that exists keep their types");
  target = chosen != NULL                     ? find_name (matcher, chosen)
           : plan->survey.heading->has_header ? find_by_header (matcher, source)
                                              : find_by_position (matcher, source);
  if (target < 0 && chosen == NULL && *(char *) plan->survey.heading->headers->pdata[source] == '\0'
      && !survey_get (&plan->survey, source)->has_value) {
    g_array_append_val (plan->vacant, source);
    return TRUE;
  }
  existing = target >= 0 ? hw_table_find_column (plan->table, get_name (matcher, target)) : NULL;
  if (existing == NULL)
    return refuse_unknown_column (matcher, source, chosen, error);
  if (has_trait (matcher, target, "generated")) {
    input_note (plan->survey.input,
                "Column \"%s\" is computed by the table, so the file's was not read.",
                get_name (matcher, target));
    return TRUE;
  }
  column = plan_add (plan, source, get_name (matcher, target), hw_column_get_type_sql (existing),
                     choose_conversion (hw_result_get_text (matcher->targets, target, "base_type"),
                                        *hw_result_get_text (matcher->targets, target, "category")),
                     error);
  if (column == NULL)
    return FALSE;
  column->precision = hw_column_get_precision (existing);
  column->point = *hw_result_get_text (matcher->targets, target, "point");
  return TRUE;
}

static gboolean
check_required (const Matcher *matcher, GError **error)
{
  for (guint i = 0; i < matcher->match_keys->len; i++)
    if (has_trait (matcher, i, "required")
        && plan_find_name (matcher->plan, get_name (matcher, i)) == NULL) {
      hw_fail (error, CODE_TARGET_COLUMN_INVALID, NULL,
               "the file has nothing for column \"%s\", which needs a value",
               get_name (matcher, i));
      hw_error_set_hint (error, "Add it to the file, or name its header with --map HEADER=%s.",
                         get_name (matcher, i));
      hw_error_set_detail (error, "column", hw_json_new_string (get_name (matcher, i)));
      return FALSE;
    }
  return TRUE;
}

static gboolean
check_table (const Plan *plan, GError **error)
{
  HwTableKind kind = hw_table_get_kind (plan->table);

  if ((kind != HW_TABLE_ORDINARY && kind != HW_TABLE_PARTITIONED)
      || hw_table_is (plan->table, HW_TABLE_EXTENSION))
    return hw_fail (error, CODE_TARGET_UNSUPPORTED, "Import into an ordinary table of your own.",
                    "%s is a view, a foreign table or part of an extension", plan->table_sql);
  if (hw_json_length (plan->options->key) != 0)
    return hw_fail (error, CODE_MAPPING_INVALID, "Leave out --key.",
                    "a table that exists keeps its key");
  return TRUE;
}

gboolean
plan_existing_table (Plan *plan, Input *input, HwConnection *connection, GError **error)
{
  g_autoptr (GPtrArray) match_keys = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (HwResult) targets = NULL;
  Matcher matcher;

  if (!check_table (plan, error))
    return FALSE;
  targets =
      hw_connection_query (connection, hw_plugin_get_sql (plan->plugin, "describe-target.sql"),
                           HW_PARAMETERS (plan->table_sql), error);
  if (targets == NULL)
    return FALSE;
  matcher = (Matcher){ plan, targets, match_keys };
  plan->has_rules = hw_result_count_rows (targets) > 0 && has_trait (&matcher, 0, "has_rules");
  plan->expected = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < hw_result_count_rows (targets); i++) {
    g_ptr_array_add (match_keys, names_dup_match_key (get_name (&matcher, i)));
    g_hash_table_add (plan->expected, g_strdup (match_keys->pdata[i]));
  }
  if (!plan_survey (plan, input, SAMPLE_ROWS, error))
    return FALSE;
  for (guint source = 0; source < plan->survey.heading->headers->len; source++)
    if (!add_source (&matcher, source, error))
      return FALSE;
  if (!check_required (&matcher, error))
    return FALSE;
  return plan_settle (plan, error);
}
