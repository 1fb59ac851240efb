/* libcurl brings many libraries with it, which every start of the host would pay for. Most hosts
 * never send a request, so it is loaded by the first one. */
#include "libcurl.h"

#include <dlfcn.h>
#include <howdah/error.h>

/* `./dev package` finds this name in the binary, and makes the package depend on it. */
#define LIBRARY "libcurl.so.4"

#define LOOK_UP(name)                                                                              \
  curl.name = dlsym (handle, "curl_" #name);                                                       \
  complete = complete && curl.name != NULL;

static gpointer
load (G_GNUC_UNUSED gpointer data)
{
  static HwCurl curl;
  void *handle = dlopen (LIBRARY, RTLD_NOW | RTLD_LOCAL);
  gboolean complete = TRUE;

  if (handle == NULL)
    return NULL;
  HW_CURL_FUNCTIONS (LOOK_UP)
  return complete && curl.global_init (CURL_GLOBAL_DEFAULT) == CURLE_OK ? &curl : NULL;
}

const HwCurl *
hw_curl_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const HwCurl *curl = g_once (&once, load, NULL);

  if (curl == NULL)
    hw_fail (error, HW_CODE_UNAVAILABLE, "The operator must install libcurl 7.85 or later.",
             "%s cannot be loaded", LIBRARY);
  return curl;
}
