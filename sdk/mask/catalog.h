/* The graph that lineage.c searches, and that catalog.c fills in. */
#pragma once

#include "internal.h"
#include "private/resource-private.h"

typedef struct HwNode {
  HwPart part; /* first, as the node is its own key */
  char *name;
  GArray *sources;
  GPtrArray *users;
  const struct HwNode *cause; /* where its mask comes from, which may be itself, or NULL */
  gboolean needed;
  gboolean requested;
  gboolean loaded;
  HwRelation *relation; /* on its HW_PART_ANY */
} HwNode;

struct HwLineage {
  HwConnection *connection;
  GHashTable *nodes;
  GPtrArray *needed;
  GPtrArray *relations;
};

HwNode *hw_lineage_get_node (HwLineage *lineage, HwPart part);
void hw_relation_free (HwRelation *relation);

/* Adds to @parts what @words may name, on the search path or @anywhere. */
gboolean hw_catalog_find_names (HwConnection *connection, const HwWord *words, gboolean anywhere,
                                GArray *parts, GError **error);
/* Give the nodes of these oids, an array's literal, their sources and their own masks. */
gboolean hw_catalog_read_relations (HwLineage *lineage, const char *oids, GError **error);
gboolean hw_catalog_read_functions (HwLineage *lineage, const char *oids, GError **error);
