/* What each tool that writes tells the person who is asked to approve it. Each is a ToolFunc that
 * changes nothing. */
#pragma once

#include "sandbox.h"

gboolean summarize_ensure_postgres (Job *job, GError **error);
gboolean summarize_create_database (Job *job, GError **error);
gboolean summarize_clone_database (Job *job, GError **error);
gboolean summarize_delete_database (Job *job, GError **error);
gboolean summarize_get_connection_string (Job *job, GError **error);
gboolean summarize_cleanup_expired (Job *job, GError **error);
gboolean summarize_run_sql (Job *job, GError **error);
gboolean summarize_create_schema_snapshot (Job *job, GError **error);
gboolean summarize_delete_schema_snapshot (Job *job, GError **error);
gboolean summarize_create_template (Job *job, GError **error);
gboolean summarize_create_from_template (Job *job, GError **error);
gboolean summarize_delete_template (Job *job, GError **error);
gboolean summarize_prepare_for_repo (Job *job, GError **error);
gboolean summarize_run_repo_command (Job *job, GError **error);
gboolean summarize_seed_database (Job *job, GError **error);
gboolean summarize_validate_schema_change (Job *job, GError **error);
