/* What the files of the billing plugin share. */
#pragma once

#include "prices.h"

#include <howdah/billing.h>

#include <glib/gi18n-lib.h>

#define CODE_PAYMENT_FAILED "CAPACITY_PAYMENT_FAILED"
#define MIB ((gint64) 1024 * 1024)

typedef struct Meter Meter;

typedef struct {
  HwBillingInterface interface; /* first, so that its functions can get back to the rest */
  HwPlugin *plugin;
  HwHost *host;
  Resources resources;
  GArray *plans;
  const Plan *default_plan; /* NULL if there is no plan */
  const Plan *upgrade_plan; /* NULL if none is for sale */
  Meter *meter;

  /* [capacity] */
  char *default_plan_name;
  char *upgrade_plan_name;
  char *currency;
  guint quote_lifetime;
  guint sample_interval;
  guint warning_units;
  guint grace_units;
} Billing;

#define BILLING(self) ((const Billing *) (self))

/* The database of `howdah stdio --database-url-env` is not in the store, and has no limits. */
static inline gboolean
is_recorded (const HwProject *project)
{
  return hw_project_get_created_at (project) != NULL;
}

/* An attached database takes up its owner's disk, not the operator's. */
static inline gboolean
is_attached (const HwProject *project)
{
  return hw_project_get_profile (project) == NULL;
}

/* store.c */

/* A connection in a transaction that writes. */
HwConnection *store_begin (const Billing *billing, GCancellable *cancellable, GError **error);

/* plans.c */

/* Reads what plugins declare, [capacity] and each [plan NAME]. */
gboolean plans_read (Billing *billing, GError **error);
void plans_clear (Billing *billing);
const Plan *plans_find (const Billing *billing, const char *name);
HwJson *plans_describe (const HwBillingInterface *self);

/* accounts.c */

/* What a project has, and what it uses of that. */
typedef struct {
  char *plan;
  char *lapsed_plan; /* the one that it could not pay for, or NULL */
  gboolean subscribed;
  HwJson *paid_until; /* NULL unless it is subscribed */
  gint64 monthly_cents;
  gint64 paid_cents; /* for the month that is under way */
  gint64 limits[MAX_RESOURCES];
  gint64 used[MAX_RESOURCES]; /* storage, which takes a measurement, is left at 0 */
} Account;

gboolean account_read (Account *account, const Billing *billing, const HwProject *project,
                       GCancellable *cancellable, GError **error);
/* The same within a transaction, for a project that is recorded. */
gboolean account_read_on (Account *account, const Billing *billing, const HwProject *project,
                          HwConnection *store, GError **error);
void account_clear (Account *account);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Account, account_clear)

/* holdings.c */

gboolean holdings_set (const HwBillingInterface *self, const HwHolding *holding,
                       GCancellable *cancellable, GError **error);

/* storage.c */

/* A size of -1 stands for one that is not known. */
typedef struct {
  gint64 bytes;
  gint64 limit_mib;
} Storage;

/* Returns the size of the project's database in bytes, or -1. */
gint64 storage_measure (const HwProject *project, GCancellable *cancellable, GError **error);
gint64 storage_measure_headroom (const HwBillingInterface *self, const HwProject *project,
                                 GCancellable *cancellable, GError **error);
gboolean storage_is_full (Storage storage);
/* Whether the project's state is the wrong one for its size. */
gboolean storage_needs_change (Storage storage, const HwProject *project);
/* Makes the project read-only or ready to suit, and returns it as it is afterwards. */
HwProject *storage_enforce (Storage storage, const Billing *billing, const HwProject *project,
                            GCancellable *cancellable, GError **error);

/* review.c */

typedef struct {
  Account account;
  Storage storage;
  HwProject *project; /* as it is afterwards */
} Review;

/* Reads the project and its account afresh, measures it, and enforces its limit on storage. */
gboolean review_run (Review *review, const Billing *billing, const char *project_id,
                     GCancellable *cancellable, GError **error);
void review_clear (Review *review);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Review, review_clear)
HwJson *review_describe_project (const HwBillingInterface *self, const HwProject *project,
                                 GCancellable *cancellable, GError **error);
/* For a check that nobody waits for. */
void review_log_failure (const GError *error);

/* meter.c */

Meter *meter_new (void);
void meter_free (Meter *meter);
void meter_note_write (HwPlugin *plugin, const HwProject *project, const HwJson *arguments);

/* sampler.c */

/* Renews what is due, measures every project, and changes the state of those that need it. */
gboolean sample_projects (HwPlugin *plugin, GCancellable *cancellable, GError **error);

/* quotes.c */

/* Fails if there is nothing that @project could buy. */
gboolean check_for_sale (const Billing *billing, const HwProject *project, GError **error);
/* Fails if the offer lowers a limit below what is in use. */
gboolean check_fit (const Billing *billing, const Offer *offer, const HwProject *project,
                    const Account *account, GCancellable *cancellable, GError **error);
/* These two take a row of howdah.quotes. The offer's plan is NULL if it is no longer configured. */
Offer quote_read_offer (const Billing *billing, const HwResult *row);
HwJson *quote_describe (const Billing *billing, const HwResult *row);
HwJson *quote_make (const HwBillingInterface *self, const HwProject *project,
                    const HwJson *selection, gboolean binding, GCancellable *cancellable,
                    GError **error);

/* purchases.c */

HwJson *purchase_make (const HwBillingInterface *self, const HwPurchase *purchase,
                       GCancellable *cancellable, GError **error);
/* Charges for another month if the last is over, or marks the subscription as lapsed. */
gboolean subscription_renew (const Billing *billing, const char *project_id,
                             GCancellable *cancellable, GError **error);

/* ledger.c */

/* A transaction that holds the ledger's lock until it ends. */
typedef struct {
  const Billing *billing;
  HwConnection *store;
  gint64 balance;
} Ledger;

gboolean ledger_open (Ledger *ledger, const Billing *billing, GCancellable *cancellable,
                      GError **error);
void ledger_close (Ledger *ledger);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Ledger, ledger_close)
/* Fails with CODE_PAYMENT_FAILED if the project may not spend that much, or it is not there. */
gboolean ledger_check (const Ledger *ledger, const char *project_id, gint64 microcredits,
                       GError **error);
gboolean ledger_enter (Ledger *ledger, const char *kind, gint64 microcredits,
                       const char *project_id, const char *note, GError **error);
gboolean ledger_spend (const HwBillingInterface *self, HwConnection *store, const char *project_id,
                       gint64 microcredits, const char *kind, GError **error);
HwJson *ledger_describe (const HwBillingInterface *self, const HwProject *project,
                         GCancellable *cancellable, GError **error);

/* commands.c */

void add_credit_commands (HwPlugin *plugin);
