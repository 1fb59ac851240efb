/* The table through which the SDK's capacity functions reach the host. */
#pragma once

#include "private/extension-private.h"

typedef struct {
  const HwProject *project;
  HwUnits units;
  const char *holder;
  gint64 count;
  gboolean refusable;
} HwHolding;

typedef struct {
  const HwProject *project;
  const char *quote_id;
  gint64 maximum_cents;
  gboolean only_check;
} HwPurchase;

typedef struct HwCapacityServices {
  gint64 (*measure_headroom) (HwHost *host, const HwProject *project, GCancellable *cancellable,
                              GError **error);
  gboolean (*hold) (HwHost *host, const HwHolding *holding, GCancellable *cancellable,
                    GError **error);
  HwJson *(*review) (HwHost *host, const HwProject *project, GCancellable *cancellable,
                     GError **error);
  HwJson *(*describe_plans) (HwHost *host);
  HwJson *(*quote) (HwHost *host, const HwProject *project, const HwJson *selection,
                    gboolean binding, GCancellable *cancellable, GError **error);
  HwJson *(*buy) (HwHost *host, const HwPurchase *purchase, GCancellable *cancellable,
                  GError **error);
  gboolean (*spend) (HwConnection *store, const char *project_id, gint64 microcredits,
                     const char *kind, GError **error);
  HwJson *(*describe_credit) (HwHost *host, const HwProject *project, GCancellable *cancellable,
                              GError **error);
} HwCapacityServices;
