#include "usage.h"

/* Beyond a model's own timeout, before a reservation counts as abandoned. */
#define SLACK_SECONDS 30

static const char *const allowance_names[] = { "generation", "query" };

static HwConnection *
begin_in_store (HwPlugin *plugin, GError **error)
{
  g_autoptr (HwConnection) store = hw_host_connect_store (hw_plugin_get_host (plugin), NULL, error);

  if (store == NULL)
    return NULL;
  if (!hw_connection_begin (store, HW_ACCESS_WRITE, error))
    return NULL;
  return g_steal_pointer (&store);
}

/* Returns 1 for a project that pays for its plan, 0 for any other, or -1. */
static int
is_paying (HwPlugin *plugin, const HwProject *project, GError **error)
{
  g_autoptr (HwJson) plans = hw_host_describe_plans (hw_plugin_get_host (plugin));
  g_autoptr (HwJson) review = NULL;

  if (hw_json_get_boolean (plans, "unlimited"))
    return 0;
  review = hw_host_review_capacity (hw_plugin_get_host (plugin), project, NULL, error);
  return review != NULL ? hw_json_get_integer (review, "monthly_price_cents") > 0 : -1;
}

static gboolean
take_credit (const Charge *charge, HwConnection *store, gint64 microcredits, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) refusal = NULL;
  g_autofree char *variant = NULL, *code = NULL;

  if (microcredits > 0 && !charge->use_credits)
    return hw_fail (error, CODE_QUOTA_EXHAUSTED,
                    "Wait for the next month, or set use_credits to pay for more.",
                    "what is left of this month's %s allowance is too little",
                    allowance_names[charge->allowance]);
  if (hw_host_spend_credit (hw_plugin_get_host (charge->plugin), store,
                            hw_project_get_id (charge->project), microcredits, "embeddings",
                            &failure))
    return TRUE;
  refusal = hw_error_to_json (failure);
  if (hw_json_get (refusal, "variant") != NULL) {
    variant = g_ascii_strup (hw_json_get_string (refusal, "variant"), -1);
    code = g_strconcat (g_str_has_suffix (variant, "BALANCE") ? "" : "EMBEDDING_", variant, NULL);
    hw_error_set_code (&failure, code);
  }
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
usage_reserve (const Charge *charge, const char *id, GError **error)
{
  const Model *model = charge->model;
  const char *project_id = hw_project_get_id (charge->project);
  gint64 price = charge->prepaid ? 0 : model->microcredits_per_token, cost = price * charge->tokens,
         included;
  int paying = cost > 0 ? is_paying (charge->plugin, charge->project, error) : 0;
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwResult) sums = NULL, reserved = NULL;

  if (paying < 0)
    return FALSE;
  store = begin_in_store (charge->plugin, error);
  if (store == NULL)
    return FALSE;
  /* Without the lock, two requests could each take the same last room. */
  if (!lock_subject (store, project_id, error))
    return FALSE;
  sums = hw_connection_query (store, hw_plugin_get_sql (charge->plugin, "sum-usage.sql"),
                              HW_PARAMETERS (project_id), error);
  if (sums == NULL)
    return FALSE;
  included = get_state (charge->plugin)->allowances[paying][charge->allowance]
             - hw_result_get_integer (sums, charge->allowance, "used")
             - hw_result_get_integer (sums, charge->allowance, "reserved");
  included = CLAMP (included, 0, cost);
  if (!take_credit (charge, store, cost - included, error))
    return FALSE;
  reserved = hw_connection_query (
      store, hw_plugin_get_sql (charge->plugin, "reserve.sql"),
      HW_PARAMETERS (
          project_id, allowance_names[charge->allowance], model->id, HW_DIGITS (price), model->name,
          HW_DIGITS (charge->tokens), HW_DIGITS (included), HW_DIGITS (cost - included),
          charge->configuration_id, charge->query_key, charge->request_hash,
          HW_DIGITS ((gint64) charge->requests * (model->timeout_seconds + SLACK_SECONDS)), id),
      error);
  if (reserved == NULL)
    return FALSE;
  return hw_connection_commit (store, error);
}

gboolean
usage_settle (HwPlugin *plugin, const char *id, gint64 tokens, const char *vector, GError **error)
{
  const char *used = HW_DIGITS (tokens);
  g_autoptr (HwConnection) store = begin_in_store (plugin, error);
  g_autoptr (HwResult) settled = NULL;

  if (store == NULL)
    return FALSE;
  settled = hw_connection_query (
      store, hw_plugin_get_sql (plugin, "settle.sql"),
      HW_PARAMETERS (id, tokens != USAGE_AS_RESERVED ? used : NULL, vector), error);
  if (settled == NULL)
    return FALSE;
  if (hw_result_count_rows (settled) != 0
      && !hw_host_spend_credit (hw_plugin_get_host (plugin), store,
                                hw_result_get_text (settled, 0, "project_id"),
                                -hw_result_get_integer (settled, 0, "refund"), "refund", error))
    return FALSE;
  return hw_connection_commit (store, error);
}

gboolean
usage_hold (HwPlugin *plugin, const char *id, gboolean *held, GError **error)
{
  g_autoptr (HwResult) changed = NULL;

  changed =
      hw_host_write_store (hw_plugin_get_host (plugin), NULL,
                           "UPDATE howdah.embedding_charges SET held_from = now () WHERE id = $1",
                           HW_PARAMETERS (id), error);
  if (changed == NULL)
    return FALSE;
  if (held != NULL)
    *held = hw_result_count_affected (changed) > 0;
  return TRUE;
}

static void
set_amount (HwJson *object, const char *key, gint64 microcredits)
{
  hw_json_set_string (object, key, HW_DIGITS (microcredits));
}

static gint64
get_amount (const HwJson *object, const char *key)
{
  return g_ascii_strtoll (hw_json_get_string (object, key) ?: "0", NULL, 10);
}

static void
describe_allowances (HwJson *usage, const HwResult *sums, const gint64 *allowances)
{
  gint64 charged = 0, reserved_credit = 0;

  for (guint kind = 0; kind < G_N_ELEMENTS (allowance_names); kind++) {
    HwJson *allowance = hw_json_set_object (usage, allowance_names[kind]);
    gint64 used = hw_result_get_integer (sums, kind, "used"),
           reserved = hw_result_get_integer (sums, kind, "reserved");

    hw_json_set_string (allowance, "kind", allowance_names[kind]);
    set_amount (allowance, "included_microcredits", allowances[kind]);
    set_amount (allowance, "used_microcredits", used);
    set_amount (allowance, "reserved_microcredits", reserved);
    set_amount (allowance, "remaining_microcredits", MAX (allowances[kind] - used - reserved, 0));
    charged += hw_result_get_integer (sums, kind, "charged");
    reserved_credit += hw_result_get_integer (sums, kind, "reserved_credit");
  }
  set_amount (usage, "charged_microcredits", charged);
  set_amount (usage, "reserved_microcredits", reserved_credit);
  hw_json_set (usage, "period_start", hw_result_get_json (sums, 0, "period_start"));
  hw_json_set (usage, "period_end", hw_result_get_json (sums, 0, "period_end"));
}

HwJson *
usage_describe (HwCall *call, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  const HwProject *project = hw_call_get_project (call);
  const char *id = hw_project_get_id (project);
  int paying = is_paying (plugin, project, error);
  g_autoptr (HwJson) credit = NULL;
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwResult) sums = NULL;
  HwJson *models, *usage;

  if (paying < 0)
    return NULL;
  credit = hw_host_describe_credit (hw_call_get_host (call), project, NULL, error);
  if (credit == NULL)
    return NULL;
  store = hw_host_connect_store (hw_call_get_host (call), NULL, error);
  if (store == NULL)
    return NULL;
  sums = hw_connection_query (store, hw_plugin_get_sql (plugin, "sum-usage.sql"),
                              HW_PARAMETERS (id), error);
  if (sums == NULL)
    return NULL;
  models = list_objects (plugin, store, "list-model-usage.sql", HW_PARAMETERS (id), error);
  if (models == NULL)
    return NULL;
  usage = hw_json_new_object ();
  hw_json_set_string (usage, "project_id", id);
  hw_json_set_string (usage, "period_kind", paying ? "paid" : "free");
  hw_json_set_string (usage, "policy_version", "1");
  hw_json_set_boolean (usage, "credit_spending_enabled", hw_json_get (credit, "limit") != NULL);
  set_amount (usage, "cycle_credit_limit", get_amount (credit, "limit"));
  if (hw_json_get (credit, "limit") != NULL)
    set_amount (usage, "available_credit_microcredits",
                CLAMP (get_amount (credit, "limit") - get_amount (credit, "spent"), 0,
                       get_amount (credit, "balance")));
  describe_allowances (usage, sums, get_state (plugin)->allowances[paying]);
  hw_json_set (usage, "models", models);
  return usage;
}
