/* The operator's plans, as howdah.conf has them. data/docs/capacity.md lists the keys. */
#include "capacity-resources.h"
#include "capacity/internal.h"
#include "private/resource-private.h"

#include <glib/gi18n-lib.h>

/* These keep any price in microcredits well inside 64 bits. */
#define MAX_AMOUNT 1000000000
#define MAX_CENTS 1000000

const HwResourceInfo hw_resources[HW_N_RESOURCES] = {
  { "storage", "storage_mib", 1024 },
  { "context", "context_capacity", 100000 },
  { "graph", "graph_capacity", 100000 },
};

#define AMOUNT(key, member)                                                                        \
  NULL, key, G_STRUCT_OFFSET (HwPlan, member), HW_SETTING_NUMBER, NULL, 1, MAX_AMOUNT
#define CENTS(key, member)                                                                         \
  NULL, key, G_STRUCT_OFFSET (HwPlan, member), HW_SETTING_NUMBER, NULL, 0, MAX_CENTS

static const HwSetting plan_settings[] = {
  { AMOUNT ("storage_mib", included[HW_RESOURCE_STORAGE]) },
  { AMOUNT ("context_capacity", included[HW_RESOURCE_CONTEXT]) },
  { AMOUNT ("graph_capacity", included[HW_RESOURCE_GRAPH]) },
  { CENTS ("price_cents", price_cents) },
  { CENTS ("storage_step_cents", step_cents[HW_RESOURCE_STORAGE]) },
  { CENTS ("context_step_cents", step_cents[HW_RESOURCE_CONTEXT]) },
  { CENTS ("graph_step_cents", step_cents[HW_RESOURCE_GRAPH]) },
  { AMOUNT ("max_storage_mib", maximum[HW_RESOURCE_STORAGE]) },
  { AMOUNT ("max_context_capacity", maximum[HW_RESOURCE_CONTEXT]) },
  { AMOUNT ("max_graph_capacity", maximum[HW_RESOURCE_GRAPH]) },
};

#define KEY(key, member) NULL, key, G_STRUCT_OFFSET (HwCapacity, member)

static const HwSetting settings[] = {
  { KEY ("default_plan", default_plan_name), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY ("upgrade_plan", upgrade_plan_name), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY ("currency", currency), HW_SETTING_TEXT, "USD", 0, 0 },
  { KEY ("quote_lifetime", quote_lifetime), HW_SETTING_NUMBER, "900", 1, 604800 },
  { KEY ("sample_interval", sample_interval), HW_SETTING_NUMBER, "10", 1, 86400 },
  { KEY ("warning_units", warning_units), HW_SETTING_NUMBER, "20000", 0, MAX_AMOUNT },
  { KEY ("grace_units", grace_units), HW_SETTING_NUMBER, "50000", 1, MAX_AMOUNT },
};

const char *
hw_capacity_sql (const char *file)
{
  return hw_resource_get_text (capacity_get_resource (), "/org/howdah/capacity/sql", file);
}

const HwPlan *
hw_capacity_find_plan (const HwCapacity *capacity, const char *name)
{
  for (guint i = 0; i < capacity->plans->len; i++)
    if (strcmp (g_array_index (capacity->plans, HwPlan, i).name, name) == 0)
      return &g_array_index (capacity->plans, HwPlan, i);
  return NULL;
}

gboolean
hw_plan_is_for_sale (const HwPlan *plan)
{
  gboolean priced = plan->price_cents != HW_NOT_FOR_SALE;

  for (int i = 0; i < HW_N_RESOURCES; i++)
    priced = priced || plan->step_cents[i] != HW_NOT_FOR_SALE;
  return priced;
}

HwJson *
hw_capacity_describe_amounts (const gint64 *amounts)
{
  HwJson *description = hw_json_new_object ();
  gint64 storage = amounts[HW_RESOURCE_STORAGE];

  if (storage > 0 && storage % 1024 == 0)
    hw_json_set_integer (description, "storage_gib", storage / 1024);
  for (int i = 0; i < HW_N_RESOURCES; i++)
    if (amounts[i] > 0)
      hw_json_set_integer (description, hw_resources[i].key, amounts[i]);
  return description;
}

static HwJson *
describe_plan (const HwPlan *plan)
{
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "id", plan->name);
  hw_json_set_boolean (description, "for_sale", hw_plan_is_for_sale (plan));
  hw_json_set_integer (description, "monthly_price_cents",
                       plan->price_cents != HW_NOT_FOR_SALE ? plan->price_cents : 0);
  for (int i = 0; i < HW_N_RESOURCES; i++) {
    HwJson *range;

    if (plan->included[i] == 0)
      continue;
    range = hw_json_set_object (description, hw_resources[i].key);
    hw_json_set_integer (range, "included", plan->included[i]);
    if (plan->maximum[i] > 0)
      hw_json_set_integer (range, "maximum", plan->maximum[i]);
    if (plan->step_cents[i] != HW_NOT_FOR_SALE) {
      hw_json_set_integer (range, "step", hw_resources[i].step);
      hw_json_set_integer (range, "step_price_cents", plan->step_cents[i]);
    }
  }
  return description;
}

static HwJson *
describe_plans (HwHost *host)
{
  const HwCapacity *capacity = HW_SERVER (host)->capacity;
  HwJson *description = hw_json_new_object ();
  HwJson *plans;

  hw_json_set_boolean (description, "unlimited", capacity->default_plan == NULL);
  if (capacity->default_plan == NULL)
    return description;
  hw_json_set_string (description, "currency", capacity->currency);
  hw_json_set_string (description, "default_plan", capacity->default_plan->name);
  if (capacity->upgrade_plan != NULL)
    hw_json_set_string (description, "upgrade_plan", capacity->upgrade_plan->name);
  plans = hw_json_set_array (description, "plans");
  for (guint i = 0; i < capacity->plans->len; i++)
    hw_json_append (plans, describe_plan (&g_array_index (capacity->plans, HwPlan, i)));
  return description;
}

static gboolean
check_range (HwPlan *plan, HwResource resource, GError **error)
{
  const HwResourceInfo *info = &hw_resources[resource];
  gboolean extensible = plan->step_cents[resource] != HW_NOT_FOR_SALE;

  if (extensible && plan->included[resource] == 0)
    return hw_fail (error, HW_CODE_VALIDATION, NULL,
                    _ ("[plan %s] has %s_step_cents, but no %s for the steps to add to"),
                    plan->name, info->name, info->key);
  if (plan->maximum[resource] > 0
      && (!extensible || plan->maximum[resource] < plan->included[resource]))
    return hw_fail (error, HW_CODE_VALIDATION, NULL,
                    _ ("[plan %s] max_%s needs %s_step_cents, and must be at least %s"), plan->name,
                    info->key, info->name, info->key);
  if (!extensible)
    plan->maximum[resource] = plan->included[resource];
  return TRUE;
}

static gboolean
read_plan (HwCapacity *capacity, const char *name, GError **error)
{
  const HwConfig *config = capacity->server->config;
  g_autofree char *group = g_strconcat ("plan ", name, NULL);
  HwPlan plan = { .name = g_strdup (name),
                  .price_cents = HW_NOT_FOR_SALE,
                  .step_cents = { HW_NOT_FOR_SALE, HW_NOT_FOR_SALE, HW_NOT_FOR_SALE } };
  gboolean valid = hw_config_read_group (config, group, plan_settings, G_N_ELEMENTS (plan_settings),
                                         &plan, error);

  for (int i = 0; valid && i < HW_N_RESOURCES; i++)
    valid = check_range (&plan, i, error) || hw_config_blame (config, error);
  g_array_append_val (capacity->plans, plan);
  return valid;
}

static gboolean
choose_plan (const HwCapacity *capacity, const char *name, const HwPlan **plan, GError **error)
{
  return name == NULL || (*plan = hw_capacity_find_plan (capacity, name)) != NULL
         || hw_fail (error, HW_CODE_VALIDATION, NULL,
                     _ ("[capacity] names a plan, but there is no [plan %s]"), name);
}

/* Unless it is said, projects start on the first plan that has no price, or else on the first. */
static gboolean
choose_plans (HwCapacity *capacity, GError **error)
{
  for (guint i = capacity->plans->len; i-- > 0;) {
    const HwPlan *plan = &g_array_index (capacity->plans, HwPlan, i);

    if (plan->price_cents == HW_NOT_FOR_SALE || plan->price_cents == 0
        || (i == 0 && capacity->default_plan == NULL))
      capacity->default_plan = plan;
  }
  if (!choose_plan (capacity, capacity->default_plan_name, &capacity->default_plan, error))
    return FALSE;
  for (guint i = capacity->plans->len; i-- > 0;) {
    const HwPlan *plan = &g_array_index (capacity->plans, HwPlan, i);

    if (hw_plan_is_for_sale (plan)
        && (plan != capacity->default_plan || capacity->upgrade_plan == NULL))
      capacity->upgrade_plan = plan;
  }
  if (!choose_plan (capacity, capacity->upgrade_plan_name, &capacity->upgrade_plan, error))
    return FALSE;
  return capacity->upgrade_plan == NULL || hw_plan_is_for_sale (capacity->upgrade_plan)
         || hw_fail (error, HW_CODE_VALIDATION, NULL,
                     _ ("[capacity] upgrade_plan names [plan %s], which has no price_cents"),
                     capacity->upgrade_plan->name);
}

static gboolean
read_configuration (HwCapacity *capacity, GError **error)
{
  const HwConfig *config = capacity->server->config;
  g_auto (GStrv) names = hw_config_list_named_groups (config, "plan");

  if (g_key_file_has_group (config->file, "plan")) {
    hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[plan] needs a name, as in [plan free]"));
    return hw_config_blame (config, error);
  }
  for (GStrv name = names; *name != NULL; name++)
    if (!read_plan (capacity, *name, error))
      return FALSE;
  return hw_config_read_group (config, "capacity", settings, G_N_ELEMENTS (settings), capacity,
                               error)
         && (choose_plans (capacity, error) || hw_config_blame (config, error));
}

HwCapacity *
hw_capacity_new (HwServer *server, GError **error)
{
  static const HwCapacityServices services = {
    .measure_headroom = hw_capacity_measure_headroom,
    .hold = hw_capacity_hold,
    .review = hw_capacity_review,
    .describe_plans = describe_plans,
    .quote = hw_capacity_quote,
    .buy = hw_capacity_buy,
    .spend = hw_ledger_spend,
    .describe_credit = hw_ledger_describe,
  };
  HwCapacity *capacity = g_new0 (HwCapacity, 1);

  server->host.capacity = &services;
  capacity->server = server;
  capacity->plans = g_array_new (FALSE, FALSE, sizeof (HwPlan));
  capacity->rooms = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_mutex_init (&capacity->meter_mutex);
  if (!read_configuration (capacity, error))
    g_clear_pointer (&capacity, hw_capacity_free);
  return capacity;
}

void
hw_capacity_free (HwCapacity *capacity)
{
  for (guint i = 0; i < capacity->plans->len; i++)
    g_free (g_array_index (capacity->plans, HwPlan, i).name);
  g_array_unref (capacity->plans);
  g_hash_table_unref (capacity->rooms);
  g_mutex_clear (&capacity->meter_mutex);
  hw_config_clear_settings (settings, G_N_ELEMENTS (settings), capacity);
  g_free (capacity);
}
