/* The handlers that the manifests name. */
#pragma once

#include <howdah/howdah.h>

gboolean check_preflight (HwCall *call, GError **error);
gboolean preflight_source (HwCall *call, GError **error);
gboolean get_synchronized_project_preflight (HwCall *call, GError **error);
gboolean list_synchronized_source_tables (HwCall *call, GError **error);
gboolean check_selection (HwCall *call, GError **error);
gboolean select_synchronized_tables (HwCall *call, GError **error);
gboolean check_creation (HwCall *call, GError **error);
gboolean create_synchronized_project (HwCall *call, GError **error);
gboolean get_synchronization_status (HwCall *call, GError **error);
gboolean check_control (HwCall *call, GError **error);
gboolean control_synchronization (HwCall *call, GError **error);
gboolean check_reconnection (HwCall *call, GError **error);
gboolean reconnect_synchronization (HwCall *call, GError **error);
gboolean check_acceptance (HwCall *call, GError **error);
gboolean accept_synchronized_row_security (HwCall *call, GError **error);
