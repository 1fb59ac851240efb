/* The operator's plans, as howdah.conf has them. data/docs/capacity.md lists the keys. */
#include "billing.h"

#include <howdah/inventory.h>

/* These keep any price in microcredits well inside 64 bits. */
#define MAX_AMOUNT 1000000000
#define MAX_CENTS 1000000
#define STORAGE_STEP_MIB 1024

#define KEY(key, member) key, G_STRUCT_OFFSET (Billing, member)

static const HwSettingSpec settings[] = {
  { KEY ("default_plan", default_plan_name), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY ("upgrade_plan", upgrade_plan_name), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY ("currency", currency), HW_SETTING_TEXT, "USD", 0, 0 },
  { KEY ("quote_lifetime", quote_lifetime), HW_SETTING_NUMBER, "900", 1, 604800 },
  { KEY ("sample_interval", sample_interval), HW_SETTING_NUMBER, "10", 1, 86400 },
  { KEY ("warning_units", warning_units), HW_SETTING_NUMBER, "20000", 0, MAX_AMOUNT },
  { KEY ("grace_units", grace_units), HW_SETTING_NUMBER, "50000", 1, MAX_AMOUNT },
  { NULL },
};

static const char *
intern_key (const char *prefix, const char *middle, const char *suffix)
{
  g_autofree char *key = g_strconcat (prefix, middle, suffix, NULL);

  return g_intern_string (key);
}

static gboolean
add_unit (Resources *resources, const char *name, const HwJson *declaration, GError **error)
{
  const char *text = hw_json_get_string (declaration, "step") ?: "";
  gint64 step;

  if (resources->count == MAX_RESOURCES)
    return hw_fail (error, "PLUGIN_INVALID", NULL, _ ("plugins declare too many capacity units"));
  if (!g_ascii_string_to_signed (text, 10, 1, MAX_AMOUNT, &step, NULL))
    return hw_fail (error, "PLUGIN_INVALID", NULL,
                    _ ("a plugin declares the capacity unit \"%s\" without a valid step"), name);
  resources->items[resources->count] = (Resource){
    .name = g_intern_string (name),
    .key = intern_key ("", name, "_capacity"),
    .step = step,
  };
  resources->count++;
  return TRUE;
}

/* A unit counts whether or not its plugin is loaded, since plans hold for the whole deployment. */
static gboolean
read_resources (Billing *billing, GError **error)
{
  const HwInventoryInterface *inventory =
      hw_host_get_interface (billing->host, HW_INVENTORY_INTERFACE, 1);
  g_autoptr (HwJson) units = inventory->describe_declarations (billing->host, "capacity");

  billing->resources.items[STORAGE] = (Resource){ "storage", "storage_mib", STORAGE_STEP_MIB };
  billing->resources.count = FIRST_UNIT;
  for (guint i = 0; i < hw_json_length (units); i++)
    if (!add_unit (&billing->resources, hw_json_key_at (units, i), hw_json_at (units, i), error))
      return FALSE;
  return TRUE;
}

static void
add_number (GArray *specs, const char *key, gsize offset, guint minimum, guint maximum)
{
  HwSettingSpec spec = { key, offset, HW_SETTING_NUMBER, NULL, minimum, maximum };

  g_array_append_val (specs, spec);
}

#define OFFSET(array, index) (G_STRUCT_OFFSET (Plan, array) + (index) * sizeof (guint))

/* The keys of a [plan NAME]: its price, and three for each resource. */
static GArray *
list_plan_settings (const Resources *resources)
{
  GArray *specs = g_array_new (TRUE, TRUE, sizeof (HwSettingSpec));

  add_number (specs, "price_cents", G_STRUCT_OFFSET (Plan, price_cents), 0, MAX_CENTS);
  for (guint i = 0; i < resources->count; i++) {
    const Resource *resource = &resources->items[i];

    add_number (specs, resource->key, OFFSET (included, i), 1, MAX_AMOUNT);
    add_number (specs, intern_key ("", resource->name, "_step_cents"), OFFSET (step_cents, i), 0,
                MAX_CENTS);
    add_number (specs, intern_key ("max_", resource->key, ""), OFFSET (maximum, i), 1, MAX_AMOUNT);
  }
  return specs;
}

static gboolean
check_range (Plan *plan, const Resources *resources, guint index, GError **error)
{
  const Resource *resource = &resources->items[index];
  gboolean extensible = plan->step_cents[index] != NOT_FOR_SALE;

  if (extensible && plan->included[index] == 0)
    return hw_fail (error, HW_CODE_VALIDATION, NULL,
                    _ ("[plan %s] has %s_step_cents, but no %s for the steps to add to"),
                    plan->name, resource->name, resource->key);
  if (plan->maximum[index] > 0 && (!extensible || plan->maximum[index] < plan->included[index]))
    return hw_fail (error, HW_CODE_VALIDATION, NULL,
                    _ ("[plan %s] max_%s needs %s_step_cents, and must be at least %s"), plan->name,
                    resource->key, resource->name, resource->key);
  if (!extensible)
    plan->maximum[index] = plan->included[index];
  return TRUE;
}

static gboolean
read_plan (Plan *plan, const Billing *billing, GError **error)
{
  const HwConfiguration *configuration = hw_host_get_configuration (billing->host);
  g_autoptr (GArray) specs = list_plan_settings (&billing->resources);
  g_autofree char *group = g_strconcat ("plan ", plan->name, NULL);

  if (!hw_configuration_read_group (configuration, group, &g_array_index (specs, HwSettingSpec, 0),
                                    plan, error))
    return FALSE;
  for (guint i = 0; i < billing->resources.count; i++)
    if (!check_range (plan, &billing->resources, i, error))
      return hw_configuration_blame (configuration, error);
  return TRUE;
}

static const Plan *
get_plan (const Billing *billing, guint index)
{
  return &g_array_index (billing->plans, Plan, index);
}

const Plan *
plans_find (const Billing *billing, const char *name)
{
  for (guint i = 0; i < billing->plans->len; i++)
    if (strcmp (get_plan (billing, i)->name, name) == 0)
      return get_plan (billing, i);
  return NULL;
}

/* The first plan that has no price, or else the first. */
static const Plan *
infer_default_plan (const Billing *billing)
{
  for (guint i = 0; i < billing->plans->len; i++)
    if (plan_get_price (get_plan (billing, i)) == 0)
      return get_plan (billing, i);
  return billing->plans->len > 0 ? get_plan (billing, 0) : NULL;
}

/* The first other plan that is for sale, or else more of the default plan. */
static const Plan *
infer_upgrade_plan (const Billing *billing)
{
  const Plan *fallback = NULL;

  for (guint i = 0; i < billing->plans->len; i++) {
    const Plan *plan = get_plan (billing, i);

    if (!plan_is_for_sale (plan))
      continue;
    if (plan != billing->default_plan)
      return plan;
    fallback = plan;
  }
  return fallback;
}

/* Leaves *plan as it is if the operator has given no @name. */
static gboolean
apply_choice (const Billing *billing, const char *name, const Plan **plan, GError **error)
{
  if (name == NULL)
    return TRUE;
  *plan = plans_find (billing, name);
  if (*plan == NULL)
    return hw_fail (error, HW_CODE_VALIDATION, NULL,
                    _ ("[capacity] names a plan, but there is no [plan %s]"), name);
  return TRUE;
}

static gboolean
choose_plans (Billing *billing, GError **error)
{
  billing->default_plan = infer_default_plan (billing);
  if (!apply_choice (billing, billing->default_plan_name, &billing->default_plan, error))
    return FALSE;
  billing->upgrade_plan = infer_upgrade_plan (billing);
  if (!apply_choice (billing, billing->upgrade_plan_name, &billing->upgrade_plan, error))
    return FALSE;
  if (billing->upgrade_plan != NULL && !plan_is_for_sale (billing->upgrade_plan))
    return hw_fail (error, HW_CODE_VALIDATION, NULL,
                    _ ("[capacity] upgrade_plan names [plan %s], which has no price_cents"),
                    billing->upgrade_plan->name);
  return TRUE;
}

static void
clear_plan (gpointer plan)
{
  g_free (((Plan *) plan)->name);
}

gboolean
plans_read (Billing *billing, GError **error)
{
  const HwConfiguration *configuration = hw_host_get_configuration (billing->host);
  g_auto (GStrv) names = hw_configuration_list_named_groups (configuration, "plan");

  billing->plans = g_array_new (FALSE, FALSE, sizeof (Plan));
  g_array_set_clear_func (billing->plans, clear_plan);
  if (!read_resources (billing, error))
    return FALSE;
  if (g_key_file_has_group (hw_configuration_get_key_file (configuration), "plan")) {
    hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[plan] needs a name, as in [plan free]"));
    return hw_configuration_blame (configuration, error);
  }
  for (guint i = 0; names[i] != NULL; i++) {
    Plan plan = plan_new (names[i]);

    g_array_append_val (billing->plans, plan);
    if (!read_plan (&g_array_index (billing->plans, Plan, i), billing, error))
      return FALSE;
  }
  if (!hw_configuration_read_group (configuration, "capacity", settings, billing, error))
    return FALSE;
  if (!choose_plans (billing, error))
    return hw_configuration_blame (configuration, error);
  return TRUE;
}

void
plans_clear (Billing *billing)
{
  g_clear_pointer (&billing->plans, g_array_unref);
  hw_settings_clear (settings, billing);
}

static HwJson *
describe_plan (const Plan *plan, const Resources *resources)
{
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "id", plan->name);
  hw_json_set_boolean (description, "for_sale", plan_is_for_sale (plan));
  hw_json_set_integer (description, "monthly_price_cents", plan_get_price (plan));
  for (guint i = 0; i < resources->count; i++) {
    HwJson *range;

    if (plan->included[i] == 0)
      continue;
    range = hw_json_set_object (description, resources->items[i].key);
    hw_json_set_integer (range, "included", plan->included[i]);
    if (plan->maximum[i] > 0)
      hw_json_set_integer (range, "maximum", plan->maximum[i]);
    if (plan->step_cents[i] != NOT_FOR_SALE) {
      hw_json_set_integer (range, "step", resources->items[i].step);
      hw_json_set_integer (range, "step_price_cents", plan->step_cents[i]);
    }
  }
  return description;
}

HwJson *
plans_describe (const HwBillingInterface *self)
{
  const Billing *billing = BILLING (self);
  HwJson *description = hw_json_new_object ();
  HwJson *plans;

  hw_json_set_boolean (description, "unlimited", billing->default_plan == NULL);
  if (billing->default_plan == NULL)
    return description;
  hw_json_set_string (description, "currency", billing->currency);
  hw_json_set_string (description, "default_plan", billing->default_plan->name);
  if (billing->upgrade_plan != NULL)
    hw_json_set_string (description, "upgrade_plan", billing->upgrade_plan->name);
  plans = hw_json_set_array (description, "plans");
  for (guint i = 0; i < billing->plans->len; i++)
    hw_json_append (plans, describe_plan (get_plan (billing, i), &billing->resources));
  return description;
}
