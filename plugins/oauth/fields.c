#include "fields.h"

#define MAX_NAMES 64

Fields *
fields_new (void)
{
  return g_ptr_array_new_with_free_func (g_free);
}

const char *
fields_get (const Fields *fields, const char *name)
{
  for (guint i = 0; i < fields->len; i += 2)
    if (strcmp (fields->pdata[i], name) == 0 && *(const char *) fields->pdata[i + 1] != '\0')
      return fields->pdata[i + 1];
  return NULL;
}

gboolean
fields_have (const Fields *fields, const char *name, const char *value)
{
  for (guint i = 0; i < fields->len; i += 2)
    if (strcmp (fields->pdata[i], name) == 0 && strcmp (fields->pdata[i + 1], value) == 0)
      return TRUE;
  return FALSE;
}

gboolean
fields_parse (Fields *fields, const char *text, gssize length, GError **error)
{
  g_autoptr (GError) failure = NULL;
  GUriParamsIter pairs;
  char *name, *value;
  guint names = 0;

  g_uri_params_iter_init (&pairs, text, length, "&", G_URI_PARAMS_WWW_FORM);
  while (g_uri_params_iter_next (&pairs, &name, &value, &failure)) {
    gboolean is_list = g_str_has_suffix (name, "[]");
    gboolean is_repeat = !is_list && fields_get (fields, name) != NULL;

    g_ptr_array_add (fields, name);
    g_ptr_array_add (fields, value);
    if (!is_list)
      names++;
    if (is_repeat || names > MAX_NAMES)
      return hw_fail (error, "invalid_request", NULL,
                      "a parameter is given twice, or there are too many");
  }
  if (failure != NULL)
    return hw_fail (error, "invalid_request", NULL,
                    "the parameters are not name=value pairs in percent-encoded UTF-8");
  return TRUE;
}
