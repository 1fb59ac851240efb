/* What the query of a connection's URL asks for. */
#pragma once

#include "loader/registry.h"

typedef struct {
  char *project_id;
  gboolean read_only;
  GStrv features; /* NULL for all */
  gboolean compact;
} HwConnectionParameters;

/* @parameters starts out zeroed, and @query may be NULL. */
gboolean hw_parameters_parse (HwConnectionParameters *parameters, const HwRegistry *registry,
                              const char *query, GError **error);
void hw_parameters_clear (HwConnectionParameters *parameters);
/* One spelling for all the queries that ask for the same access, which `compact` is no part of. */
char *hw_parameters_spell (const HwConnectionParameters *parameters);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwConnectionParameters, hw_parameters_clear)
