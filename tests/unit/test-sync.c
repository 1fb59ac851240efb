/* A sync's record and its stored form. The store refuses a change unless the columns that are sent
 * with it equal its own, so a record that came back altered could never be changed again. */
#include "replica/record.h"

#define COMPARED                                                                                   \
  (FIELD_GENERATION | FIELD_BEGUN | FIELD_MIRROR | FIELD_DEFERRED | FIELD_WITHHELD | FIELD_MADE)

/* JSON with single quotes, which are easier to read in C. */
static HwJson *
parse (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  HwJson *value = hw_json_parse (json, -1, NULL);

  g_assert_nonnull (value);
  return value;
}

static void
assert_columns (const Record *record, Fields fields, const HwJson *expected)
{
  g_autoptr (HwJson) columns = record_to_json (record, fields);
  g_autofree char *written = hw_json_to_string (columns, HW_JSON_CANONICAL);
  g_autofree char *wanted = hw_json_to_string (expected, HW_JSON_CANONICAL);

  g_assert_cmpstr (written, ==, wanted);
}

static void
test_round_trip (void)
{
  g_autoptr (HwJson) row = parse (
      "{'secret': 'sealed', 'source': {'host': 'db'}, 'desired_state': 'paused', 'generation': 7,"
      " 'wanted': 3, 'begun': 2, 'copied': 1, 'mirror': [{'schema_name': 's', 'table_name': 't'}],"
      " 'chores': [{'schema_name': 's', 'table_name': 't', 'column': 'a', 'task': 'fill', 'after': "
      "5000000000},"
      " {'schema_name': 's', 'table_name': 't', 'column': 'b', 'task': 'drop'}],"
      " 'copy_slots': '^pg_1$', 'copies_known': true, 'restored': true,"
      " 'progress': {'state': 'catching_up', 'goal': 0, 'mark': 0, 'errors': 4, 'strikes': 2, "
      "'absent_since': 99,"
      " 'stand': {'confirmed': 10, 'decoded': 11, 'sender': 12, 'errors': 13, 'moving': true}},"
      " 'failure': {'code': 'SYNC_RESNAPSHOT_REQUIRED', 'message': 'm', 'hint': 'h', 'variant': "
      "'v',"
      " 'retryable': true, 'details': {'table_name': 't'}, 'stage': 'retention'},"
      " 'accepted': {'unlimited_wal': true, 'row_security': []}, 'withheld': [],"
      " 'made': {'name': 'n', 'origin': '1/2', 'publication': '3'}}");
  g_autoptr (Record) record = record_from_json (row);

  g_assert_cmpint (record->desired_state, ==, DESIRED_PAUSED);
  g_assert_cmpint (record->progress.state, ==, STATE_CATCHING_UP);
  g_assert_cmpint (record->failure->stage, ==, STAGE_RETENTION);
  g_assert_cmpint (record->failure->kind, ==, FAILURE_NEEDS_SNAPSHOT);
  assert_columns (record, ALL_FIELDS, row);
}

/* A new sync has made nothing yet, while nobody knows what one of release 1.1 has made. */
static void
test_unknown_ownership (void)
{
  g_autoptr (HwJson) old_row =
      parse ("{'generation': 1, 'begun': 1, 'mirror': [], 'chores': [], 'withheld': []}");
  g_autoptr (HwJson) new_row = hw_json_copy (old_row);
  g_autoptr (Record) old = record_from_json (old_row);
  g_autoptr (Record) fresh = NULL;

  g_assert_null (old->made);
  hw_json_set (old_row, "made", hw_json_new_null ());
  assert_columns (old, COMPARED, old_row);

  hw_json_set_object (new_row, "made");
  fresh = record_from_json (new_row);
  assert_columns (fresh, COMPARED, new_row);
}

static void
test_update (void)
{
  g_autoptr (HwJson) row =
      parse ("{'generation': 4, 'made': {'name': 'n', 'origin': '1/2'},"
             " 'failure': {'code': 'X', 'stage': 'preparing'}, 'progress': {'goal': 8}}");
  g_autoptr (HwJson) expected =
      parse ("{'generation': 4, 'made': {'name': 'n'}, 'failure': null, 'progress': {}}");
  g_autoptr (Record) record = record_from_json (row);
  Ownership borrowed = { .name = record->made->name };
  Record changes = { .made = &borrowed, .generation = 5 };
  Fields changed = FIELD_MADE | FIELD_FAILURE | FIELD_PROGRESS;

  record_update (record, &changes, changed);
  assert_columns (record, changed | FIELD_GENERATION, expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sync/record/round-trip", test_round_trip);
  g_test_add_func ("/sync/record/unknown-ownership", test_unknown_ownership);
  g_test_add_func ("/sync/record/update", test_update);
  return g_test_run ();
}
