/* What planning for a new table and for one that exists have in common. */
#include "plan.h"
#include "read/names.h"
#include "values/moment.h"
#include "values/number.h"

#define CODE_AMBIGUOUS "IMPORT_VALUE_AMBIGUOUS"
#define MAX_LISTED_NAMES 30

static void
clear_column (gpointer data)
{
  g_free (((Column *) data)->name);
  g_free (((Column *) data)->type_sql);
  hw_precision_free (((Column *) data)->own_precision);
}

void
plan_free (Plan *plan)
{
  survey_clear (&plan->survey);
  g_free (plan->table_sql);
  g_array_unref (plan->columns);
  g_array_unref (plan->vacant);
  hw_table_unref (plan->table);
  g_clear_pointer (&plan->expected, g_hash_table_unref);
  g_ptr_array_unref (plan->key);
  g_free (plan->numbering);
  g_free (plan);
}

static gboolean
check_target (const Plan *plan, GError *absence, GError **error)
{
  const Options *options = plan->options;
  g_autoptr (GError) owned = absence;

  if (absence != NULL && !hw_error_is (absence, HW_CODE_TABLE_NOT_FOUND)) {
    g_propagate_error (error, g_steal_pointer (&owned));
    return FALSE;
  }
  if (hw_schema_name_is_system (options->schema))
    return hw_fail (error, CODE_TARGET_UNSUPPORTED, "Choose another schema.",
                    "the schema %s belongs to PostgreSQL or to Howdah", options->schema);
  if (options->mode == MODE_CREATE && plan->table != NULL)
    return hw_fail (error, "IMPORT_TARGET_EXISTS",
                    "Choose another name, or give --mode append_existing or replace_existing.",
                    "%s exists already", plan->table_sql);
  if (options->mode == MODE_CREATE || plan->table != NULL)
    return TRUE;
  return hw_fail (error, "IMPORT_TARGET_NOT_FOUND",
                  "Check --schema and --table, letter case too, or leave out --mode to create it.",
                  "there is no table %s", plan->table_sql);
}

Plan *
plan_make (HwPlugin *plugin, Input *input, HwConnection *connection, GError **error)
{
  const Options *options = input->options;
  g_autofree char *schema = hw_quote_identifier (options->schema);
  g_autofree char *table = hw_quote_identifier (options->table);
  g_autoptr (Plan) plan = g_new0 (Plan, 1);
  GError *absence = NULL;

  plan->plugin = plugin;
  plan->options = options;
  plan->table_sql = g_strconcat (schema, ".", table, NULL);
  plan->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  g_array_set_clear_func (plan->columns, clear_column);
  plan->vacant = g_array_new (FALSE, FALSE, sizeof (guint));
  plan->key = g_ptr_array_new_with_free_func (g_free);
  plan->table = hw_table_describe (connection, options->schema, options->table, &absence);
  if (!check_target (plan, absence, error))
    return NULL;
  if (plan->table != NULL) {
    if (!plan_existing_table (plan, input, connection, error))
      return NULL;
  } else if (!plan_new_table (plan, input, connection, error)) {
    return NULL;
  }
  if (plan->columns->len > 0)
    return g_steal_pointer (&plan);
  hw_fail (error, CODE_MAPPING_INVALID, "Ignore fewer.", "no column is left to import");
  return NULL;
}

int
plan_resolve (const Plan *plan, const char *reference)
{
  const Heading *heading = plan->survey.heading;
  g_autofree char *name = names_from_header (reference);
  guint64 number;
  guint index;

  if (g_ptr_array_find_with_equal_func (heading->headers, reference, g_str_equal, &index)
      || g_ptr_array_find_with_equal_func (heading->names, name, g_str_equal, &index))
    return (int) index;
  return g_ascii_string_to_unsigned (reference, 10, 1, MAX (heading->names->len, 1), &number, NULL)
             ? (int) number - 1
             : -1;
}

const HwJson *
plan_find_choice (const Plan *plan, guint source)
{
  const HwJson *choices = plan->options->columns;

  for (guint i = 0; i < hw_json_length (choices); i++)
    if (plan_resolve (plan, hw_json_get_string (hw_json_at (choices, i), "source")) == (int) source)
      return hw_json_at (choices, i);
  return NULL;
}

static gboolean
check_choice (const Plan *plan, const HwJson *choice, GError **error)
{
  const GPtrArray *names = plan->survey.heading->names;
  const char *reference = hw_json_get_string (choice, "source");
  int source = plan_resolve (plan, reference);
  g_autoptr (GString) known = g_string_new (NULL);

  if (source >= 0) {
    if (plan_find_choice (plan, source) != choice)
      return hw_fail (error, CODE_MAPPING_INVALID, "Name it in the same way each time.",
                      "the file's column %s is named in two ways", (char *) names->pdata[source]);
    return TRUE;
  }
  for (guint i = 0; i < MIN (names->len, MAX_LISTED_NAMES); i++)
    g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", (char *) names->pdata[i]);
  hw_fail (error, CODE_MAPPING_INVALID, NULL, "the file has no column \"%s\"", reference);
  hw_error_set_hint (error, "Give a header, a column's number, or one of: %s.", known->str);
  return FALSE;
}

gboolean
plan_survey (Plan *plan, Input *input, guint64 max_rows, GError **error)
{
  const HwJson *choices = plan->options->columns;
  Survey *survey = &plan->survey;

  if (!survey_open (survey, input, plan->expected, error))
    return FALSE;
  /* A column whose type is given has its notation all the same, even with a bad value in it. */
  survey->thorough = plan->table != NULL;
  for (guint i = 0; i < hw_json_length (choices); i++)
    survey->thorough |= hw_json_get (hw_json_at (choices, i), "type") != NULL;
  if (!survey_read (survey, survey->heading->keyed ? G_MAXUINT64 : max_rows, error))
    return FALSE;
  /* An export that went wrong must not empty a table. */
  if (survey->row_count == 0)
    return hw_fail (error, "IMPORT_CSV_EMPTY",
                    "Check the export that made it, or give --no-header if that line is a row.",
                    "the file holds a header and no rows");
  for (guint i = 0; i < hw_json_length (choices); i++)
    if (!check_choice (plan, hw_json_at (choices, i), error))
      return FALSE;
  return TRUE;
}

const Column *
plan_find_name (const Plan *plan, const char *name)
{
  for (guint i = 0; i < plan->columns->len; i++)
    if (strcmp (plan_get (plan, i)->name, name) == 0)
      return plan_get (plan, i);
  return NULL;
}

const Column *
plan_find_source (const Plan *plan, guint source)
{
  for (guint i = 0; i < plan->columns->len; i++)
    if (plan_get (plan, i)->source == source)
      return plan_get (plan, i);
  return NULL;
}

Column *
plan_add (Plan *plan, guint source, const char *name, const char *type_sql, Conversion conversion,
          GError **error)
{
  const Column *taken = plan_find_name (plan, name);
  Column column = { source, .conversion = conversion, .marks = plan->options->marks,
                    .orders = plan->options->orders, .point = '.' };

  if (taken != NULL) {
    hw_fail (error, CODE_MAPPING_INVALID,
             "Send one elsewhere with --map, or leave it out with --ignore.",
             "the file's columns %u and %u would both go into \"%s\"", taken->source + 1,
             source + 1, name);
    return NULL;
  }
  column.name = g_strdup (name);
  column.type_sql = g_strdup (type_sql);
  g_array_append_val (plan->columns, column);
  return plan_get (plan, plan->columns->len - 1);
}

static gboolean
holds_numbers (const Column *column)
{
  return column->conversion == CONVERT_WHOLE || column->conversion == CONVERT_DECIMAL;
}

/* Returns a line that is still ambiguous, or 0. */
static guint64
settle_column (const Plan *plan, Column *column)
{
  if (holds_numbers (column))
    return survey_settle_marks (&plan->survey, column->source, &column->marks);
  if (column->conversion == CONVERT_DATE || column->conversion == CONVERT_TIMESTAMP
      || column->conversion == CONVERT_INSTANT)
    return survey_settle_orders (&plan->survey, column->source, &column->orders);
  return 0;
}

static gboolean
refuse_ambiguous (const Plan *plan, const Column *column, guint64 line, GError **error)
{
  gboolean numbers = holds_numbers (column);

  hw_fail (error, CODE_AMBIGUOUS, NULL,
           numbers
               ? "column \"%s\" is ambiguous: nothing in the file tells whether the mark on line "
                 "%" G_GUINT64_FORMAT " is for decimals or for thousands, so --decimal-mark must"
               : "column \"%s\" is ambiguous: nothing in the file tells the day from the month "
                 "on line %" G_GUINT64_FORMAT ", so --date-order must",
           column->name, line);
  hw_error_set_hint (error, "Give %s%s.",
                     numbers ? "--decimal-mark point or comma" : "--date-order dmy, mdy or ymd",
                     plan->table == NULL ? ", or make the column text with --types" : "");
  hw_error_set_detail (error, "column", hw_json_new_string (column->name));
  hw_error_set_detail (error, "line", hw_json_new_integer ((gint64) line));
  hw_error_set_detail (error, "option",
                       hw_json_new_string (numbers ? "decimal_mark" : "date_order"));
  return FALSE;
}

gboolean
plan_settle (Plan *plan, GError **error)
{
  for (guint i = 0; i < plan->columns->len; i++) {
    guint64 line = settle_column (plan, plan_get (plan, i));

    if (line != 0 && !plan->survey.complete)
      return plan_settle_by_whole_file (plan, error);
    if (line != 0)
      return refuse_ambiguous (plan, plan_get (plan, i), line, error);
    if (survey_get (&plan->survey, plan_get (plan, i)->source)->days.short_year
        && plan_get (plan, i)->conversion >= CONVERT_DATE
        && plan_get (plan, i)->conversion <= CONVERT_INSTANT)
      input_note (plan->survey.input,
                  "Years of two digits were taken to lie between 1950 and 2049.");
  }
  return TRUE;
}

gboolean
plan_settle_by_whole_file (Plan *plan, GError **error)
{
  if (!survey_read (&plan->survey, G_MAXUINT64, error))
    return FALSE;
  return plan_settle (plan, error);
}

HwJson *
plan_describe_columns (const Plan *plan)
{
  HwJson *columns = hw_json_new_array ();

  for (guint i = 0; i < plan->columns->len; i++) {
    const Column *column = plan_get (plan, i);
    const Evidence *evidence = survey_get (&plan->survey, column->source);
    HwJson *description = hw_json_append (columns, hw_json_new_object ());

    hw_json_set_string (description, "source",
                        plan->survey.heading->headers->pdata[column->source]);
    hw_json_set_integer (description, "position", column->source + 1);
    hw_json_set_string (description, "name", column->name);
    hw_json_set_string (description, "type", column->type_sql);
    if (plan->survey.complete)
      hw_json_set_boolean (description, "nullable",
                           evidence->has_null
                               || (column->conversion != CONVERT_TEXT
                                   && (evidence->has_null_word || evidence->has_empty_string)));
  }
  return columns;
}
