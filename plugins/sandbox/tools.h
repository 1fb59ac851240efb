/* The tools, each a ToolFunc. */
#pragma once

#include "sandbox.h"

#define TOOL_COUNT 27

/* servers/tools.c */
gboolean list_profiles (Job *job, GError **error);
gboolean ensure_postgres (Job *job, GError **error);
/* servers/doctor.c */
gboolean doctor (Job *job, GError **error);

/* lifecycle/extensions.c */
gboolean list_extensions (Job *job, GError **error);
/* lifecycle/tools.c */
gboolean create_database (Job *job, GError **error);
gboolean delete_database (Job *job, GError **error);
gboolean get_connection_string (Job *job, GError **error);
/* lifecycle/inventory.c */
gboolean list_databases (Job *job, GError **error);
gboolean cleanup_expired (Job *job, GError **error);

/* schema/sql.c */
gboolean run_sql (Job *job, GError **error);
/* schema/explain.c */
gboolean explain_query (Job *job, GError **error);
/* schema/digest.c */
gboolean describe_schema (Job *job, GError **error);
gboolean schema_digest (Job *job, GError **error);
gboolean schema_diff (Job *job, GError **error);
/* schema/snapshots.c */
gboolean create_schema_snapshot (Job *job, GError **error);
gboolean list_schema_snapshots (Job *job, GError **error);
gboolean diff_schema_snapshot (Job *job, GError **error);
gboolean delete_schema_snapshot (Job *job, GError **error);

/* copy/clone.c */
gboolean clone_database (Job *job, GError **error);
/* copy/templates.c */
gboolean create_template_from_sandbox (Job *job, GError **error);
gboolean create_sandbox_from_template (Job *job, GError **error);
gboolean list_templates (Job *job, GError **error);
gboolean delete_template (Job *job, GError **error);

/* repo/tools.c */
gboolean prepare_for_repo (Job *job, GError **error);
gboolean run_repo_command (Job *job, GError **error);
gboolean seed_database (Job *job, GError **error);
gboolean validate_schema_change (Job *job, GError **error);
