/* What a person is told before agreeing to a change of embeddings. */
#include "configuration.h"

static char *
describe_column (const EmbeddingSettings *settings)
{
  return g_strdup_printf ("the column %s of %s.%s", settings->text_column, settings->schema,
                          settings->table);
}

void
summarize_embedding (HwCall *call, const EmbeddingSettings *settings, const Model *model)
{
  g_autofree char *column = NULL, *rows = NULL, *price = NULL;

  if (!hw_call_needs_summary (call))
    return;
  column = describe_column (settings);
  rows = describe_rows (hw_call_get_connection (call, NULL), settings->schema, settings->table);
  price = hw_format_count (model->microcredits_per_token, "microcredit", "microcredits");
  hw_call_pin (call, "model %s at %s for %s", model->id, model->url ?: "home", price);
  hw_call_summarize (call,
                     "Embed %s, which has %s, with the model %s, and keep a copy of the text. The "
                     "table gets triggers that note its changes.",
                     column, rows, model->name);
  hw_call_summarize (call, model->url != NULL ? "The text is sent to that model's provider."
                                              : "The text stays on this machine.");
  if (model->microcredits_per_token > 0)
    hw_call_summarize (call, "Each token costs %s, from the monthly allowance%s.", price,
                       settings->use_credits ? " and then from credit" : "");
}

static void
summarize_action (HwCall *call, const char *subject, const HwJson *progress)
{
  static const char *const verbs[][2] = {
    { "pause", "Pause" },
    { "resume", "Resume" },
    { "run", "Run" },
    { "retry", "Run, with the rows that failed," },
    { "reconcile", "Compare every row afresh, and then run," },
  };
  g_autofree char *waiting =
      hw_format_count (hw_json_get_integer (progress, "pending_rows"), "row is", "rows are");

  for (gsize i = 0; i < G_N_ELEMENTS (verbs); i++)
    if (g_strcmp0 (hw_call_get_string (call, "action"), verbs[i][0]) == 0)
      hw_call_summarize (call, "%s %s. So far %s waiting to be embedded.", verbs[i][1], subject,
                         waiting);
}

static void
summarize_removal (HwCall *call, const char *subject, const Configuration *configuration,
                   const HwJson *progress)
{
  g_autofree char *rows =
      hw_format_count (hw_json_get_integer (progress, "embedded_rows"), "row", "rows");

  hw_call_summarize (call, "Remove %s, and their triggers. The table and its rows stay.", subject);
  if (!hw_call_get_boolean (call, "delete_managed_output"))
    hw_call_summarize (call, "The vectors of %s stay in %s, and are not kept up to date.", rows,
                       configuration->chunks);
  else if (configuration->removed)
    hw_call_summarize (call, "%s is dropped, with all the vectors that were kept in it.",
                       configuration->chunks);
  else
    hw_call_summarize (call, "%s is dropped, with the vectors of %s.", configuration->chunks, rows);
}

static void
summarize_update (HwCall *call, const char *subject, const EmbeddingSettings *settings)
{
  static const char *const keys[] = { "name", "mode", "use_credits" };

  hw_call_summarize (call, "Change %s.", subject);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    const HwJson *old = hw_json_get (settings->document, keys[i]),
                 *wanted = hw_call_get (call, keys[i]);
    g_autofree char *before = old != NULL ? hw_json_to_string (old, HW_JSON_COMPACT) : NULL;
    g_autofree char *after = wanted != NULL ? hw_json_to_string (wanted, HW_JSON_COMPACT) : NULL;

    if (after != NULL)
      hw_call_summarize (call, "%s goes from %s to %s.", keys[i], before ?: "null", after);
  }
}

void
summarize_embedding_change (HwCall *call, const Configuration *configuration)
{
  g_autoptr (HwJson) shown = NULL;
  g_autofree char *column = NULL, *subject = NULL;

  if (!hw_call_needs_summary (call))
    return;
  /* Embeddings whose tables are damaged must stay removable, so this may fail. */
  shown = configuration_present (configuration, call, NULL);
  column = describe_column (&configuration->settings);
  subject = g_strdup_printf ("the embeddings \"%s\" of %s", configuration->settings.name, column);
  hw_call_pin (call, "version %" G_GINT64_FORMAT, configuration->version);
  if (hw_call_get (call, "action") != NULL)
    summarize_action (call, subject, hw_json_get (shown, "progress"));
  else if (hw_call_get (call, "delete_managed_output") != NULL)
    summarize_removal (call, subject, configuration, hw_json_get (shown, "progress"));
  else
    summarize_update (call, subject, &configuration->settings);
}
