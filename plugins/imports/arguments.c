#include "arguments.h"

#include <glib/gi18n-lib.h>

typedef enum {
  AS_NOTHING,
  AS_TEXT,
  AS_TRUE,
  AS_FALSE,
  AS_LIST,
  AS_COLUMN_PAIRS, /* SOURCE=VALUE, for that member of each entry of `columns` */
  AS_COLUMN_FLAGS,
} Form;

static const struct {
  HwOption option;
  const char *argument;
  Form form;
} table[] = {
  { { "project", "ID", N_ ("The project, by id or name") }, NULL, AS_NOTHING },
  { { "table", "NAME", N_ ("The table; a new one is named after the file") },
    "target_table",
    AS_TEXT },
  { { "schema", "NAME", N_ ("Its schema, if not public") }, "target_schema", AS_TEXT },
  { { "mode", "MODE", N_ ("create_table, append_existing or replace_existing") }, "mode", AS_TEXT },
  { { "preview", NULL, N_ ("Show the columns and their types, and import nothing") },
    NULL,
    AS_NOTHING },
  { { "key", "COLUMN,...", N_ ("The primary key of a new table") }, "key", AS_LIST },
  { { "map", "HEADER=COLUMN,...", N_ ("Where the file's columns go") }, "target", AS_COLUMN_PAIRS },
  { { "types", "HEADER=TYPE,...", N_ ("Types in place of the inferred ones") },
    "type",
    AS_COLUMN_PAIRS },
  { { "ignore", "HEADER,...", N_ ("The file's columns to leave out") }, "ignore", AS_COLUMN_FLAGS },
  { { "date-order", "ORDER", N_ ("dmy, mdy or ymd") }, "date_order", AS_TEXT },
  { { "decimal-mark", "MARK", N_ ("point or comma") }, "decimal_mark", AS_TEXT },
  { { "time-zone", "NAME", N_ ("The zone of times that name none") }, "time_zone", AS_TEXT },
  { { "null", "TEXT,...", N_ ("What else stands for NULL, such as N/A") }, "null_values", AS_LIST },
  { { "allow-rounding", NULL, N_ ("Round values to their columns' precision") },
    "allow_rounding",
    AS_TRUE },
  { { "format", "FORMAT", N_ ("csv, jsonl or xlsx") }, "format", AS_TEXT },
  { { "encoding", "NAME", N_ ("Such as utf-8, utf-16le or windows-1250") }, "encoding", AS_TEXT },
  { { "delimiter", "NAME", N_ ("comma, semicolon, tab or pipe") }, "delimiter", AS_TEXT },
  { { "quote", "CHARACTER", N_ ("What quotes a value; empty for nothing") },
    "quote_char",
    AS_TEXT },
  { { "escape", "CHARACTER", N_ ("What comes before a quote inside quotes") },
    "escape_char",
    AS_TEXT },
  { { "sheet", "NAME", N_ ("The workbook's sheet") }, "sheet", AS_TEXT },
  { { "header-line", "N", N_ ("The line of the header") }, "header_line", AS_TEXT },
  { { "last-line", "N", N_ ("The last line to import") }, "last_line", AS_TEXT },
  { { "no-header", NULL, N_ ("The first line is a row") }, "has_header", AS_FALSE },
  { { "pad-rows", NULL, N_ ("Read what a short row lacks as empty") }, "pad_rows", AS_TRUE },
  { { "verbatim", NULL, N_ ("Keep spaces and accents exactly as they are") }, "verbatim", AS_TRUE },
};

HwOption *
arguments_dup_options (void)
{
  HwOption *options = g_new0 (HwOption, G_N_ELEMENTS (table) + 1);

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++) {
    options[i] = table[i].option;
    options[i].description = _ (options[i].description);
  }
  return options;
}

static HwJson *
ensure_entry (HwJson *arguments, const char *source)
{
  HwJson *entries = hw_json_ensure_array (arguments, "columns");
  HwJson *entry;

  for (guint i = 0; i < hw_json_length (entries); i++)
    if (hw_json_has_string (hw_json_at (entries, i), "source", source))
      return (HwJson *) hw_json_at (entries, i);
  entry = hw_json_append (entries, hw_json_new_object ());
  hw_json_set_string (entry, "source", source);
  return entry;
}

static gboolean
add_item (HwJson *arguments, gsize index, char *item, GError **error)
{
  const char *argument = table[index].argument;
  char *equals = strrchr (item, '=');

  if (table[index].form == AS_LIST) {
    hw_json_append_string (hw_json_ensure_array (arguments, argument), item);
  } else if (table[index].form == AS_COLUMN_FLAGS) {
    hw_json_set_boolean (ensure_entry (arguments, item), argument, TRUE);
  } else if (equals != NULL) {
    *equals = '\0';
    hw_json_set_string (ensure_entry (arguments, g_strchomp (item)), argument,
                        g_strchug (equals + 1));
  } else {
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("If a header has a comma in it, give the column's number instead."),
                    _ ("--%s takes %s"), table[index].option.name, table[index].option.placeholder);
  }
  return TRUE;
}

static gboolean
add_option (HwJson *arguments, gsize index, const char *value, GError **error)
{
  g_auto (GStrv) items = NULL;

  if (table[index].form == AS_TEXT) {
    hw_json_set_string (arguments, table[index].argument, value);
    return TRUE;
  }
  if (table[index].form == AS_TRUE || table[index].form == AS_FALSE) {
    hw_json_set_boolean (arguments, table[index].argument, table[index].form == AS_TRUE);
    return TRUE;
  }
  /* The comma in numeric(10,2) parts nothing. */
  items = g_regex_split_simple (",(?![^(]*\\))", value, G_REGEX_RAW, 0);
  for (GStrv item = items; *item != NULL; item++)
    if (!add_item (arguments, index, g_strstrip (*item), error))
      return FALSE;
  return TRUE;
}

HwJson *
arguments_from_options (HwCommand *command, GError **error)
{
  g_autoptr (HwJson) arguments = hw_json_new_object ();

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++) {
    const char *value = hw_command_get_option (command, table[i].option.name);

    if (value != NULL && table[i].form != AS_NOTHING && !add_option (arguments, i, value, error))
      return NULL;
  }
  return g_steal_pointer (&arguments);
}
