/* What the files of the database layer share. No libpq type leaves this folder. */
#pragma once

#include "private/mask-private.h"
#include "private/pool-private.h"
#include "table-internal.h"

#include <howdah/howdah.h>
#include <libpq-fe.h>

/* Queries and results */

struct HwQuery {
  GString *sql;
  GPtrArray *parameters;
  gboolean vouched;

  /* Set by hw_page_select(). */
  guint cut_parameter; /* the number of the one that says where long values are cut, or 0 */
  gsize max_cut_cells; /* how many of a page's cells it applies to */
  gboolean paged;
};

HwQuery *hw_query_new_valist (const char *format, va_list arguments);

struct HwResult {
  PGresult *rows;
  HwType *types; /* NULL if the built-in ones are enough */
  char *masked;  /* a letter for each column, or NULL if none is masked */
};

#define HW_CELL_MASKED 'm'
#define HW_CELL_SHOWN '-'

HwType hw_result_get_type_at (const HwResult *result, guint column);

/* Connections */

struct HwConnection {
  PGconn *link;
  HwPool *pool;
  GCancellable *cancellable;

  /* Learnt when the link opens. */
  gboolean direct; /* no pooler is in between, so the session is ours */
  gboolean read_only_by_default;
  guint role_statement_milliseconds;
  guint role_lock_milliseconds;

  guint default_milliseconds;
  guint statement_milliseconds;
  guint lock_milliseconds;

  gboolean in_transaction;
  gboolean may_be_stale; /* it has lain in the pool and not been used since */
  gboolean spent;        /* it must not be lent again */
  gint64 idle_since;
  gsize arriving_bytes; /* since the last result or notice, where rows are bounded */

  GHashTable *statements; /* SQL to the name of its prepared statement */
  guint statements_made;
  GHashTable *types;
  GHashTable *harmless;      /* SQL that is known to reach no masked column */
  GHashTable *masked_tables; /* those described under masks during this loan, by their SQL */
};

HwConnection *hw_session_new (HwPool *pool, guint default_milliseconds);
gboolean hw_session_open (HwConnection *connection, GError **error);
void hw_session_free (HwConnection *connection);
/* The statement that gives one transaction our settings, or NULL if the session has them. */
char *hw_session_dup_local_settings (HwConnection *connection, gboolean read_only);
/* Forgets what was prepared and looked up, after a sign that the catalog has changed. */
void hw_session_forget (HwConnection *connection);
/* Makes the connection fit for the next borrower, or returns FALSE. */
gboolean hw_session_reset (HwConnection *connection);

/* Runs a file of the SDK's own SQL, which masks do not concern. */
HwResult *hw_connection_query_catalog (HwConnection *connection, const char *file,
                                       gsize n_parameters, const char *const *parameters,
                                       GError **error);

void hw_pool_return (HwPool *pool, HwConnection *connection);
/* NULL while it has no pattern, which may change at any moment. */
HwMaskSet *hw_pool_get_masks (const HwPool *pool);
/* As hw_project_get_masks_serial(). @set may be NULL. */
guint hw_mask_set_get_serial (const HwMaskSet *set);
/* They let the interface "masking" refresh the masks on the connection. */
gboolean hw_masks_prepare_loan (HwConnection *connection, GError **error);
void hw_masks_end_loan (HwConnection *connection);
/* A table's description, if it is fresh enough, or NULL. */
HwTable *hw_pool_find_table (HwPool *pool, const char *key);
void hw_pool_keep_table (HwPool *pool, const char *key, HwTable *table);

/* One round trip: describe @shape_sql, run @sql, or both. */
typedef struct {
  const char *shape_sql;
  const PGresult *expected_shape;
  const char *stamp_sql; /* run in between, if there is an expected_stamp */
  const char *expected_stamp;
  const char *sql;
  gsize n_parameters;
  const char *const *parameters;
  gboolean prepare;
  gboolean vouched;
  HwRowFunc row_func;
  gpointer row_data;
  HwType *row_types;
  /* If set, it runs in a read-only transaction that is rolled back, and this gets a PGresult for
   * each of its first max_rows rows. */
  GPtrArray *kept;
  guint max_rows;

  /* Filled in; see hw_round_trip_clear(). */
  PGresult *shape;
  PGresult *rows;
  gboolean delivered;
  gboolean dropped; /* rows that were not kept */
  char *masked;     /* as in HwResult */
} HwRoundTrip;

gboolean hw_round_trip_run (HwConnection *connection, HwRoundTrip *trip, GError **error);
/* The same for a plugin's SQL, which masks may refuse or leave their mark on. */
gboolean hw_round_trip_run_masked (HwConnection *connection, HwRoundTrip *trip, GError **error);
/* The same where a caller gives the values. It also refuses to compute with a masked column. */
gboolean hw_round_trip_run_for_caller (HwConnection *connection, HwRoundTrip *trip, GError **error);
/* Only the refusal, for a statement that returns no rows and is sent some other way. */
gboolean hw_masks_check_statement (HwConnection *connection, const char *sql, GError **error);
void hw_round_trip_clear (HwRoundTrip *trip);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwRoundTrip, hw_round_trip_clear)

/* Runs statements by the simple protocol, and returns the last one's result. */
PGresult *hw_round_trip_script (HwConnection *connection, const char *script,
                                GCancellable *cancellable, GError **error);
/* The same, for statements whose result is of no interest. */
gboolean hw_round_trip_say (HwConnection *connection, const char *script, GCancellable *cancellable,
                            GError **error);

/* SQL's text. Each returns what follows, or @text itself if no such thing begins there. */

gboolean hw_scan_is_name_byte (char byte);
const char *hw_scan_word (const char *text);
const char *hw_scan_comment (const char *text);
/* @text is at the opening quote. @content may be NULL. */
const char *hw_scan_quoted (const char *text, gboolean escapes, GString *content);
/* The name as PostgreSQL reads it, of a word or a quoted name that ends at @end. */
char *hw_scan_dup_name (const char *text, const char *end);

/* The wire */

typedef struct {
  HwConnection *connection;
  GCancellable *cancellable;
  gint64 deadline;
  gint64 cancel_at; /* when it counts as cancelled, or 0 */
  guint cancels_sent;
  guint64 reads;
  gboolean bounds_rows; /* to HW_MAX_ROW_BYTES */
  gboolean overflowed;
} HwWait;

/* libpq holds a row twice before anyone sees it. */
#define HW_MAX_ROW_BYTES ((gsize) 8 * 1024 * 1024)

HwWait hw_wait_begin (HwConnection *connection, GCancellable *cancellable);
/* Cancels the statement if that is due. FALSE means that waiting is of no more use. */
gboolean hw_wait_heed (HwWait *wait);
/* Waits until PQgetResult() will not block. FALSE means that the link is no longer usable. */
gboolean hw_wait_for_result (HwWait *wait);
/* PQgetResult(), but a row beyond the bound spends the connection and gives NULL. */
PGresult *hw_wait_take_result (HwWait *wait);
/* Words the failure in @result, or else that of the link. */
gboolean hw_wait_fail (const HwWait *wait, const PGresult *result, GError **error);
char *hw_link_dup_message (PGconn *link);
/* PQconsumeInput() of at most 64 KiB, which are added to @count. @link must have sent all. */
gboolean hw_link_consume_portion (PGconn *link, gsize *count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PGresult, PQclear)
