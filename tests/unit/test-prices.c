/* The arithmetic of the billing plugin. */
#include "prices.h"

#define POINTS FIRST_UNIT

static const Resources resources = {
  .items = { { "storage", "storage_mib", 1024 }, { "points", "points_capacity", 100 } },
  .count = 2,
};

static const Plan paid = {
  .name = (char *) "paid",
  .price_cents = 1600,
  .included = { 2048, 200 },
  .maximum = { 5000, 0 },
  .step_cents = { 200, 30 },
};

static void
test_whole_steps (void)
{
  Offer offer = { .plan = &paid, .amounts = { 100, 301 } };

  g_assert_true (offer_price (&offer, &resources, FALSE, 0, NULL));
  g_assert_cmpint (offer.amounts[STORAGE], ==, 2048);
  g_assert_cmpint (offer.amounts[POINTS], ==, 400);
  g_assert_cmpint (offer.monthly_cents, ==, 1600 + 2 * 30);
  g_assert_cmpint (offer.due_cents, ==, offer.monthly_cents);
}

static void
test_maximum (void)
{
  Offer within = { .plan = &paid, .amounts = { 4097 } };
  Offer beyond = { .plan = &paid, .amounts = { 5001 } };
  g_autoptr (GError) error = NULL;

  g_assert_true (offer_price (&within, &resources, FALSE, 0, NULL));
  g_assert_cmpint (within.amounts[STORAGE], ==, 5000);
  g_assert_cmpint (within.monthly_cents, ==, 1600 + 3 * 200);
  g_assert_false (offer_price (&beyond, &resources, FALSE, 0, &error));
  g_assert_true (hw_error_is (error, CODE_INVALID));
}

static void
test_attached (void)
{
  Offer offer = { .plan = &paid, .amounts = { 9999 } };

  g_assert_true (offer_price (&offer, &resources, TRUE, 0, NULL));
  g_assert_cmpint (offer.amounts[STORAGE], ==, 0);
  g_assert_cmpint (offer.monthly_cents, ==, 1600);
}

static void
test_already_paid (void)
{
  Offer offer = { .plan = &paid };

  g_assert_true (offer_price (&offer, &resources, FALSE, 1000, NULL));
  g_assert_cmpint (offer.due_cents, ==, 600);
  g_assert_true (offer_price (&offer, &resources, FALSE, 2000, NULL));
  g_assert_cmpint (offer.due_cents, ==, 0);
}

static void
test_credits (void)
{
  const char *valid[] = { "0", "1600", "0.25", "0.000001", "999999999999.999999" };
  const char *invalid[] = { "", "-1", "1.", ".5", "1e3", "1\n", "0.0000001", "1000000000000" };
  g_autofree char *negative = credits_format (-250000);
  gint64 microcredits;

  for (gsize i = 0; i < G_N_ELEMENTS (valid); i++) {
    g_autofree char *text = NULL;

    g_assert_true (credits_parse (valid[i], &microcredits));
    text = credits_format (microcredits);
    g_assert_cmpstr (text, ==, valid[i]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (invalid); i++)
    g_assert_false (credits_parse (invalid[i], &microcredits));
  g_assert_cmpstr (negative, ==, "-0.25");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/prices/whole-steps", test_whole_steps);
  g_test_add_func ("/prices/maximum", test_maximum);
  g_test_add_func ("/prices/attached", test_attached);
  g_test_add_func ("/prices/already-paid", test_already_paid);
  g_test_add_func ("/prices/credits", test_credits);
  return g_test_run ();
}
