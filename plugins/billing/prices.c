/* The arithmetic of plans, offers and credits. */
#include "prices.h"

/* Up to 12 digits and 6 decimals, which is less than a ninth of what 64 bits hold. */
#define CREDITS_PATTERN "^([0-9]{1,12})(?:\\.([0-9]{1,6}))?\\z"

Plan
plan_new (const char *name)
{
  Plan plan = { .name = g_strdup (name), .price_cents = NOT_FOR_SALE };

  for (guint i = 0; i < MAX_RESOURCES; i++)
    plan.step_cents[i] = NOT_FOR_SALE;
  return plan;
}

gboolean
plan_is_for_sale (const Plan *plan)
{
  for (guint i = 0; i < MAX_RESOURCES; i++)
    if (plan->step_cents[i] != NOT_FOR_SALE)
      return TRUE;
  return plan->price_cents != NOT_FOR_SALE;
}

gint64
plan_get_price (const Plan *plan)
{
  return plan->price_cents != NOT_FOR_SALE ? plan->price_cents : 0;
}

gint64
plan_get_maximum (const Plan *plan, guint resource)
{
  return plan->maximum[resource] > 0 ? plan->maximum[resource] : G_MAXINT32;
}

static gboolean
price_resource (Offer *offer, const Resources *resources, guint index, GError **error)
{
  const Resource *resource = &resources->items[index];
  const Plan *plan = offer->plan;
  gint64 included = plan->included[index], maximum = plan_get_maximum (plan, index);
  gint64 wanted = offer->amounts[index];
  gint64 steps;

  if (wanted <= included || included == 0) {
    offer->amounts[index] = included;
    return TRUE;
  }
  if (wanted > maximum) {
    hw_fail (error, CODE_INVALID, "Ask for less, or for another plan.",
             "the plan %s allows a %s of at most %" G_GINT64_FORMAT, plan->name, resource->key,
             maximum);
    hw_error_set_detail (error, "resource", hw_json_new_string (resource->name));
    hw_error_set_detail (error, "limit", hw_json_new_integer (maximum));
    return FALSE;
  }
  steps = (wanted - included + resource->step - 1) / resource->step;
  offer->amounts[index] = MIN (included + steps * resource->step, maximum);
  offer->monthly_cents += steps * plan->step_cents[index];
  return TRUE;
}

gboolean
offer_price (Offer *offer, const Resources *resources, gboolean attached, gint64 paid_cents,
             GError **error)
{
  offer->monthly_cents = plan_get_price (offer->plan);
  if (attached)
    offer->amounts[STORAGE] = 0;
  for (guint i = attached ? FIRST_UNIT : STORAGE; i < resources->count; i++)
    if (!price_resource (offer, resources, i, error))
      return FALSE;
  offer->due_cents = MAX (offer->monthly_cents - paid_cents, 0);
  return TRUE;
}

gboolean
offer_equal (const Offer *first, const Offer *second)
{
  return first->plan == second->plan && first->monthly_cents == second->monthly_cents
         && first->due_cents == second->due_cents
         && memcmp (first->amounts, second->amounts, sizeof first->amounts) == 0;
}

gboolean
credits_parse (const char *text, gint64 *microcredits)
{
  g_autoptr (GRegex) pattern = g_regex_new (CREDITS_PATTERN, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *whole = NULL, *decimals = NULL, *digits = NULL;

  if (!g_regex_match (pattern, text, 0, &match))
    return FALSE;
  whole = g_match_info_fetch (match, 1);
  decimals = g_match_info_fetch (match, 2);
  digits = g_strdup_printf ("%s%-6s", whole, decimals ?: "");
  g_strdelimit (digits, " ", '0');
  *microcredits = g_ascii_strtoll (digits, NULL, 10);
  return TRUE;
}

char *
credits_format (gint64 microcredits)
{
  char *text = g_strdup_printf ("%s%" G_GINT64_FORMAT ".%06d", microcredits < 0 ? "-" : "",
                                ABS (microcredits / MICROCREDITS_PER_CENT),
                                (int) ABS (microcredits % MICROCREDITS_PER_CENT));
  char *last = text + strlen (text) - 1;

  while (*last == '0')
    last--;
  last[*last == '.' ? 0 : 1] = '\0';
  return text;
}
