/* Delimited text as an import reads it, and what it concludes about each column. */
#include "plan/survey.h"
#include "values/moment.h"
#include "values/number.h"

#include <glib/gstdio.h>

typedef struct {
  HwJson *arguments;
  Options options;
  Input input;
} File;

static void
close_file (File *file)
{
  input_clear (&file->input);
  hw_json_free (file->arguments);
  g_free (file);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (File, close_file)

/* @arguments are those of start_import, as JSON. */
static File *
open_file (const char *content, const char *arguments)
{
  File *file = g_new0 (File, 1);
  g_autofree char *path = NULL;

  g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
  g_assert_true (
      g_file_set_contents_full (path, content, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  file->arguments = hw_json_parse (arguments, -1, NULL);
  hw_json_set_string (file->arguments, "target_schema", "public");
  hw_json_set_string (file->arguments, "target_table", "t");
  g_assert_true (options_read (&file->options, file->arguments, NULL));
  g_assert_true (input_open (&file->input, path, &file->options, NULL, NULL));
  g_assert_cmpint (g_unlink (path), ==, 0);
  return file;
}

/* In @expected each cell is in brackets, a slash parts the rows, and a bad row is "!" and its line.
 */
static void
assert_rows (const char *content, const char *arguments, const char *expected)
{
  g_autoptr (File) file = open_file (content, arguments);
  g_autoptr (GError) error = NULL;
  g_autoptr (Rows) rows = rows_open (&file->input, NULL, &error);
  g_autoptr (GString) shown = g_string_new (NULL);

  g_assert_no_error (error);
  for (guint i = 0; i < rows_get_heading (rows)->names->len; i++)
    g_string_append_printf (shown, "[%s]", (const char *) rows_get_heading (rows)->names->pdata[i]);
  for (const Record *row = rows_next (rows, &error); row != NULL; row = rows_next (rows, &error)) {
    g_string_append_c (shown, '/');
    if (row->fault != NULL)
      g_string_append_printf (shown, "!%" G_GUINT64_FORMAT, row->line);
    for (guint i = 0; row->fault == NULL && i < row->count; i++)
      g_string_append_printf (shown, "[%s]", row->cells[i].text);
  }
  g_assert_no_error (error);
  g_assert_cmpstr (shown->str, ==, expected);
}

static void
test_delimiters (void)
{
  assert_rows ("a,b\n1,2\n", "{}", "[a][b]/[1][2]");
  assert_rows ("a;b\n1,5;2,5\n3,5;4\n", "{}", "[a][b]/[1,5][2,5]/[3,5][4]");
  assert_rows ("a\tb\nx, y\tz\n", "{}", "[a][b]/[x, y][z]");
  assert_rows ("a|b\n1|2\n", "{}", "[a][b]/[1][2]");
  assert_rows ("sep=;\na;b\n1;2\n", "{}", "[a][b]/[1][2]");
  assert_rows ("a,b;c\n1,2;3\n", "{\"delimiter\":\"semicolon\"}", "[a_b][c]/[1,2][3]");
}

static void
test_line_ends (void)
{
  assert_rows ("a,b\r\n1,2\r\n3,4\r\n", "{}", "[a][b]/[1][2]/[3][4]");
  assert_rows ("a,b\r1,2\r3,4\r", "{}", "[a][b]/[1][2]/[3][4]");
  assert_rows ("a,b\n1,2\n\n3,4", "{}", "[a][b]/[1][2]/[3][4]");
}

static void
test_quoting (void)
{
  assert_rows ("a,b\n\"x,y\",\"say \"\"hi\"\"\"\n", "{}", "[a][b]/[x,y][say \"hi\"]");
  assert_rows ("a,b\n\"one\ntwo\",\"\"\n", "{}", "[a][b]/[one\ntwo][]");
  assert_rows ("a,b\n5\" nail,x\n", "{}", "[a][b]/[5\" nail][x]");
  assert_rows ("a,b\n\" x \",\"\"\"\"\n", "{}", "[a][b]/[ x ][\"]");
  assert_rows ("a,b\n'x,y',1\n", "{\"quote_char\":\"'\"}", "[a][b]/[x,y][1]");
  assert_rows ("a,b\n\"x\\\"y\",1\n", "{\"escape_char\":\"\\\\\"}", "[a][b]/[x\"y][1]");
  assert_rows ("a,b\n\"x,1\n", "{\"quote_char\":\"\"}", "[a][b]/[\"x][1]");
}

static void
test_encodings (void)
{
  assert_rows ("\xEF\xBB\xBFname,n\né,1\n", "{}", "[name][n]/[é][1]");
  assert_rows ("name,n\ncaf\xE9 cr\xE8me,1\n", "{}", "[name][n]/[café crème][1]");
}

/* A bad row is reported by the line on which it begins, and the next is read all the same. */
static void
test_ragged_rows (void)
{
  const char *content = "a,b,c\n1,\"x\ny\",3\n4,5\n6,7,8,9\n1,2,3\n4,5,6\n";

  assert_rows (content, "{}", "[a][b][c]/[1][x\ny][3]/!4/!5/[1][2][3]/[4][5][6]");
  assert_rows (content, "{\"pad_rows\":true}",
               "[a][b][c]/[1][x\ny][3]/[4][5][]/!5/[1][2][3]/[4][5][6]");
}

static void
test_headers (void)
{
  assert_rows ("Unit Price,unit price\n1,2\n", "{}", "[unit_price][unit_price_2]/[1][2]");
  assert_rows ("1,2\n3,4\n", "{\"has_header\":false}", "[column_1][column_2]/[1][2]/[3][4]");
  assert_rows ("x,y\na,b\n1,2\n3,4\n", "{\"header_line\":2,\"last_line\":3}", "[a][b]/[1][2]");
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, survey_clear)

typedef guint64 (*SettleFunc) (const Survey *survey, guint source, guint *candidates);

/* For the first column. A line of 0 means that no value is left ambiguous. */
static void
assert_settled (const char *content, SettleFunc settle, guint candidates, guint expected,
                guint64 line)
{
  g_autoptr (File) file = open_file (content, "{}");
  g_auto (Survey) survey = { 0 };

  g_assert_true (survey_open (&survey, &file->input, NULL, NULL));
  g_assert_true (survey_read (&survey, G_MAXUINT64, NULL));
  g_assert_cmpuint (settle (&survey, 0, &candidates), ==, line);
  g_assert_cmpuint (candidates, ==, expected);
}

static void
test_decimal_marks (void)
{
  assert_settled ("a,b\n1.234,x\n", survey_settle_marks, MARK_ANY, MARK_POINT, 0);
  assert_settled ("a;b\n1.234;x\n2,5;y\n", survey_settle_marks, MARK_ANY, MARK_COMMA, 0);
  /* Another column may tell. */
  assert_settled ("a;b\n1.234;2,5\n", survey_settle_marks, MARK_ANY, MARK_COMMA, 0);
  assert_settled ("a;b\n7;x\n1.234;y\n", survey_settle_marks, MARK_ANY, MARK_ANY, 3);
}

static void
test_date_orders (void)
{
  const guint either = ORDER_DMY | ORDER_MDY;

  assert_settled ("a,b\n01/02/2031,x\n13/02/2031,y\n", survey_settle_orders, ORDER_ANY, ORDER_DMY,
                  0);
  assert_settled ("a,b\n01/02/2031,02/13/2031\n", survey_settle_orders, ORDER_ANY, ORDER_MDY, 0);
  /* The same day in either order needs no choice. */
  assert_settled ("a,b\n02/02/2031,x\n", survey_settle_orders, ORDER_ANY, either, 0);
  assert_settled ("a,b\n02/02/2031,x\n01/02/2031,y\n", survey_settle_orders, ORDER_ANY, either, 3);
}

static void
test_codes_are_not_numbers (void)
{
  g_autoptr (File) file = open_file ("amount,postcode,mixed\n10,01234,1\n-2.5,98765,x\n", "{}");
  g_auto (Survey) survey = { 0 };

  g_assert_true (survey_open (&survey, &file->input, NULL, NULL));
  g_assert_true (survey_read (&survey, G_MAXUINT64, NULL));
  g_assert_true (evidence_shows_numbers (survey_get (&survey, 0), &file->options));
  g_assert_false (evidence_shows_numbers (survey_get (&survey, 1), &file->options));
  g_assert_false (evidence_shows_numbers (survey_get (&survey, 2), &file->options));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/csv/delimiters", test_delimiters);
  g_test_add_func ("/csv/line-ends", test_line_ends);
  g_test_add_func ("/csv/quoting", test_quoting);
  g_test_add_func ("/csv/encodings", test_encodings);
  g_test_add_func ("/csv/ragged-rows", test_ragged_rows);
  g_test_add_func ("/csv/headers", test_headers);
  g_test_add_func ("/import-plan/decimal-marks", test_decimal_marks);
  g_test_add_func ("/import-plan/date-orders", test_date_orders);
  g_test_add_func ("/import-plan/codes-are-not-numbers", test_codes_are_not_numbers);
  return g_test_run ();
}
