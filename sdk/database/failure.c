/* Words PostgreSQL's failures, with as much of its own account as the masks allow. */
#include "pool.h"
#include "private/error-private.h"

#define MAX_FIELD_BYTES 1000

static char *
dup_field (const PGresult *result, int field)
{
  const char *text = PQresultErrorField (result, field);

  return text != NULL ? g_utf8_make_valid (text, (gssize) strnlen (text, MAX_FIELD_BYTES)) : NULL;
}

static void
copy_field (GError **error, const char *key, const PGresult *result, int field)
{
  g_autofree char *text = dup_field (result, field);

  if (text != NULL)
    hw_error_set_detail (error, key, hw_json_new_string (text));
}

/* Whether PostgreSQL itself worded the message and the hint, and from nothing but names and what
 * was sent to it. Code in the database can raise any state with any text, but then the error has a
 * context. */
static gboolean
is_free_of_values (const PGresult *result)
{
  /* Connection, constraint, read-only, login, rollback, privilege, resources, locks, shutdown; and
   * then objects that are depended on, or are there already. */
  static const char *const states[] = { "08",    "23", "25",    "28",    "40",    "42501", "53",
                                        "55P03", "57", "2BP01", "42701", "42710", "42P07" };
  const char *sqlstate = PQresultErrorField (result, PG_DIAG_SQLSTATE);
  const char *context = PQresultErrorField (result, PG_DIAG_CONTEXT);

  if (context != NULL)
    return g_regex_match_simple ("\\A(unnamed portal parameter \\$\\d+|COPY .*, line \\d+).*\\z",
                                 context, 0, 0);
  for (gsize i = 0; sqlstate != NULL && i < G_N_ELEMENTS (states); i++)
    if (g_str_has_prefix (sqlstate, states[i]))
      return TRUE;
  return sqlstate == NULL || PQresultErrorField (result, PG_DIAG_STATEMENT_POSITION) != NULL;
}

/* The catalog cannot be asked in a transaction that has failed, so only a table that the borrower
 * has described is known. */
static const HwTable *
find_violated_table (const HwConnection *connection, const PGresult *result)
{
  const char *schema = PQresultErrorField (result, PG_DIAG_SCHEMA_NAME);
  const char *name = PQresultErrorField (result, PG_DIAG_TABLE_NAME);
  guint serial = hw_mask_set_get_serial (connection->pool->masks);
  GHashTableIter tables;
  HwTable *table;

  g_hash_table_iter_init (&tables, connection->masked_tables);
  while (g_hash_table_iter_next (&tables, NULL, (gpointer *) &table))
    if (g_strcmp0 (table->schema, schema) == 0 && g_strcmp0 (table->name, name) == 0)
      return table->masks_serial == serial ? table : NULL;
  return NULL;
}

static gboolean
has_masked_column (const HwTable *table)
{
  for (guint i = 0; i < table->n_columns; i++)
    if (table->columns[i].type.masked)
      return TRUE;
  return FALSE;
}

/* In every language, the detail has "(a, b)=(1, 2)". An expression or a quoted name is not read. */
static gboolean
is_key_unmasked (const HwTable *table, const char *detail)
{
  g_auto (GStrv) parts =
      g_regex_split_simple ("\\A[^(]*\\(([a-z0-9_]+(?:, [a-z0-9_]+)*)\\)=\\(", detail, 0, 0);
  g_auto (GStrv) names = NULL;

  if (g_strv_length (parts) < 2)
    return FALSE;
  names = g_strsplit (parts[1], ", ", -1);
  for (GStrv name = names; *name != NULL; name++) {
    const HwColumn *column = hw_table_find_column (table, *name);

    if (column == NULL || column->type.masked)
      return FALSE;
  }
  return TRUE;
}

/* The detail of a violated constraint quotes a key or a whole row. A foreign key's table is the one
 * that refers, to which the masks of the other side have spread. */
static gboolean
may_quote_masked_value (const HwConnection *connection, const PGresult *result, const char *detail)
{
  const char *sqlstate = PQresultErrorField (result, PG_DIAG_SQLSTATE);
  const HwTable *table;

  if (!g_str_has_prefix (sqlstate, "23"))
    return FALSE;
  table = find_violated_table (connection, result);
  if (table == NULL)
    return TRUE;
  if (strcmp (sqlstate, "23505") == 0 && is_key_unmasked (table, detail))
    return FALSE;
  return has_masked_column (table);
}

/* Only a project's pool knows what must stay hidden. On any other, such as the store's, the rows
 * are not the caller's to see unless the statement was. */
static void
add_detail (const HwConnection *connection, const PGresult *result, GError **error)
{
  g_autofree char *detail = dup_field (result, PG_DIAG_MESSAGE_DETAIL);

  if (detail == NULL)
    return;
  if (connection->pool->masks == NULL)
    hw_error_hold_detail (error, "detail", hw_json_new_string (detail));
  else if (hw_pool_get_masks (connection->pool) == NULL
           || !may_quote_masked_value (connection, result, detail))
    hw_error_set_detail (error, "detail", hw_json_new_string (detail));
}

static void
add_fields (const HwConnection *connection, const PGresult *result, GError **error)
{
  const char *position = PQresultErrorField (result, PG_DIAG_STATEMENT_POSITION);

  copy_field (error, "constraint", result, PG_DIAG_CONSTRAINT_NAME);
  copy_field (error, "column", result, PG_DIAG_COLUMN_NAME);
  add_detail (connection, result, error);
  copy_field (error, "hint", result, PG_DIAG_MESSAGE_HINT);
  if (position != NULL)
    hw_error_hold_detail (error, "position",
                          hw_json_new_integer (g_ascii_strtoll (position, NULL, 10)));
}

static char *
dup_message (const HwWait *wait, const PGresult *result, gboolean withheld)
{
  if (withheld)
    return g_strdup_printf ("PostgreSQL raised SQLSTATE %s; its message is withheld, as it could "
                            "hold a masked value",
                            PQresultErrorField (result, PG_DIAG_SQLSTATE));
  return dup_field (result, PG_DIAG_MESSAGE_PRIMARY)
             ?: hw_link_dup_message (wait->connection->link);
}

gboolean
hw_wait_fail (const HwWait *wait, const PGresult *result, GError **error)
{
  const char *sqlstate = PQresultErrorField (result, PG_DIAG_SQLSTATE);
  const char *severity = PQresultErrorField (result, PG_DIAG_SEVERITY_NONLOCALIZED);
  gboolean withheld =
      hw_pool_get_masks (wait->connection->pool) != NULL && !is_free_of_values (result);
  g_autofree char *message = dup_message (wait, result, withheld);

  if (sqlstate == NULL || g_strcmp0 (severity, "ERROR") != 0)
    wait->connection->spent = TRUE;

  if (g_cancellable_is_cancelled (wait->cancellable))
    return hw_fail (error, HW_CODE_CANCELLED, "Call again if the result is still wanted.",
                    "the call was cancelled");
  if (wait->overflowed)
    return hw_fail (error, "ROW_TOO_LARGE",
                    "Select a part of long values, as with left (value, 10000).",
                    "a row is too large to be read");
  if (wait->connection->spent)
    return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again shortly.",
                    "the connection to the database was lost: %s",
                    *message != '\0' ? message : "it does not answer");

  if (strcmp (sqlstate, "57014") == 0)
    hw_fail (error, HW_CODE_TIMEOUT, "Ask for less, or filter and order by indexed columns.",
             "the statement ran out of time and was stopped");
  else
    hw_fail (error, HW_CODE_DATABASE,
             withheld ? "Look up that state; the operator can find the message in PostgreSQL's log."
                      : "PostgreSQL refused the statement; mend what the message names.",
             "%s", message);
  copy_field (error, "sqlstate", result, PG_DIAG_SQLSTATE);
  /* RAISE can put anything into the other fields too. */
  if (!withheld)
    add_fields (wait->connection, result, error);
  return FALSE;
}
