#include "options.h"
#include "values/moment.h"
#include "values/number.h"

typedef struct {
  const char *name;
  guint value;
} Choice;

static const Choice modes[] = { { "append_existing", MODE_APPEND },
                                { "replace_existing", MODE_REPLACE },
                                { NULL, MODE_CREATE } };
static const Choice marks[] = { { "point", MARK_POINT },
                                { "comma", MARK_COMMA },
                                { NULL, MARK_ANY } };
static const Choice orders[] = {
  { "dmy", ORDER_DMY }, { "mdy", ORDER_MDY }, { "ymd", ORDER_YMD }, { NULL, ORDER_ANY }
};
static const Choice delimiters[] = {
  { "comma", ',' }, { ",", ',' },    { "semicolon", ';' }, { ";", ';' }, { "tab", '\t' },
  { "\t", '\t' },   { "\\t", '\t' }, { "pipe", '|' },      { "|", '|' }, { NULL, 0 },
};

static guint
choose (const Choice *choice, const char *name)
{
  while (choice->name != NULL && g_strcmp0 (choice->name, name) != 0)
    choice++;
  return choice->value;
}

static gboolean
read_character (const HwJson *arguments, const char *name, char *character, GError **error)
{
  const char *text = hw_json_get_string (arguments, name);

  if (text == NULL)
    return TRUE;
  *character = text[0];
  if (text[0] == '\0' || (g_ascii_ispunct (text[0]) && strchr (",;|", text[0]) == NULL))
    return TRUE;
  return hw_fail_field (error, HW_CODE_VALIDATION, name,
                        "Give one ASCII punctuation mark that is no delimiter, or nothing.",
                        "%s cannot be that character", name);
}

gboolean
options_read (Options *options, const HwJson *arguments, GError **error)
{
  const char *delimiter = hw_json_get_string (arguments, "delimiter");
  const HwJson *has_header = hw_json_get (arguments, "has_header");

  *options = (Options){
    .filename = hw_json_get_string (arguments, "original_filename") ?: "",
    .schema = hw_json_get_string (arguments, "target_schema"),
    .table = hw_json_get_string (arguments, "target_table"),
    .mode = choose (modes, hw_json_get_string (arguments, "mode")),
    .key = hw_json_get (arguments, "key"),
    .columns = hw_json_get (arguments, "columns"),
    .format = hw_json_get_string (arguments, "format"),
    .encoding = hw_json_get_string (arguments, "encoding"),
    .sheet = hw_json_get_string (arguments, "sheet"),
    .delimiter = (char) choose (delimiters, delimiter),
    .quote = '"',
    .no_header = has_header != NULL && !hw_json_as_boolean (has_header),
    .header_line = hw_json_get_integer (arguments, "header_line"),
    .last_line = hw_json_get_integer (arguments, "last_line"),
    .pad_rows = hw_json_get_boolean (arguments, "pad_rows"),
    .verbatim = hw_json_get_boolean (arguments, "verbatim"),
    .marks = choose (marks, hw_json_get_string (arguments, "decimal_mark")),
    .orders = choose (orders, hw_json_get_string (arguments, "date_order")),
    .allow_rounding = hw_json_get_boolean (arguments, "allow_rounding"),
    .time_zone = hw_json_get_string (arguments, "time_zone"),
    .null_values = hw_json_get (arguments, "null_values"),
  };
  if (delimiter != NULL && options->delimiter == '\0')
    return hw_fail_field (error, "CSV_DELIMITER_UNSUPPORTED", "delimiter",
                          "Choose comma, semicolon, tab or pipe.", "that delimiter is not known");
  /* PostgreSQL would cut a longer name short, and so make or find another table. */
  if (strlen (options->schema) > 63 || strlen (options->table) > 63)
    return hw_fail_field (error, "IDENTIFIER_INVALID", "target_table", "Choose a shorter one.",
                          "the name of a table or schema may have at most 63 bytes");
  if (!read_character (arguments, "quote_char", &options->quote, error))
    return FALSE;
  return read_character (arguments, "escape_char", &options->escape, error);
}
