/* What a subscriber can see at one moment. */
#include "doors/mcp/fingerprints.h"
#include "pipeline/catalog.h"
#include "pipeline/recheck.h"

HwJson *
hw_fingerprint_listings (HwPipeline *pipeline, HwView **view, GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (HwJson) fingerprints = hw_json_new_array ();

  if (!hw_recheck_view (pipeline->directory, view, HW_LOOKUP_RECENT, cancellable, error))
    return NULL;
  for (HwListing listing = HW_LISTING_TOOLS; listing <= HW_LISTING_RESOURCES; listing++) {
    g_autoptr (GPtrArray) visible = hw_catalog_list (pipeline, *view, listing, cancellable, error);
    g_autofree char *hash = NULL;

    if (visible == NULL)
      return NULL;
    /* Tools never move, so their addresses will do. */
    hash = g_compute_checksum_for_data (G_CHECKSUM_MD5, (const guchar *) visible->pdata,
                                        visible->len * sizeof (gpointer));
    hw_json_append_string (fingerprints, hash);
  }
  return g_steal_pointer (&fingerprints);
}

char *
hw_fingerprint_resource (HwPipeline *pipeline, const HwView *view, const char *uri,
                         GCancellable *cancellable, GError **error)
{
  HwJson *values;
  const HwTool *resource = hw_registry_find_resource (pipeline->registry, uri, &values, error);
  g_autoptr (HwInvocation) invocation = NULL;
  g_autofree char *text = NULL;

  if (resource == NULL)
    return NULL;
  invocation = hw_invocation_new (pipeline, view, resource, values, cancellable);
  hw_invocation_run (invocation);
  if (invocation->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&invocation->error));
    return NULL;
  }
  text = hw_json_to_string (invocation->result, HW_JSON_COMPACT);
  return hw_hash_text (text);
}

gboolean
hw_fingerprint_is_watched (const HwRegistry *registry, const char *uri)
{
  g_autoptr (HwJson) values = NULL;
  const HwTool *resource = hw_registry_find_resource (registry, uri, &values, NULL);

  return resource != NULL && hw_json_get_boolean (resource->manifest, "watch");
}
