/* The refusals of an undo that name rows. */
#include "../base/image.h"
#include "reversal.h"

#define MAX_NAMES_IN_MESSAGE 600
#define MAX_KEY_BYTES 500

static gboolean
fail (Session *session, const Relation *relation, gint64 count, const HwJson *rows,
      const char *problem, const char *hint, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  gboolean shows_rows = hw_json_length (rows) > 0 && session_may_show_rows (session);
  guint n_named = 0;

  for (; shows_rows && n_named < hw_json_length (rows) && names->len < MAX_NAMES_IN_MESSAGE;
       n_named++)
    hw_json_write (hw_json_at (rows, n_named), HW_JSON_COMPACT,
                   g_string_append (names, n_named > 0 ? ", " : ": "));
  if (shows_rows && n_named < count)
    g_string_append (names, " and others");
  hw_fail (error, "CHANGE_CONFLICT", session_format (session, "Nothing has changed. %s", hint),
           "%s of %s %s%s", session_count_rows (session, count), relation->sql, problem,
           names->str);
  hw_error_set_detail (error, "schema", hw_json_new_string (hw_table_get_schema (relation->table)));
  hw_error_set_detail (error, "table", hw_json_new_string (hw_table_get_name (relation->table)));
  hw_error_set_detail (error, "row_count", hw_json_new_integer (count));
  if (shows_rows)
    hw_error_set_detail (error, "rows", hw_json_copy (rows));
  return FALSE;
}

static HwJson *
name_row (Session *session, const GPtrArray *columns, const char *image)
{
  const char **fields = image_split (session, image, columns->len);
  HwJson *name = hw_json_new_object ();

  for (guint i = 0; i < MIN (columns->len, MAX_NAMING_COLUMNS); i++) {
    const Column *column = columns->pdata[i];

    if (hw_column_is (column->described, HW_COLUMN_MASKED))
      hw_json_set (name, column->name, hw_value_new_masked ());
    else if (fields[i] == NULL || strlen (fields[i]) <= MAX_KEY_BYTES)
      hw_json_set (name, column->name, hw_value_to_json (column->described, fields[i]));
  }
  return name;
}

/* A row without a key goes by the values that it had, if those were kept. */
gboolean
conflict_fail_changed (Session *session, const RecordEntry *entry, const GPtrArray *rows,
                       GError **error)
{
  gboolean has_key = entry->key->len > 0;
  const GPtrArray *columns = has_key ? entry->key : entry->restored;
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint i = 0; i < MIN (rows->len, MAX_NAMED_ROWS) && columns->len > 0; i++) {
    const RecordRow *row = rows->pdata[i];

    hw_json_append (names, name_row (session, columns, has_key ? row->key : row->before));
  }
  fail (session, entry->relation, rows->len, names,
        rows->len == 1 ? "has changed or been deleted since" : "have changed or been deleted since",
        "Undo the later changes first, or mend the rows with a new change.", error);
  hw_error_set_variant (error, "rows_changed");
  return FALSE;
}

gboolean
conflict_fail_violation (Session *session, const Violation *violation, GError **error)
{
  static const struct {
    const char *variant, *problem, *hint;
  } kinds[] = {
    [VIOLATION_NOT_NULL] = { "constraint",
                             "would have no value in column \"%s\", which now needs one",
                             "Mend the rows with a new change." },
    [VIOLATION_CHECK] = { "constraint", "would break the check constraint \"%s\"",
                          "Mend the rows with a new change." },
    [VIOLATION_UNIQUE] = { "key_taken",
                           "cannot be put back, as others have taken the same key in \"%s\"",
                           "Change or delete the rows that have the key now, and try again." },
    [VIOLATION_NO_PARENT] = { "parent_missing", "would refer by \"%s\" to rows that are gone",
                              "Undo the change that removed those first, or insert them again." },
    [VIOLATION_REFERRED_TO] = { "referred_to",
                                "came later, and would lose what the foreign key \"%s\" refers to",
                                "Undo the change that made those rows refer to it, or change them "
                                "first." },
  };
  gint64 count =
      violation->kind == VIOLATION_NOT_NULL ? violation->effect->count : violation->count;

  fail (session, violation->relation, count, violation->rows,
        session_format (session, kinds[violation->kind].problem, violation->name),
        kinds[violation->kind].hint, error);
  hw_error_set_variant (error, kinds[violation->kind].variant);
  hw_error_set_detail (error, violation->kind == VIOLATION_NOT_NULL ? "column" : "constraint",
                       hw_json_new_string (violation->name));
  return FALSE;
}
