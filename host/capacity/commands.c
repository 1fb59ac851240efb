/* `howdah credits`. Amounts are typed in credits, and are whole microcredits from there on. */
#include "capacity/internal.h"
#include "doors/cli/cli.h"
#include "pipeline/audit.h"
#include "store/projects.h"

/* Up to 12 digits and 6 decimals, which is less than a ninth of what 64 bits hold. */
#define AMOUNT_PATTERN "^([0-9]{1,12})(?:\\.([0-9]{1,6}))?$"
#define MAX_BALANCE (G_GINT64_CONSTANT (1000000000000) * HW_MICROCREDITS_PER_CENT)
#define SHOWN_ENTRIES "20"

static gboolean
parse_amount (HwCommand *command, gint64 *microcredits, GError **error)
{
  g_autoptr (GRegex) pattern = g_regex_new (AMOUNT_PATTERN, G_REGEX_DOLLAR_ENDONLY, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *whole = NULL, *decimals = NULL, *digits = NULL;

  if (!g_regex_match (pattern, hw_command_get_argument (command, 0), 0, &match))
    return hw_fail (
        error, HW_CODE_VALIDATION, _ ("A credit pays for one cent, so 1600 is 16.00."),
        _ ("CREDITS must be a number such as 1600 or 0.25, with at most 12 digits and 6 decimals"));
  whole = g_match_info_fetch (match, 1);
  decimals = g_match_info_fetch (match, 2);
  digits = g_strdelimit (g_strdup_printf ("%s%-6s", whole, decimals ?: ""), " ", '0');
  *microcredits = g_ascii_strtoll (digits, NULL, 10);
  return TRUE;
}

/* As text, both ways, since a JSON number would be rounded by many readers. */
static void
set_amount (HwJson *object, const char *name, gint64 microcredits)
{
  g_autofree char *credits = hw_format_credits (microcredits);
  g_autofree char *exact_name = g_strconcat (name, "_microcredits", NULL);

  hw_json_set_string (object, name, credits);
  hw_json_set_string (object, exact_name, HW_DIGITS (microcredits));
}

static gboolean
grant (HwCommand *command, GError **error)
{
  gboolean withdrawing = hw_command_get_option (command, "withdraw") != NULL;
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_auto (HwLedger) ledger = { 0 };
  gint64 amount = 0;

  if (!parse_amount (command, &amount, error)
      || !hw_ledger_open (&ledger, HW_RUN (command)->server, command->cancellable, error))
    return FALSE;
  if (amount > (withdrawing ? ledger.balance : MAX_BALANCE - ledger.balance))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("`howdah credits show` prints the balance."),
                    _ ("the balance must stay between 0 and a million million credits"));
  if (!hw_ledger_enter (&ledger, withdrawing ? "withdrawal" : "grant",
                        withdrawing ? -amount : amount, NULL,
                        hw_command_get_option (command, "note"), error)
      || !hw_connection_commit (ledger.store, error))
    return FALSE;
  g_clear_pointer (&ledger.store, hw_connection_release);
  hw_audit_note_command (HW_RUN (command)->server,
                         withdrawing ? "credits withdraw" : "credits grant", NULL,
                         hw_command_get_argument (command, 0));
  set_amount (result, "balance", ledger.balance);
  hw_command_print (command, result, hw_json_get_string (result, "balance"));
  return TRUE;
}

static gboolean
allow (HwCommand *command, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  const char *project = hw_command_get_option (command, "project");
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (HwResult) changed = NULL;
  g_autofree char *id = NULL;
  gint64 amount = 0;

  if (project == NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("`howdah project list` shows them."),
                    _ ("--project must name the project that may spend"));
  if (!parse_amount (command, &amount, error)
      || (id = hw_projects_resolve (server, project, error)) == NULL)
    return FALSE;
  if (amount > 0)
    changed = hw_store_write (server->store, command->cancellable,
                              "INSERT INTO howdah.spending_limits VALUES ($1, $2) "
                              "ON CONFLICT (project_id) DO UPDATE SET microcredits = $2",
                              HW_PARAMETERS (id, HW_DIGITS (amount)), error);
  else
    changed = hw_store_write (server->store, command->cancellable,
                              "DELETE FROM howdah.spending_limits WHERE project_id = $1",
                              HW_PARAMETERS (id), error);
  if (changed == NULL)
    return FALSE;
  hw_audit_note_command (server, "credits allow", id, hw_command_get_argument (command, 0));
  hw_json_set_string (result, "project_id", id);
  set_amount (result, "limit", amount);
  hw_command_print (command, result, NULL);
  return TRUE;
}

/* The store's bigint columns come as text. Adds @name in credits to each of @items. */
static void
add_credits (HwJson *items, const char *name)
{
  g_autofree char *column = g_strconcat (name, "_microcredits", NULL);

  for (guint i = 0; i < hw_json_length (items); i++) {
    HwJson *item = (HwJson *) hw_json_at (items, i);

    set_amount (item, name, g_ascii_strtoll (hw_json_get_string (item, column), NULL, 10));
  }
}

static void
print_sections (HwCommand *command, const HwJson *result)
{
  const HwJson *projects = hw_json_get (result, "projects");
  const HwJson *entries = hw_json_get (result, "entries");
  g_autofree char *balance =
      g_strdup_printf (_ ("Balance: %s credits"), hw_json_get_string (result, "balance"));

  hw_command_print (command, result, balance);
  if (hw_command_get_option (command, "json") != NULL || command->output != NULL)
    return;
  if (hw_json_length (projects) > 0) {
    g_print ("\n%s\n", _ ("This month's spending:"));
    hw_command_print_table (command, result, projects,
                            (const char *[]){ "project_id", "spent", "limit", "name", NULL });
  }
  if (hw_json_length (entries) > 0) {
    g_print ("\n%s\n", _ ("The latest entries:"));
    hw_command_print_table (command, result, entries,
                            (const char *[]){ "at", "kind", "amount", "project_id", "note", NULL });
  }
}

static gboolean
show (HwCommand *command, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  const char *project = hw_command_get_option (command, "project");
  g_autofree char *id = NULL;
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (HwJson) balance = NULL, projects = NULL, entries = NULL;

  if ((project != NULL && (id = hw_projects_resolve (server, project, error)) == NULL)
      || (balance = hw_store_list (server->store, "SELECT microcredits FROM howdah.balance",
                                   HW_NO_PARAMETERS, error))
             == NULL
      || (projects = hw_store_list (server->store, hw_capacity_sql ("list-spending.sql"),
                                    HW_PARAMETERS (id), error))
             == NULL
      || (entries =
              hw_store_list (server->store,
                             "SELECT at, kind, microcredits AS amount_microcredits, project_id,"
                             " note FROM howdah.ledger WHERE $1::text IS NULL OR project_id = $1"
                             " ORDER BY position DESC LIMIT " SHOWN_ENTRIES,
                             HW_PARAMETERS (id), error))
             == NULL)
    return FALSE;
  set_amount (result, "balance",
              g_ascii_strtoll (hw_json_get_string (hw_json_at (balance, 0), "microcredits") ?: "0",
                               NULL, 10));
  add_credits (projects, "limit");
  add_credits (projects, "spent");
  add_credits (entries, "amount");
  hw_json_set (result, "projects", g_steal_pointer (&projects));
  hw_json_set (result, "entries", g_steal_pointer (&entries));
  print_sections (command, result);
  return TRUE;
}

static const HwOption grant_options[] = {
  { "note", "TEXT", N_ ("What the ledger should say of it") },
  { "withdraw", NULL, N_ ("Take the amount away instead") },
  { NULL, NULL, NULL },
};

static const HwOption allow_options[] = {
  { "project", "ID", N_ ("The project, by id or name") },
  { NULL, NULL, NULL },
};

static const HwOption show_options[] = {
  { "project", "ID", N_ ("Only this project, by id or name") },
  { NULL, NULL, NULL },
};

const HwCommandEntry hw_credit_commands[] = {
  { "credits grant", "CREDITS", N_ ("Add to the deployment's credit, and print the balance"),
    grant_options, grant },
  { "credits allow", "CREDITS", N_ ("Let a project spend this much a month; 0 forbids it"),
    allow_options, allow },
  { "credits show", "", N_ ("Show the balance, the limits and the latest entries"), show_options,
    show },
  { 0 },
};
