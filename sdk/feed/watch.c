/* Making, mending and removing watches. */
#include "feed-resources.h"
#include "internal.h"
#include "private/resource-private.h"

#include <howdah/publication.h>

#define FOLDER "/org/howdah/feed"
#define DEFAULT_RETAINED_KEYS 250000
#define MAX_RETAINED_KEYS 100000000

const char *
hw_feed_get_sql (const char *file)
{
  return hw_resource_get_text (hw_feed_get_resource (), FOLDER "/sql", file);
}

void
hw_feed_free (HwFeed *feed)
{
  if (feed == NULL)
    return;
  hw_table_unref (feed->table);
  g_strfreev (feed->key);
  g_free (feed->id);
  g_free (feed->epoch);
  g_free (feed);
}

/* Writers queue behind a statement that waits for a table's lock, so it waits only briefly. The
 * last try is long enough for autovacuum to give way. */
static HwResult *
write_briefly (HwConnection *connection, const char *sql, gsize n_parameters,
               const char *const *parameters, GError **error)
{
  static const int milliseconds[] = { 100, 250, 500, 1500 };

  for (gsize i = 0; i < G_N_ELEMENTS (milliseconds); i++) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (HwResult) result = NULL;

    if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
      return NULL;
    if (hw_connection_execute (connection, &failure, "SET LOCAL lock_timeout = %d",
                               milliseconds[i]))
      result = hw_connection_query (connection, sql, n_parameters, parameters, &failure);
    if (result != NULL)
      return hw_connection_commit (connection, error) ? g_steal_pointer (&result) : NULL;
    hw_connection_rollback (connection);
    if (!hw_error_has_sqlstate (failure, "55P03") && !hw_error_has_sqlstate (failure, "40P01")) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  }
  hw_fail (error, HW_CODE_FEED_BUSY, "Try again once the long transactions on it have ended.",
           "the table is in use, and its triggers cannot be changed without holding up writers");
  hw_error_set_retryable (error, TRUE);
  return NULL;
}

static GStrv
find_default_key (const HwTable *table)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  const HwJson *keys = hw_table_get_keys (table);

  if (hw_json_length (keys) > 0) {
    const HwJson *columns = hw_json_get (hw_json_at (keys, 0), "columns");

    for (guint i = 0; i < hw_json_length (columns); i++)
      g_strv_builder_add (names, hw_json_string_at (columns, i));
  }
  return g_strv_builder_end (names);
}

static gboolean
check_columns (const HwTable *table, const char *const *names, GError **error)
{
  for (guint i = 0; names != NULL && names[i] != NULL; i++) {
    if (g_strv_contains (names + i + 1, names[i]))
      return hw_fail (error, HW_CODE_FEED_UNSUPPORTED, "Name each column once.",
                      "the column \"%s\" is named twice", names[i]);
    if (hw_table_find_column (table, names[i]) == NULL)
      return hw_fail (error, HW_CODE_FEED_UNSUPPORTED,
                      "Name the columns as the table has them now; names are case-sensitive.",
                      "%s has no column \"%s\"", hw_table_get_sql (table), names[i]);
  }
  return TRUE;
}

static gboolean
check_table (const HwFeed *feed, const HwResult *facts, GError **error)
{
  const char *table = hw_table_get_sql (feed->table);

  if (!hw_result_get_boolean (facts, 0, "supported"))
    return hw_fail (error, HW_CODE_FEED_UNSUPPORTED,
                    "Choose an ordinary or partitioned table with no foreign partition or child.",
                    "triggers cannot follow the rows of %s", table);
  if (feed->key[0] == NULL)
    return hw_fail (error, HW_CODE_FEED_UNSUPPORTED,
                    "Give it a primary key, or name the columns that identify a row.",
                    "%s has no key", table);
  if (hw_result_get_boolean (facts, 0, "virtual_key"))
    return hw_fail (error, HW_CODE_FEED_UNSUPPORTED, "Choose a key of stored columns.",
                    "the key of %s has a virtual column, which triggers cannot read", table);
  if (!hw_result_get_boolean (facts, 0, "owned"))
    return hw_fail (error, HW_CODE_FEED_PRIVILEGE,
                    "Make the project's role a member of the role that owns it.",
                    "only the owner of %s and its partitions may add the feed's triggers", table);
  if (hw_result_get_text (facts, 0, "rival") != NULL)
    return hw_fail (error, HW_CODE_FEED_UNSUPPORTED, "Give that trigger another name.",
                    "%s has a trigger \"%s\" that is not the feed's, but has the name of one",
                    table, hw_result_get_text (facts, 0, "rival"));
  return TRUE;
}

/* The key and @columns, once each and in the table's order, so that their order here is no change
 * of the watch. */
static char *
format_watched (const HwFeed *feed, const char *const *columns)
{
  guint n_columns = hw_table_count_columns (feed->table);
  g_autofree const char **names = g_new0 (const char *, n_columns + 1);
  guint n_names = 0;

  if (columns == NULL)
    return NULL;
  for (guint i = 0; i < n_columns; i++) {
    const char *name = hw_column_get_name (hw_table_get_column (feed->table, i));

    if (g_strv_contains ((const char *const *) feed->key, name) || g_strv_contains (columns, name))
      names[n_names++] = name;
  }
  return hw_feed_format_array (names);
}

static gboolean
install (HwConnection *connection, GError **error)
{
  GError *failure = NULL;

  if (hw_connection_migrate (connection, "feed", hw_feed_get_resource (), FOLDER "/migrations",
                             &failure))
    return TRUE;
  if (hw_error_is (failure, HW_CODE_PUBLISHED))
    hw_error_set_code (&failure, HW_CODE_FEED_UNSUPPORTED);
  g_propagate_error (error, failure);
  return FALSE;
}

static gboolean
establish (HwFeed *feed, HwConnection *connection, gsize n_parameters,
           const char *const *parameters, GError **error)
{
  g_autoptr (HwResult) watch = NULL;

  if (!install (connection, error))
    return FALSE;
  watch = hw_connection_query (connection, "SELECT * FROM howdah.feed_find ($1, $2, $3, $4, $5)",
                               n_parameters, parameters, error);
  if (watch != NULL && hw_result_get_text (watch, 0, "epoch") == NULL) {
    hw_result_free (watch);
    watch = write_briefly (connection, "SELECT * FROM howdah.feed_watch ($1, $2, $3, $4, $5)",
                           n_parameters, parameters, error);
  }
  if (watch == NULL)
    return FALSE;
  feed->id = g_strdup (hw_result_get_text (watch, 0, "id"));
  feed->epoch = g_strdup (hw_result_get_text (watch, 0, "epoch"));
  feed->plain = hw_result_get_boolean (watch, 0, "plain");
  return TRUE;
}

HwFeed *
hw_feed_watch (HwConnection *connection, const char *name, const char *schema, const char *table,
               const char *const *key, const char *const *columns, guint retained_keys,
               GError **error)
{
  g_autoptr (HwFeed) feed = g_new0 (HwFeed, 1);
  g_autofree char *retained = g_strdup_printf (
      "%u", retained_keys > 0 ? MIN (retained_keys, MAX_RETAINED_KEYS) : DEFAULT_RETAINED_KEYS);
  g_autofree char *key_literal = NULL;
  g_autofree char *watched = NULL;
  g_autoptr (HwResult) facts = NULL;

  g_return_val_if_fail (name != NULL, NULL);

  feed->table = hw_table_describe (connection, schema, table, error);
  if (feed->table == NULL || !check_columns (feed->table, key, error)
      || !check_columns (feed->table, columns, error))
    return NULL;
  feed->key = key != NULL ? g_strdupv ((GStrv) key) : find_default_key (feed->table);
  key_literal = hw_feed_format_array ((const char *const *) feed->key);
  watched = format_watched (feed, columns);

  facts = hw_connection_query (connection, hw_feed_get_sql ("inspect-table.sql"),
                               HW_PARAMETERS (hw_table_get_sql (feed->table), key_literal, name),
                               error);
  if (facts == NULL || !check_table (feed, facts, error)
      || !establish (feed, connection,
                     HW_PARAMETERS (name, hw_result_get_text (facts, 0, "relation"), key_literal,
                                    watched, retained),
                     error))
    return NULL;
  return g_steal_pointer (&feed);
}

gboolean
hw_feed_unwatch (HwConnection *connection, const char *name, GError **error)
{
  g_autoptr (HwResult) state = NULL;
  g_autoptr (HwResult) done = NULL;

  g_return_val_if_fail (name != NULL, FALSE);

  state = hw_connection_query (connection, hw_feed_get_sql ("is-installed.sql"), HW_NO_PARAMETERS,
                               error);
  if (state == NULL || !hw_result_get_boolean (state, 0, "installed"))
    return state != NULL;
  done = write_briefly (connection, "SELECT howdah.feed_unwatch ($1)", HW_PARAMETERS (name), error);
  return done != NULL;
}
