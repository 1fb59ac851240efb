/* `howdah credits`. Amounts are typed in credits, and are whole microcredits from there on. */
#include "billing.h"

#define MAX_BALANCE (G_GINT64_CONSTANT (1000000000000) * MICROCREDITS_PER_CENT)

static const Billing *
get_billing (HwCommand *command)
{
  return hw_plugin_get_data (hw_command_get_plugin (command));
}

static gboolean
read_amount (HwCommand *command, gint64 *microcredits, GError **error)
{
  if (credits_parse (hw_command_get_argument (command, 0), microcredits))
    return TRUE;
  return hw_fail (
      error, HW_CODE_VALIDATION, _ ("A credit pays for one cent, so 1600 is 16.00."),
      _ ("CREDITS must be a number such as 1600 or 0.25, with at most 12 digits and 6 decimals"));
}

/* As text, both ways, since a JSON number would be rounded by many readers. */
static void
set_amount (HwJson *object, const char *name, gint64 microcredits)
{
  g_autofree char *credits = credits_format (microcredits);
  g_autofree char *exact_name = g_strconcat (name, "_microcredits", NULL);

  hw_json_set_string (object, name, credits);
  hw_json_set_string (object, exact_name, HW_DIGITS (microcredits));
}

static void
audit (HwCommand *command, const char *action, const char *project_id)
{
  HwAuditRecord record = {
    .action = action,
    .subject = hw_command_get_argument (command, 0),
    .project_id = project_id,
  };

  hw_host_audit (get_billing (command)->host, &record);
}

static gboolean
grant (HwCommand *command, GError **error)
{
  gboolean withdrawing = hw_command_get_option (command, "withdraw") != NULL;
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_auto (Ledger) ledger = { 0 };
  gint64 amount = 0;

  if (!read_amount (command, &amount, error))
    return FALSE;
  if (!ledger_open (&ledger, get_billing (command), hw_command_get_cancellable (command), error))
    return FALSE;
  if (amount > (withdrawing ? ledger.balance : MAX_BALANCE - ledger.balance))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("`howdah credits show` prints the balance."),
                    _ ("the balance must stay between 0 and a million million credits"));
  if (!ledger_enter (&ledger, withdrawing ? "withdrawal" : "grant", withdrawing ? -amount : amount,
                     NULL, hw_command_get_option (command, "note"), error))
    return FALSE;
  if (!hw_connection_commit (ledger.store, error))
    return FALSE;
  /* The audit trail needs a connection of its own. */
  ledger_close (&ledger);
  audit (command, withdrawing ? "credits withdraw" : "credits grant", NULL);
  set_amount (result, "balance", ledger.balance);
  hw_command_print (command, result, hw_json_get_string (result, "balance"));
  return TRUE;
}

static HwResult *
set_allowance (HwCommand *command, const char *project_id, gint64 microcredits, GError **error)
{
  const Billing *billing = get_billing (command);
  GCancellable *cancellable = hw_command_get_cancellable (command);

  if (microcredits == 0)
    return hw_host_write_store (billing->host, cancellable,
                                "DELETE FROM howdah.spending_limits WHERE project_id = $1",
                                HW_PARAMETERS (project_id), error);
  return hw_host_write_store (billing->host, cancellable,
                              "INSERT INTO howdah.spending_limits VALUES ($1, $2) "
                              "ON CONFLICT (project_id) DO UPDATE SET microcredits = $2",
                              HW_PARAMETERS (project_id, HW_DIGITS (microcredits)), error);
}

static gboolean
allow (HwCommand *command, GError **error)
{
  const char *project = hw_command_get_option (command, "project");
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (HwResult) changed = NULL;
  g_autofree char *id = NULL;
  gint64 amount = 0;

  if (project == NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("`howdah project list` shows them."),
                    _ ("--project must name the project that may spend"));
  if (!read_amount (command, &amount, error))
    return FALSE;
  id = hw_command_resolve_project (command, project, error);
  if (id == NULL)
    return FALSE;
  changed = set_allowance (command, id, amount, error);
  if (changed == NULL)
    return FALSE;
  audit (command, "credits allow", id);
  hw_json_set_string (result, "project_id", id);
  set_amount (result, "limit", amount);
  hw_command_print (command, result, NULL);
  return TRUE;
}

/* Appends the rows of @file to @items. Each of @amounts has a column of microcredits. */
static gboolean
list_amounts (const Billing *billing, const char *file, const char *project_id,
              const char *const *amounts, HwJson *items, GError **error)
{
  g_autoptr (HwResult) rows =
      hw_host_query_store (billing->host, NULL, hw_plugin_get_sql (billing->plugin, file),
                           HW_PARAMETERS (project_id), error);

  if (rows == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    HwJson *item = hw_json_append (items, hw_result_get_object (rows, row));

    for (const char *const *name = amounts; *name != NULL; name++) {
      g_autofree char *column = g_strconcat (*name, "_microcredits", NULL);

      set_amount (item, *name, hw_result_get_integer (rows, row, column));
    }
  }
  return TRUE;
}

static gboolean
read_statement (const Billing *billing, const char *project_id, HwJson *statement, GError **error)
{
  g_autoptr (HwResult) balance = NULL;
  HwJson *projects, *entries;

  set_amount (statement, "balance", 0);
  projects = hw_json_set_array (statement, "projects");
  entries = hw_json_set_array (statement, "entries");
  if (!hw_host_has_store (billing->host))
    return TRUE;
  balance = hw_host_query_store (billing->host, NULL, "SELECT microcredits FROM howdah.balance",
                                 HW_NO_PARAMETERS, error);
  if (balance == NULL)
    return FALSE;
  set_amount (statement, "balance", hw_result_get_integer (balance, 0, "microcredits"));
  if (!list_amounts (billing, "list-spending.sql", project_id,
                     (const char *[]){ "limit", "spent", NULL }, projects, error))
    return FALSE;
  return list_amounts (billing, "list-entries.sql", project_id, (const char *[]){ "amount", NULL },
                       entries, error);
}

static void
print_section (HwCommand *command, const HwJson *statement, const char *member, const char *title,
               const char *const *columns)
{
  const HwJson *items = hw_json_get (statement, member);
  g_autofree char *heading = g_strconcat ("\n", title, NULL);

  if (hw_json_length (items) == 0)
    return;
  hw_command_print (command, statement, heading);
  hw_command_print_table (command, statement, items, columns);
}

static void
print_statement (HwCommand *command, const HwJson *statement)
{
  g_autofree char *balance =
      g_strdup_printf (_ ("Balance: %s credits"), hw_json_get_string (statement, "balance"));

  hw_command_print (command, statement, balance);
  if (hw_command_get_option (command, "json") != NULL)
    return;
  print_section (command, statement, "projects", _ ("This month's spending:"),
                 (const char *[]){ "project_id", "spent", "limit", "name", NULL });
  print_section (command, statement, "entries", _ ("The latest entries:"),
                 (const char *[]){ "at", "kind", "amount", "project_id", "note", NULL });
}

static gboolean
show (HwCommand *command, GError **error)
{
  const char *project = hw_command_get_option (command, "project");
  g_autoptr (HwJson) statement = hw_json_new_object ();
  g_autofree char *id = NULL;

  if (project != NULL) {
    id = hw_command_resolve_project (command, project, error);
    if (id == NULL)
      return FALSE;
  }
  if (!read_statement (get_billing (command), id, statement, error))
    return FALSE;
  print_statement (command, statement);
  return TRUE;
}

void
add_credit_commands (HwPlugin *plugin)
{
  const HwOption grant_options[] = {
    { "note", "TEXT", _ ("What the ledger should say of it") },
    { "withdraw", NULL, _ ("Take the amount away instead") },
    { NULL, NULL, NULL },
  };
  const HwOption allow_options[] = {
    { "project", "ID", _ ("The project, by id or name") },
    { NULL, NULL, NULL },
  };
  const HwOption show_options[] = {
    { "project", "ID", _ ("Only this project, by id or name") },
    { NULL, NULL, NULL },
  };

  hw_plugin_add_command (plugin, "credits grant", "CREDITS",
                         _ ("Add to the deployment's credit, and print the balance"), grant_options,
                         grant);
  hw_plugin_add_command (plugin, "credits allow", "CREDITS",
                         _ ("Let a project spend this much a month; 0 forbids it"), allow_options,
                         allow);
  hw_plugin_add_command (plugin, "credits show", "",
                         _ ("Show the balance, the limits and the latest entries"), show_options,
                         show);

  hw_plugin_share_command (plugin, "credits grant", HW_ROLE_OWNER);
  hw_plugin_share_command (plugin, "credits allow", HW_ROLE_OWNER);
  hw_plugin_share_command (plugin, "credits show", HW_ROLE_ADMIN);
}
