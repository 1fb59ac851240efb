/* Runs one of the plugin's SQL files on the store, and returns its rows as an array of objects. */
#pragma once

#include "oauth.h"

/* A home that has no store yet has no rows either, and gets no store from these two. */
HwJson *store_read (const OAuth *oauth, const char *file, gsize n_parameters,
                    const char *const *parameters, GError **error);
HwJson *store_change (const OAuth *oauth, const char *file, gsize n_parameters,
                      const char *const *parameters, GError **error);
/* This one makes the store if need be. */
HwJson *store_insert (const OAuth *oauth, const char *file, gsize n_parameters,
                      const char *const *parameters, GError **error);
