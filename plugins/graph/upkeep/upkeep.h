/* Keeping a graph true to its tables. Each process maps the file and has an overlay of its own. */
#pragma once

#include "graph.h"

#include <glib/gstdio.h>

/* How a graph may be walked and shown, as of one snapshot. It is a counted box, and never changes.
 */
typedef struct {
  char *snapshot;
  guint masks_serial;
  gboolean *guarded;       /* by space: whether row-level security applies */
  GPtrArray *open_columns; /* by space: of list_open_columns() */
  gboolean *bidirectional; /* by relationship */
} Rules;

/* One file, for as long as it is in use. */
typedef struct {
  Overlay overlay;
  GStatBuf file;
  GRWLock lock;     /* over the overlay */
  GMutex following; /* so that changes are read once */

  GMutex mutex; /* over the rest */
  GStrv positions;
  Rules *rules; /* it is known to be current as of their snapshot */
  gint64 maintained_at;
  gint64 interval_read_at; /* only the task in maintenance.c uses it */
} Live;

/* The graph as one call sees it, which holds off changes until it is cleared. */
typedef struct {
  HwCall *call;
  HwConnection *connection;
  Live *live;
  const Overlay *overlay;
  const Layout *layout;
  Rules *rules;
  gboolean reads_rows; /* the caller has SCOPE_ROWS */
} View;

/* live.c */

char *dup_graph_path (HwPlugin *plugin, const char *project_id, GError **error);
/* Returns NULL if there is no sound file. The second shares it with the process's other calls. */
Live *live_open (const char *path);
Live *live_find (HwPlugin *plugin, const char *project_id);
void live_forget (HwPlugin *plugin, const char *project_id);
void live_release (Live *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Live, live_release)

/* follow.c */

/* Brings @live, which may be NULL, up to date. Fails with CODE_REBUILD_REQUIRED if that cannot be.
 */
gboolean live_refresh (Live *live, HwConnection *connection, const Inspection *inspection,
                       GError **error);

/* view.c */

/* Starts a rebuild if one is needed, and with @may_wait waits for it as hw_call_wait() does. */
gboolean view_open (View *view, HwPlugin *plugin, HwCall *call, gboolean may_wait, GError **error);
void view_clear (View *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (View, view_clear)
gboolean view_is_guarded (const View *view, guint space);
gboolean view_is_bidirectional (const View *view, const Step *step);
/* Whether the caller may see a column of @space, or filter by it. */
gboolean view_shows_column (const View *view, guint space, const char *name);
void rules_release (Rules *rules);

/* build.c */

gboolean run_build (HwOperation *operation, GError **error);
gboolean run_maintenance (HwOperation *operation, GError **error);
gboolean check_buildable (const Inspection *inspection, GError **error);
/* Removes the watches and the file. */
gboolean remove_graph (HwPlugin *plugin, const HwProject *project, HwConnection *connection,
                       GError **error);

/* scan.c */

/* Reads the tables in one snapshot. */
Base *scan_tables (HwOperation *operation, HwConnection *connection, const Inspection *inspection,
                   GError **error);
gboolean drop_watches (HwConnection *connection, const HwJson *kept, GError **error);

/* jobs.c */

/* Starts a "build" or a "maintenance". If either is at work already, that is what it returns, and
 * *started is FALSE. */
HwJson *start_job (HwPlugin *plugin, const HwProject *project, HwConnection *connection,
                   const char *kind, gboolean *started, GError **error);
/* For a call that may wait for @operation: returns FALSE, as hw_call_wait() does, while it should.
 */
gboolean await_job (HwCall *call, const HwJson *operation, GError **error);
/* Whether the last build failed so recently that another would too. Sets @error if so. */
gboolean has_just_failed (HwPlugin *plugin, const HwProject *project, const Inspection *inspection,
                          GError **error);

/* maintenance.c */

void add_upkeep (HwPlugin *plugin);
