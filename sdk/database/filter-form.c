/* What a filter says by its form alone. Clients in a strict mode send every member that they know
 * of, and fill those that they do not mean with null or an empty list. */
#include "filter-internal.h"

static gboolean
is_empty_list (const HwJson *value)
{
  return hw_json_kind (value) == HW_JSON_ARRAY && hw_json_length (value) == 0;
}

static gboolean
is_absent (const HwJson *value)
{
  return hw_json_kind (value) == HW_JSON_NULL || is_empty_list (value);
}

static gboolean
is_given (const HwJson *value)
{
  const char *name;

  if (hw_json_kind (value) == HW_JSON_OBJECT)
    return hw_filter_count_given (value, NULL, &name) > 0;
  return !is_absent (value);
}

guint
hw_filter_count_given (const HwJson *object, const char *ignored, const char **name)
{
  guint count = 0;

  *name = NULL;
  for (guint i = 0; hw_json_key_at (object, i) != NULL; i++) {
    const char *key = hw_json_key_at (object, i);

    if (g_strcmp0 (key, ignored) != 0 && is_given (hw_json_at (object, i)))
      *name = ++count == 1 ? key : NULL;
  }
  return count;
}

gboolean
hw_filter_is_clause (const char *name)
{
  static const char *const clauses[] = { "must", "should", "must_not", NULL };

  return g_strv_contains (clauses, name);
}

gboolean
hw_filter_lacks_clause (const HwJson *filter, guint index)
{
  return hw_filter_is_clause (hw_json_key_at (filter, index))
         && is_absent (hw_json_at (filter, index));
}

static gboolean
passes_any_value (const HwJson *condition)
{
  const char *name;

  if (hw_filter_count_given (condition, "key", &name) == 0)
    return is_empty_list (hw_json_get (hw_json_get (condition, "match"), "except"));
  return hw_json_has_string (condition, "contains", "")
         || hw_json_has_string (condition, "starts_with", "");
}

static gboolean
is_vacuous (const char *clause, const HwJson *conditions)
{
  guint passing = 0;

  for (guint i = 0; i < hw_json_length (conditions); i++)
    passing += passes_any_value (hw_json_at (conditions, i)) ? 1 : 0;
  if (passing == 0)
    return FALSE;
  if (strcmp (clause, "must") == 0)
    return passing == hw_json_length (conditions);
  return strcmp (clause, "should") == 0;
}

HwFilterClass
hw_filter_classify (const HwJson *filter)
{
  HwFilterClass found = HW_FILTER_EMPTY;

  if (hw_json_kind (filter) != HW_JSON_OBJECT)
    return is_absent (filter) ? HW_FILTER_EMPTY : HW_FILTER_SELECTIVE;
  for (guint i = 0; i < hw_json_length (filter); i++) {
    if (hw_filter_lacks_clause (filter, i))
      continue;
    if (!is_vacuous (hw_json_key_at (filter, i), hw_json_at (filter, i)))
      return HW_FILTER_SELECTIVE;
    found = HW_FILTER_VACUOUS;
  }
  return found;
}
