/* One call's transaction in the project's database. Whatever is worked out in it lasts as long as
 * the session, which frees it all at once. */
#pragma once

#include <howdah/howdah.h>

/* A caller without it is shown counts in place of rows. */
#define READING_SCOPE "mcp:rows:read"

/* The group [changes]. */
typedef struct {
  guint max_rows;
  guint undo_days;
  guint undo_rows;
  guint undo_bytes;
  guint total_bytes;
  guint history_days;
  guint statement_seconds;
} Settings;

typedef struct {
  HwCall *call;
  HwConnection *connection;
  const Settings *settings;
  gboolean writing;
  gboolean optimistic;  /* rows that nothing else hangs on are not locked ahead of their write */
  const char *database; /* its identity */
  const HwJson *text_settings; /* PostgreSQL's settings that decide how a value reads as text */
  GPtrArray *relations;        /* those that have been described */
  GArray *belongings;
} Session;

/* @access is HW_ACCESS_SNAPSHOT or HW_ACCESS_WRITE. */
Session *session_begin (HwCall *call, HwAccess access, GError **error);
/* Rolls back what was not committed. */
void session_free (Session *session);

/* These return what they are given or make, which the session then owns. */
gpointer session_own (Session *session, gpointer data, GDestroyNotify destroy);
const char *session_keep (Session *session, const char *text);
const char *session_format (Session *session, const char *format, ...) G_GNUC_PRINTF (2, 3);
const char *session_count_rows (Session *session, gint64 count);
GPtrArray *session_new_list (Session *session);
HwJson *session_own_json (Session *session, HwJson *value);
#define session_new(session, Type, count)                                                          \
  ((Type *) session_own (session, g_new0 (Type, count), g_free))

/* Runs a file of the plugin's in the project's database. The session owns the result. */
const HwResult *session_ask (Session *session, const char *file, gsize n_parameters,
                             const char *const *parameters, GError **error);
/* Runs @query past the masks, since an undo needs masked values too. So a result may reach the
 * caller only through an HwPage or as a count. The session owns it. */
const HwResult *session_run (Session *session, HwQuery *query, GError **error);
/* The same, but if PostgreSQL refuses @query, *result is NULL and the transaction goes on. */
gboolean session_try (Session *session, HwQuery *query, const HwResult **result, GError **error);
/* Puts the text settings of another session in force. Call it before describing any table. */
gboolean session_adopt_settings (Session *session, const HwJson *text_settings, GError **error);
gboolean session_may_show_rows (Session *session);
/* Puts *error into the terms of rows, unless it is so already, and leaves out the values that the
 * caller may not see. Returns FALSE. */
gboolean session_translate_error (HwCall *call, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Session, session_free)
