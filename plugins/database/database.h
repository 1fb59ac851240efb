/* What the files of the database plugin share. */
#pragma once

#include <howdah/howdah.h>

gboolean database_list_tables (HwCall *call, GError **error);
gboolean database_read_schema (HwCall *call, GError **error);
gboolean database_choose_table (HwCall *call, GError **error);
gboolean database_read_table_rows (HwCall *call, GError **error);
gboolean database_validate_row_write (HwCall *call, GError **error);
gboolean database_summarize_upsert (HwCall *call, GError **error);
gboolean database_summarize_insert (HwCall *call, GError **error);
gboolean database_summarize_ignore (HwCall *call, GError **error);
gboolean database_screen_replay (HwCall *call, GError **error);
gboolean database_upsert_row (HwCall *call, GError **error);
gboolean database_insert_row (HwCall *call, GError **error);
gboolean database_insert_row_or_ignore (HwCall *call, GError **error);
