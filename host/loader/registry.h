/* The loaded plugins and all that they offer. It does not change once loaded. */
#pragma once

#include "loader/declarations.h"
#include "loader/tool.h"

typedef struct {
  HwHost *host;
  const HwConfig *config;
  HwDeclarations *declarations;
  GPtrArray *plugins;
  GPtrArray *tools; /* in a stable order: by plugin, then reads first, then by file name */
  GPtrArray *prompts;
  GPtrArray *resources;
  GHashTable *tools_by_name;
  const char *front_page; /* or NULL */
  GHashTable *claims;     /* every name that must be unique, to the plugin that has it */
} HwRegistry;

HwRegistry *hw_registry_new (HwHost *host, const HwConfig *config);
void hw_registry_free (HwRegistry *registry);
/* Any failure stops the start. */
gboolean hw_registry_load (HwRegistry *registry, const char *const *features, HwOccasion occasion,
                           GError **error);
HwPlugin *hw_registry_find_plugin (const HwRegistry *registry, const char *name);
const HwTool *hw_registry_find_tool (const HwRegistry *registry, const char *name);
GPtrArray *hw_registry_get_listing (const HwRegistry *registry, HwListing listing);
const HwTool *hw_registry_find_prompt (const HwRegistry *registry, const char *name);
/* Sets *values to those of its template's variables. */
const HwTool *hw_registry_find_resource (const HwRegistry *registry, const char *uri,
                                         HwJson **values, GError **error);
gconstpointer hw_registry_find_interface (const HwRegistry *registry, const char *name,
                                          guint version);
/* FALSE if --features has left out some that the deployment enables. */
gboolean hw_registry_has_all_features (const HwRegistry *registry);
gboolean hw_registry_has_feature (const HwRegistry *registry, const char *name);
HwJson *hw_registry_list_features (const HwRegistry *registry);
