/* Settings, of which the search path decides what later names mean. */
#include "forecast.h"

static GStrv
split_path (const char *path)
{
  GStrv names = g_regex_split_simple ("\\s*,\\s*(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)", path, 0, 0);

  for (GStrv name = names; *name != NULL; name++) {
    g_autofree char *written = g_strstrip (*name);
    gsize length = strlen (written);

    *name = length > 1 && *written == '"' ? g_strndup (written + 1, length - 2)
                                          : g_ascii_strdown (written, -1);
  }
  return names;
}

static GStrv
list_values (const HwJson *arguments)
{
  g_autoptr (GStrvBuilder) values = g_strv_builder_new ();

  for (guint i = 0; i < hw_json_length (arguments); i++)
    g_strv_builder_add (values, ddl_tree_get_text (hw_json_at (arguments, i)) ?: "");
  return g_strv_builder_end (values);
}

gboolean
ddl_foresee_setting (DdlForecast *forecast, const DdlStatement *statement)
{
  g_auto (GStrv) path = NULL;
  const char *name, *value;

  if (!ddl_statement_get_setting (statement, &name, &value))
    return FALSE;
  if (ddl_matches (name, "^(lock|statement)_timeout$"))
    ddl_forecast_note (forecast, "It may shorten the operator's timeouts, but not lengthen them.");
  if (!ddl_matches (name, "^(search_path|all)$"))
    return TRUE;
  if (value != NULL && strcmp (statement->type, "SelectStmt") == 0)
    path = split_path (value);
  else if (value != NULL)
    path = list_values (hw_json_get (statement->node, "args"));
  ddl_model_set_path (forecast->model, (const char *const *) path);
  return TRUE;
}
