/* The plan for a new table: its columns' types, from the whole file, and its key. */
#include "plan.h"
#include "read/names.h"

/* What a new column can be. A type that is asked for becomes SQL, so nothing else is taken. */
static const struct {
  const char *pattern;
  Conversion conversion;
} types[] = {
  { "text|(varchar|character varying)(\\(\\d{1,7}\\))?", CONVERT_TEXT },
  { "smallint|int|integer|bigint", CONVERT_WHOLE },
  { "(numeric|decimal)(\\(\\d{1,4}(, ?\\d{1,4})?\\))?|real|double precision", CONVERT_DECIMAL },
  { "bool|boolean", CONVERT_BOOLEAN },
  { "date", CONVERT_DATE },
  { "time(\\([0-6]\\))?", CONVERT_TIME },
  { "timestamp(\\([0-6]\\))?", CONVERT_TIMESTAMP },
  { "timestamptz(\\([0-6]\\))?", CONVERT_INSTANT },
  { "jsonb?", CONVERT_JSON },
  { "(text|integer|bigint|numeric|real|boolean)\\[\\]", CONVERT_ARRAY },
  { "uuid|interval|inet|bytea|vector\\(\\d{1,5}\\)", CONVERT_OTHER },
};

static gboolean
choose_conversion (const char *type, Conversion *conversion, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    g_autofree char *whole = g_strconcat ("\\A(", types[i].pattern, ")\\z", NULL);

    *conversion = types[i].conversion;
    if (g_regex_match_simple (whole, type, G_REGEX_CASELESS | G_REGEX_RAW, 0))
      return TRUE;
  }
  return hw_fail (error, "IMPORT_COLUMN_TYPE_INVALID",
                  "Choose one such as text, bigint, numeric, boolean, date, timestamptz or jsonb. "
                  "For others, create the table first.",
                  "an import cannot give a column the type \"%s\"", type);
}

/* Returns NULL for numbers, whose type has to wait until their decimal mark is settled. */
static const char *
infer (const Plan *plan, const Evidence *evidence)
{
  const DayEvidence *days = &evidence->days;

  if (evidence->has_json)
    return "jsonb";
  if (!evidence->has_value || (evidence->has_empty_string && plan->survey.heading->means_empty))
    return "text";
  if (evidence->fits & FITS_BOOLEAN)
    return "boolean";
  if (evidence->fits & FITS_UUID)
    return "uuid";
  if (evidence->fits & FITS_TIME)
    return "time";
  if (evidence_shows_numbers (evidence, plan->options))
    return NULL;
  if (!evidence_shows_days (evidence, plan->options))
    return "text";
  if (days->zoned || (days->timed && plan->options->time_zone != NULL))
    return "timestamptz";
  return days->timed ? "timestamp" : "date";
}

static void
size_number (Plan *plan, Column *column)
{
  const NumberEvidence *numbers = &survey_get (&plan->survey, column->source)->numbers;
  gboolean whole = !numbers->inexact && !numbers->fraction[g_bit_nth_lsf (column->marks, -1)]
                   && numbers->largest <= G_MAXINT64;

  column->conversion = whole ? CONVERT_WHOLE : CONVERT_DECIMAL;
  column->type_sql = g_strdup (!whole                          ? "numeric"
                               : numbers->largest > G_MAXINT32 ? "bigint"
                                                               : "integer");
  if (numbers->unit != NULL)
    input_note (plan->survey.input, "The amounts in column \"%s\" are in %s, which was left off.",
                column->name, numbers->unit);
}

static gboolean
add_source (Plan *plan, guint source, GError **error)
{
  const Heading *heading = plan->survey.heading;
  const Evidence *evidence = survey_get (&plan->survey, source);
  const HwJson *choice = plan_find_choice (plan, source);
  const char *name = hw_json_get_string (choice, "target") ?: heading->names->pdata[source];
  const char *type = hw_json_get_string (choice, "type") ?: infer (plan, evidence);
  Conversion conversion = CONVERT_DECIMAL;

  if (hw_json_get_boolean (choice, "ignore"))
    return TRUE;
  /* A delimiter at the end of every line makes no column. */
  if (choice == NULL && *(char *) heading->headers->pdata[source] == '\0' && !evidence->has_value
      && !evidence->has_null_word && heading->has_header)
    return TRUE;
  if (strlen (name) > MAX_NAME_BYTES)
    return hw_fail (error, "IDENTIFIER_INVALID", "Choose a shorter one.",
                    "the name of a column may have at most 63 bytes");
  if (type != NULL && !choose_conversion (type, &conversion, error))
    return FALSE;
  return plan_add (plan, source, name, type, conversion, error) != NULL;
}

char *
plan_dup_free_key_name (const Plan *plan)
{
  char *name = g_strdup ("id");

  for (guint repeat = 1; plan_find_name (plan, name) != NULL; repeat++) {
    g_free (name);
    name = repeat == 1 ? g_strdup ("row_id") : g_strdup_printf ("row_id_%u", repeat);
  }
  return name;
}

static gboolean
adopt_given_key (Plan *plan, GError **error)
{
  for (guint i = 0; i < hw_json_length (plan->options->key); i++) {
    const char *reference = hw_json_string_at (plan->options->key, i);
    const Column *column =
        plan_find_name (plan, reference) ?: plan_find_source (plan, plan_resolve (plan, reference));

    if (column == NULL)
      return hw_fail (error, CODE_MAPPING_INVALID, "--preview shows the columns.",
                      "the key \"%s\" is none of the columns that are imported", reference);
    g_ptr_array_add (plan->key, g_strdup (column->name));
  }
  return TRUE;
}

static gboolean
choose_key (Plan *plan, GError **error)
{
  const Column *id = plan_find_name (plan, "id");
  const Evidence *evidence = id != NULL ? survey_get (&plan->survey, id->source) : NULL;

  if (hw_json_length (plan->options->key) > 0)
    return adopt_given_key (plan, error);
  plan->key_is_guessed =
      id != NULL && !evidence->has_null && !evidence->has_empty_string && !evidence->has_null_word;
  if (!plan->key_is_guessed)
    plan->numbering = plan_dup_free_key_name (plan);
  g_ptr_array_add (plan->key, g_strdup (plan->numbering ?: "id"));
  return TRUE;
}

static gboolean
learn_precisions (Plan *plan, HwConnection *connection, GError **error)
{
  for (guint i = 0; i < plan->columns->len; i++) {
    Column *column = plan_get (plan, i);

    if (hw_json_get (plan_find_choice (plan, column->source), "type") == NULL)
      continue;
    column->own_precision = hw_precision_new (connection, column->type_sql, error);
    if (column->own_precision == NULL)
      return FALSE;
    column->precision = column->own_precision;
  }
  return TRUE;
}

gboolean
plan_check_publications (const Plan *plan, HwConnection *connection, GError **error)
{
  return hw_publications_check_tables (connection, plan->options->schema,
                                       (const char *[]){ plan->options->table, NULL }, error);
}

gboolean
plan_new_table (Plan *plan, Input *input, HwConnection *connection, GError **error)
{
  if (!plan_check_publications (plan, connection, error))
    return FALSE;
  if (!plan_survey (plan, input, G_MAXUINT64, error))
    return FALSE;
  for (guint source = 0; source < plan->survey.heading->headers->len; source++)
    if (!add_source (plan, source, error))
      return FALSE;
  if (!learn_precisions (plan, connection, error))
    return FALSE;
  if (!plan_settle (plan, error))
    return FALSE;
  for (guint i = 0; i < plan->columns->len; i++)
    if (plan_get (plan, i)->type_sql == NULL)
      size_number (plan, plan_get (plan, i));
  return choose_key (plan, error);
}
