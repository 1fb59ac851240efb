/* What the files of the imports plugin share. */
#pragma once

#include "plan/plan.h"

#define FAMILY "import"
#define KIND "file_import"

/* actions.c */
/* Returns the arguments, with the `path` and the name of the file that they mean. */
HwJson *locate_file (HwCall *call, GError **error);
gboolean check_start_import (HwCall *call, GError **error);
gboolean start_import (HwCall *call, GError **error);

/* command.c */
void imports_add_command (HwPlugin *plugin);

/* load/load.c */
gboolean run_import (HwOperation *operation, GError **error);

/* preview.c */
/* Sets `file`, `columns`, `primary_key` and `notes` in @result. */
void describe_plan (const Plan *plan, HwJson *result);
gboolean preview_import (HwCall *call, GError **error);

/* tools.c */
/* Turns an operation's description into the contract's `import`. */
HwJson *present_import (const HwJson *operation);
/* Gives an error of the runner the code that the contract has for it. Returns FALSE. */
gboolean translate_error (GError **error);
/* Takes @operation, which is NULL when getting it has set the error. */
gboolean answer_with_import (HwCall *call, HwJson *operation, GError **error);
gboolean list_imports (HwCall *call, GError **error);
gboolean get_import (HwCall *call, GError **error);
gboolean check_cancel_import (HwCall *call, GError **error);
gboolean cancel_import (HwCall *call, GError **error);

/* uploads.c */
char *uploads_find (HwCall *call, const char *id, GError **error);
gboolean check_upload_import_file (HwCall *call, GError **error);
gboolean upload_import_file (HwCall *call, GError **error);
void uploads_clean_up (HwPlugin *plugin, const HwJson *description, const HwJson *parameters);
/* Copies @descriptor to its end into a file that is removed a day later at the latest. */
char *uploads_spool (HwPlugin *plugin, int descriptor, GError **error);
