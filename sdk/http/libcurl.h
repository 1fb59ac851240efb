/* The functions of libcurl that we use. */
#pragma once

#include <curl/curl.h>
#include <glib.h>

#define HW_CURL_FUNCTIONS(X)                                                                       \
  X (easy_cleanup)                                                                                 \
  X (easy_getinfo)                                                                                 \
  X (easy_init)                                                                                    \
  X (easy_nextheader)                                                                              \
  X (easy_perform)                                                                                 \
  X (easy_reset)                                                                                   \
  X (easy_setopt)                                                                                  \
  X (easy_strerror)                                                                                \
  X (getdate)                                                                                      \
  X (global_init)                                                                                  \
  X (slist_append)                                                                                 \
  X (slist_free_all)

#define HW_CURL_DECLARE(name) __typeof__ (curl_##name) *(name);

typedef struct {
  HW_CURL_FUNCTIONS (HW_CURL_DECLARE)
} HwCurl;

/* Loads the library on first use. Safe on any thread. */
const HwCurl *hw_curl_load (GError **error);
