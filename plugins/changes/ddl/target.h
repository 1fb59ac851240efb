/* The database that is being migrated. Its connection is in no pool, so that nothing which a
 * migration sets can reach another call. No mask holds on it: that is the guard's work. */
#pragma once

#include <howdah/howdah.h>

typedef struct {
  guint lock_milliseconds;
  guint statement_seconds;
} DdlSettings;

typedef struct {
  HwPlugin *plugin;
  DdlSettings settings;
  HwProject *project; /* NULL for a database that a command knows only by its URL */
  char *url;
  GCancellable *cancellable;
  HwConnection *connection;
  gboolean direct; /* no pooler is in between */
} DdlTarget;

gboolean ddl_settings_read (HwPlugin *plugin, DdlSettings *settings, GError **error);

/* Give either @project or @url. */
DdlTarget *ddl_target_open (HwPlugin *plugin, const HwProject *project, const char *url,
                            GCancellable *cancellable, GError **error);
void ddl_target_free (DdlTarget *target);
/* Gives the connection the limits of a migration, which it also has at first. */
void ddl_target_reset_timeouts (const DdlTarget *target);
/* Runs a file of the plugin's SQL. */
HwResult *ddl_target_query (const DdlTarget *target, const char *file, gsize n_parameters,
                            const char *const *parameters, GError **error);
/* Fails on a standby, and where the owner has made the database or the role read-only. */
gboolean ddl_target_check_writable (const DdlTarget *target, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DdlTarget, ddl_target_free)
