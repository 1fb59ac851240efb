#include "database-resources.h"
#include "database.h"

static const HwHandler handlers[] = {
  { "list_tables", database_list_tables },
  { "read_schema", database_read_schema },
  { "choose_table", database_choose_table },
  { "read_table_rows", database_read_table_rows },
  { "validate_row_write", database_validate_row_write },
  { "summarize_upsert", database_summarize_upsert },
  { "summarize_insert", database_summarize_insert },
  { "summarize_ignore", database_summarize_ignore },
  { "screen_replay", database_screen_replay },
  { "upsert_row", database_upsert_row },
  { "insert_row", database_insert_row },
  { "insert_row_or_ignore", database_insert_row_or_ignore },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "database", .summary = "Tables and their rows",
                  .get_resource = database_get_resource, .handlers = handlers)
