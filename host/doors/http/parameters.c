/* Reads the query of a connection's URL. */
#include "doors/http/parameters.h"

static gboolean
refuse_parameter (GError **error, const char *name, const char *rule)
{
  g_autofree char *valid = g_utf8_make_valid (name, MIN ((gssize) strlen (name), 64));

  hw_fail_field (error, HW_CODE_VALIDATION, valid,
                 "The URL takes project_id=ID, read_only=true, features=A,B and compact=true, each "
                 "at most once.",
                 "the URL's parameter \"%s\" %s", valid, rule);
  hw_error_set_variant (error, "invalid_connection_parameters");
  return FALSE;
}

static gboolean
select_features (HwConnectionParameters *parameters, const HwRegistry *registry, const char *list,
                 GError **error)
{
  g_autoptr (HwJson) loaded = NULL;
  g_autofree char *listing = NULL, *rule = NULL;
  GStrv name;

  parameters->features = g_strsplit (list, ",", -1);
  for (name = parameters->features; *name != NULL && hw_registry_has_feature (registry, *name);
       name++)
    if (g_strv_contains ((const char *const *) name + 1, *name))
      return refuse_parameter (error, "features", "names a feature twice");
  if (*name == NULL && name != parameters->features)
    return TRUE;

  loaded = hw_registry_list_features (registry);
  listing = hw_json_to_string (loaded, HW_JSON_COMPACT);
  rule = g_strdup_printf ("names \"%.64s\", which is not loaded; the loaded features are %s",
                          *name != NULL ? *name : "", listing);
  refuse_parameter (error, "features", rule);
  hw_error_set_detail (error, "loaded_features", g_steal_pointer (&loaded));
  return FALSE;
}

static gboolean
apply_parameter (HwConnectionParameters *parameters, const HwRegistry *registry, const char *name,
                 const char *value, GError **error)
{
  if (strcmp (name, "features") == 0)
    return select_features (parameters, registry, value, error);
  if (strcmp (name, "read_only") == 0 || strcmp (name, "compact") == 0) {
    *(strcmp (name, "compact") == 0 ? &parameters->compact : &parameters->read_only) |=
        strcmp (value, "true") == 0;
    return strcmp (value, "true") == 0 || strcmp (value, "false") == 0
           || refuse_parameter (error, name, "must be true or false");
  }
  if (strcmp (name, "project_id") != 0)
    return refuse_parameter (error, name, "is not known");
  parameters->project_id = g_strdup (value);
  return TRUE;
}

/* A misspelt read_only must not quietly give a connection that can write. */
gboolean
hw_parameters_parse (HwConnectionParameters *parameters, const HwRegistry *registry,
                     const char *query, GError **error)
{
  g_auto (GStrv) pairs = query != NULL ? g_strsplit (query, "&", -1) : NULL;
  g_autoptr (GPtrArray) seen = query != NULL ? g_ptr_array_new () : NULL;

  for (GStrv pair = pairs; pair != NULL && *pair != NULL; pair++) {
    char *equals = strchr (*pair, '=');
    g_autofree char *value = equals != NULL ? g_uri_unescape_string (equals + 1, NULL) : NULL;

    if (**pair == '\0')
      continue;
    if (equals != NULL)
      *equals = '\0';
    if (value == NULL)
      return refuse_parameter (error, *pair, "has no readable value");
    if (g_ptr_array_find_with_equal_func (seen, *pair, g_str_equal, NULL))
      return refuse_parameter (error, *pair, "is given twice");
    g_ptr_array_add (seen, *pair);
    if (!apply_parameter (parameters, registry, *pair, value, error))
      return FALSE;
  }
  return TRUE;
}

void
hw_parameters_clear (HwConnectionParameters *parameters)
{
  g_free (parameters->project_id);
  g_strfreev (parameters->features);
}

static int
compare_names (const void *first, const void *second)
{
  return strcmp (*(char *const *) first, *(char *const *) second);
}

char *
hw_parameters_spell (const HwConnectionParameters *parameters)
{
  g_auto (GStrv) features = g_strdupv (parameters->features);
  GString *query = g_string_new (NULL);

  if (parameters->project_id != NULL)
    g_string_append_uri_escaped (g_string_append (query, "&project_id="), parameters->project_id,
                                 NULL, FALSE);
  if (parameters->read_only)
    g_string_append (query, "&read_only=true");
  if (features != NULL)
    qsort (features, g_strv_length (features), sizeof *features, compare_names);
  for (GStrv name = features; name != NULL && *name != NULL; name++)
    g_string_append (g_string_append (query, name == features ? "&features=" : ","), *name);
  return g_string_free (g_string_erase (query, 0, query->len > 0), FALSE);
}
