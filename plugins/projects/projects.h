/* What the files of the projects plugin share. */
#pragma once

#include <howdah/howdah.h>

extern const HwHandler projects_handlers[];

void projects_add_commands (HwPlugin *plugin);

/* capacity.c */
gboolean preview_capacity_upgrade (HwCall *call, GError **error);
gboolean check_capacity_upgrade_quote (HwCall *call, GError **error);
gboolean create_capacity_upgrade_quote (HwCall *call, GError **error);
gboolean check_project_capacity_upgrade (HwCall *call, GError **error);
gboolean upgrade_project_capacity (HwCall *call, GError **error);

/* operations.c */
gboolean list_operations (HwCall *call, GError **error);
gboolean get_operation (HwCall *call, GError **error);
gboolean wait_for_operation (HwCall *call, GError **error);
gboolean check_cancel_operation (HwCall *call, GError **error);
gboolean cancel_operation (HwCall *call, GError **error);
gboolean check_retry_operation (HwCall *call, GError **error);
gboolean retry_operation (HwCall *call, GError **error);

/* psql.c */
void projects_add_psql (HwPlugin *plugin);

/* summaries.c */
gboolean summarize_creation (HwCall *call, GError **error);
gboolean summarize_provisioning (HwCall *call, GError **error);
gboolean summarize_attachment (HwCall *call, GError **error);
gboolean summarize_pause (HwCall *call, GError **error);
gboolean summarize_restoration (HwCall *call, GError **error);
gboolean summarize_deletion (HwCall *call, GError **error);
