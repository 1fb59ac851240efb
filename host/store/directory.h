/* Who holds a token, and what a project is: the store's answers, cached. Safe on any thread. */
#pragma once

#include "access/access.h"
#include "store/store.h"

typedef enum {
  HW_LOOKUP_CACHED,  /* never blocks: fails with G_IO_ERROR_WOULD_BLOCK instead */
  HW_LOOKUP_RECENT,  /* at most a second old */
  HW_LOOKUP_CURRENT, /* from the store itself, as every write needs */
} HwLookup;

typedef struct HwDirectory HwDirectory;

/* @host leads to the plugin that puts masks on the projects. */
HwDirectory *hw_directory_new (HwHost *host, HwStore *store);
void hw_directory_free (HwDirectory *directory);
HwStore *hw_directory_get_store (const HwDirectory *directory);

HwCaller *hw_directory_find_caller (HwDirectory *directory, const char *token_hash, HwLookup lookup,
                                    GCancellable *cancellable, GError **error);
/* A member whom the sign-in plugin has identified. @expires_at is in microseconds, or "" in a
 * browser. */
HwCaller *hw_directory_find_member (HwDirectory *directory, const char *id, const char *expires_at,
                                    HwLookup lookup, GError **error);
HwProject *hw_directory_find_project (HwDirectory *directory, const char *id, HwLookup lookup,
                                      GCancellable *cancellable, GError **error);
/* Makes a project from a row of howdah.projects or howdah.live_projects. */
HwProject *hw_directory_read_project (HwDirectory *directory, const HwResult *result, guint row);
/* Adds a project that only this process knows, and returns its id. Call it before serving. */
const char *hw_directory_add_unrecorded (HwDirectory *directory, const char *url, GError **error);
gboolean hw_directory_is_unrecorded (const HwDirectory *directory, const char *id);
/* Makes a change by this process hold in it at once. */
void hw_directory_forget (HwDirectory *directory);
/* Returns once no other process can still act on what it cached before this call. */
void hw_directory_outwait_caches (void);
void hw_directory_trim (HwDirectory *directory, guint idle_seconds);

gboolean hw_fail_would_block (GError **error);
gboolean hw_fail_no_project (GError **error);
