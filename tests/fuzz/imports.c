/* A file of any format, read as an import reads it, with its numbers and dates. */
#include "fuzz.h"
#include "read/rows.h"
#include "values/moment.h"
#include "values/number.h"

static void
read_cell (const Cell *cell)
{
  g_autoptr (GString) output = g_string_new (NULL);
  Number number;
  Moment moment;

  g_assert_true (g_utf8_validate (cell->text, cell->length, NULL));
  g_assert_cmpint (cell->text[cell->length], ==, '\0');
  for (guint mark = MARK_POINT; mark <= MARK_COMMA; mark++)
    if (number_parse (&number, cell->text, cell->length) && (number.marks & mark) != 0) {
      number_write (&number, mark, output);
      number_write_whole (&number, mark, output);
    }
  if (moment_parse (&moment, cell->text, cell->length) && moment.orders != 0)
    moment_write (&moment, moment.orders, output);
}

static void
fuzz_file (const char *text, gsize size)
{
  const Options options = { .filename = "",
                            .schema = "public",
                            .table = "t",
                            .quote = '"',
                            .marks = MARK_ANY,
                            .orders = ORDER_ANY };
  g_autoptr (GError) error = NULL;
  g_auto (Input) input = { 0 };
  g_autoptr (Rows) rows = NULL;

  g_assert_true (input_open (&input, put_file ("input", text, size), &options, NULL, NULL));
  rows = rows_open (&input, NULL, &error);
  g_assert_true ((rows == NULL) == (error != NULL));
  if (rows == NULL)
    return;
  for (const Record *record = rows_next (rows, &error); record != NULL;
       record = rows_next (rows, &error))
    for (guint i = 0; record->fault == NULL && i < record->count; i++)
      read_cell (&record->cells[i]);
}

const Target targets[] = { { "csv", fuzz_file }, { "xlsx", fuzz_file }, { NULL, NULL } };
