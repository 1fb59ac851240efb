/* A pool of connections to one database. It connects on demand, so a database that is down costs
 * nothing until it is asked for, and works again as soon as it is back. */
#include "pool.h"
#include "private/extension-private.h"

#define PATIENCE (10 * G_TIME_SPAN_SECOND)
#define CANCEL_CHECK_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
#define CROWDED_PAUSE G_TIME_SPAN_SECOND
#define TABLE_LIFETIME G_TIME_SPAN_SECOND
#define MAX_TABLES 256
#define ONCE_MILLISECONDS 60000
#define SURPLUS_IDLE_TIME G_TIME_SPAN_SECOND

/* Whether a quarter is still free of what the server, the database and the role each allow. */
static const char room_sql[] =
    "SELECT pg_catalog.bool_and (4 * used <= 3 * allowed) FROM ("
    " SELECT pg_catalog.sum (numbackends), pg_catalog.current_setting ('max_connections')::int"
    " FROM pg_catalog.pg_stat_database"
    " UNION ALL SELECT pg_catalog.pg_stat_get_db_numbackends (oid), datconnlimit"
    " FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database ()"
    " UNION ALL SELECT (SELECT pg_catalog.count (*) FROM pg_catalog.pg_stat_activity"
    " WHERE usename = rolname), rolconnlimit FROM pg_catalog.pg_roles WHERE rolname = session_user"
    ") AS bound (used, allowed) WHERE allowed >= 0";

HwPool *
hw_pool_new (HwPoolLimits limits, HwUrlFunc dup_url, gpointer data, GDestroyNotify destroy)
{
  HwPool *pool = g_atomic_rc_box_new0 (HwPool);

  pool->limits = limits;
  pool->dup_url = dup_url;
  pool->url_data = data;
  pool->destroy_url_data = destroy;
  pool->tables =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) hw_table_unref);
  g_mutex_init (&pool->mutex);
  g_cond_init (&pool->changed);
  return pool;
}

void
hw_pool_set_surplus (HwPool *pool, guint count)
{
  pool->surplus = count;
  pool->serves_slow_calls = count > 0;
}

HwPool *
hw_pool_ref (HwPool *pool)
{
  return g_atomic_rc_box_acquire (pool);
}

static void
clear_pool (gpointer data)
{
  HwPool *pool = data;

  hw_pool_leave_group (pool);
  g_queue_clear_full (&pool->idle, (GDestroyNotify) hw_session_free);
  g_hash_table_unref (pool->tables);
  g_clear_pointer (&pool->masks, hw_mask_set_unref);
  g_clear_error (&pool->last_failure);
  if (pool->destroy_url_data != NULL)
    pool->destroy_url_data (pool->url_data);
  g_mutex_clear (&pool->mutex);
  g_cond_clear (&pool->changed);
}

void
hw_pool_unref (HwPool *pool)
{
  g_atomic_rc_box_release_full (pool, clear_pool);
}

char *
hw_pool_dup_url (HwPool *pool, GError **error)
{
  return pool->dup_url (pool->url_data, error);
}

void
hw_pool_set_masks (HwPool *pool, HwMaskSet *set)
{
  pool->masks = g_atomic_rc_box_acquire (set);
}

HwMaskSet *
hw_pool_get_masks (const HwPool *pool)
{
  return hw_mask_set_get_serial (pool->masks) != 0 ? pool->masks : NULL;
}

void
hw_pool_close_oldest (HwPool *pool)
{
  hw_session_free (g_queue_pop_tail (&pool->idle));
  pool->open--;
  hw_pool_free_place (pool);
}

/* libpq has no SQLSTATE for a failed login, so a server that speaks no English is not understood.
 */
static gboolean
is_server_full (const GError *failure)
{
  return strstr (failure->message, "too many clients") != NULL
         || strstr (failure->message, "remaining connection slots") != NULL;
}

/* The server's last connections are for the application that owns the database. */
static gboolean
leaves_room (HwConnection *connection)
{
  g_autoptr (PGresult) room =
      hw_round_trip_script (connection, room_sql, connection->cancellable, NULL);

  return room != NULL && strcmp (PQgetvalue (room, 0, 0), "t") == 0;
}

/* Called with the lock, which it gives up meanwhile. */
static void
grow (HwPool *pool, GCancellable *cancellable)
{
  HwConnection *connection = hw_session_new (pool, pool->limits.statement_milliseconds);
  gboolean is_surplus = pool->open >= pool->limits.size;
  GError *failure = NULL;

  pool->connecting = TRUE;
  g_mutex_unlock (&pool->mutex);
  connection->cancellable = cancellable;
  if (!hw_session_open (connection, &failure) || (is_surplus && !leaves_room (connection)))
    g_clear_pointer (&connection, hw_session_free);
  g_mutex_lock (&pool->mutex);
  pool->connecting = FALSE;

  if (connection == NULL)
    hw_pool_free_place (pool);
  if (connection != NULL) {
    pool->open++;
    connection->idle_since = g_get_monotonic_time ();
    g_queue_push_head (&pool->idle, connection);
  } else if (failure == NULL) {
    pool->crowded_until = g_get_monotonic_time () + CROWDED_PAUSE;
  } else if (hw_error_is (failure, HW_CODE_CANCELLED)) {
    g_error_free (failure);
  } else if (is_server_full (failure) && pool->open == 0 && pool->group != NULL
             && g_atomic_int_get (&pool->group->open) > 0) {
    /* The places are probably the other pools', which can give one up now or in a moment. */
    g_error_free (failure);
    hw_pool_evict_other (pool);
    g_cond_wait_until (&pool->changed, &pool->mutex,
                       g_get_monotonic_time () + CANCEL_CHECK_INTERVAL);
  } else {
    g_clear_error (&pool->last_failure);
    pool->last_failure = failure;
    pool->failures++;
    /* While other links work, the server is full rather than down, and one will come free. */
    pool->crowded_until = g_get_monotonic_time () + CROWDED_PAUSE;
  }
  g_cond_broadcast (&pool->changed);
}

/* The scheduler lets more slow calls in than there may be connections for. They queue here instead,
 * for as long as the queue moves. */
static gint64
get_deadline (const HwPool *pool, gint64 began)
{
  if (pool->open == 0 || !pool->serves_slow_calls)
    return began + PATIENCE;
  return MAX (began, pool->last_return) + PATIENCE
         + pool->limits.statement_milliseconds * G_TIME_SPAN_MILLISECOND;
}

static gboolean
wait_for_idle (HwPool *pool, GCancellable *cancellable, GError **error)
{
  gint64 began = g_get_monotonic_time ();
  guint failures_before = pool->failures;

  while (g_queue_is_empty (&pool->idle)) {
    gint64 now = g_get_monotonic_time ();

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (pool->open == 0 && pool->failures != failures_before) {
      g_propagate_error (error, g_error_copy (pool->last_failure));
      return FALSE;
    }
    if (now > get_deadline (pool, began))
      return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again shortly, with fewer calls at once.",
                      "every connection to the database is busy");
    if (!pool->connecting && pool->open < pool->limits.size + pool->surplus
        && (pool->open == 0 || now > pool->crowded_until) && hw_pool_take_place (pool))
      grow (pool, cancellable);
    else
      g_cond_wait_until (&pool->changed, &pool->mutex, now + CANCEL_CHECK_INTERVAL);
  }
  return TRUE;
}

static HwConnection *
take_idle (HwPool *pool, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&pool->mutex);
  HwConnection *connection;

  if (g_queue_is_empty (&pool->idle) && !wait_for_idle (pool, cancellable, error))
    return NULL;
  connection = g_queue_pop_head (&pool->idle);
  connection->cancellable = cancellable;
  hw_pool_ref (pool);
  return connection;
}

HwConnection *
hw_pool_acquire (HwPool *pool, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) connection = take_idle (pool, cancellable, error);

  if (connection == NULL || !hw_masks_prepare_loan (connection, error))
    return NULL;
  return g_steal_pointer (&connection);
}

void
hw_pool_return (HwPool *pool, HwConnection *connection)
{
  hw_masks_end_loan (connection);
  if (hw_session_reset (connection))
    connection->idle_since = g_get_monotonic_time ();
  else
    g_clear_pointer (&connection, hw_session_free);

  g_mutex_lock (&pool->mutex);
  if (connection != NULL) {
    pool->last_return = connection->idle_since;
    g_queue_push_head (&pool->idle, connection);
  } else {
    pool->open--;
    hw_pool_free_place (pool);
  }
  g_cond_signal (&pool->changed);
  g_mutex_unlock (&pool->mutex);
  hw_pool_unref (pool);
}

void
hw_pool_trim (HwPool *pool, guint idle_seconds)
{
  gint64 now = g_get_monotonic_time ();
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&pool->mutex);

  while (!g_queue_is_empty (&pool->idle)) {
    const HwConnection *oldest = g_queue_peek_tail (&pool->idle);
    GTimeSpan allowed = idle_seconds * G_TIME_SPAN_SECOND;

    if (pool->open > pool->limits.size)
      allowed = MIN (allowed, SURPLUS_IDLE_TIME);
    if (now - oldest->idle_since < allowed)
      break;
    hw_pool_close_oldest (pool);
  }
  if (now > pool->tables_expire)
    g_hash_table_remove_all (pool->tables);
}

/* All descriptions expire together, which bounds their age without a clock in each. */
HwTable *
hw_pool_find_table (HwPool *pool, const char *key)
{
  gint64 now = g_get_monotonic_time ();
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&pool->mutex);
  HwTable *table;

  if (now > pool->tables_expire || g_hash_table_size (pool->tables) > MAX_TABLES) {
    g_hash_table_remove_all (pool->tables);
    pool->tables_expire = now + TABLE_LIFETIME;
  }
  table = g_hash_table_lookup (pool->tables, key);
  if (table == NULL || table->masks_serial != hw_mask_set_get_serial (pool->masks))
    return NULL;
  return g_atomic_rc_box_acquire (table);
}

void
hw_pool_keep_table (HwPool *pool, const char *key, HwTable *table)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&pool->mutex);

  g_hash_table_insert (pool->tables, g_strdup (key), g_atomic_rc_box_acquire (table));
}

static char *
dup_fixed_url (gpointer url, G_GNUC_UNUSED GError **error)
{
  return g_strdup (url);
}

HwPool *
hw_pool_new_beside (const HwProject *project, HwPoolLimits limits, const char *url)
{
  HwPool *pool = hw_pool_new (limits, dup_fixed_url, g_strdup (url), g_free);

  if (limits.size == 0) {
    pool->limits.size = project->pool->limits.size;
    pool->surplus = project->pool->surplus;
  }
  pool->serves_slow_calls = project->pool->serves_slow_calls;
  if (project->pool->group != NULL)
    hw_pool_group_add (project->pool->group, pool);
  return pool;
}

static HwConnection *
connect_alone (const char *url, HwMaskSet *masks, GCancellable *cancellable, GError **error)
{
  /* The connection holds the last reference, so the pool ends with it. */
  g_autoptr (HwPool) pool =
      hw_pool_new ((HwPoolLimits){ 1, ONCE_MILLISECONDS }, dup_fixed_url, g_strdup (url), g_free);

  if (masks != NULL)
    hw_pool_set_masks (pool, masks);
  return hw_pool_acquire (pool, cancellable, error);
}

HwConnection *
hw_connection_open (const char *url, GCancellable *cancellable, GError **error)
{
  return connect_alone (url, NULL, cancellable, error);
}

gboolean
hw_connection_is_direct (const HwConnection *connection)
{
  return connection->direct;
}

HwConnection *
hw_pool_connect_aside (const HwPool *pool, const char *url, GCancellable *cancellable,
                       GError **error)
{
  return connect_alone (url, pool->masks, cancellable, error);
}
