/* The preview as sentences. What is lost comes first, since a long summary is cut. */
#include "report.h"

#define MAX_NAMED 6

typedef void (*WordFunc) (GString *text, const HwJson *item);

static void
word_string (GString *text, const HwJson *item)
{
  g_string_append (text, hw_json_as_string (item));
}

static void
word_count (GString *text, const HwJson *item)
{
  const char *quality = hw_json_get_string (item, "count_is");
  gboolean of_values = hw_json_get (item, "column") != NULL;
  g_autofree char *count =
      hw_format_count (hw_json_get_integer (item, "row_count"), of_values ? "value" : "row",
                       of_values ? "values" : "rows");

  if (quality == NULL)
    g_string_append (text, " (not counted)");
  else if (strcmp (quality, "exact") == 0)
    g_string_append_printf (text, " (%s)", count);
  else
    g_string_append_printf (text, " (%s %s)", quality, count);
}

static void
word_loss (GString *text, const HwJson *item)
{
  static const char *const verbs[][2] = {
    { "table", "drops the table" }, { "column", "drops" },           { "all_rows", "empties" },
    { "rows", "deletes rows of" },  { "overwritten", "overwrites" }, { "converted", "converts" },
  };
  const char *column = hw_json_get_string (item, "column");
  const char *conversion = hw_json_get_string (item, "conversion");

  for (gsize i = 0; i < G_N_ELEMENTS (verbs); i++)
    if (hw_json_has_string (item, "kind", verbs[i][0]))
      g_string_append_printf (text, "%s ", verbs[i][1]);
  if (column != NULL)
    g_string_append_printf (text, "the column \"%s\" of ", column);
  g_string_append (text, hw_json_get_string (item, "table"));
  word_count (text, item);
  if (conversion != NULL)
    g_string_append_printf (text, " %s, which may round, cut or refuse values", conversion);
}

static void
word_size (GString *text, const HwJson *item)
{
  gint64 kilobytes = hw_json_get_integer (item, "bytes") / 1000;
  gboolean is_large = kilobytes >= 10000;
  const char *unit = is_large ? "MB" : "kB";
  g_autofree char *size = hw_format_count (is_large ? kilobytes / 1000 : kilobytes, unit, unit);

  g_string_append_printf (text, "%s (%s)", hw_json_get_string (item, "table"), size);
}

static void
word_lock (GString *text, const HwJson *item)
{
  g_string_append_printf (text, "%s in %s mode, which blocks %s",
                          hw_json_get_string (item, "table"), hw_json_get_string (item, "mode"),
                          hw_json_get_string (item, "blocks"));
}

/* Returns whether there was anything to list. */
static gboolean
append_list (GString *text, const HwJson *preview, const char *key, const char *opening,
             WordFunc word, guint most)
{
  const HwJson *items = hw_json_get (preview, key);
  gint64 more =
      hw_json_length (items) + hw_json_get_integer (hw_json_get (preview, "omitted"), key) - most;

  if (hw_json_length (items) == 0)
    return FALSE;
  g_string_append (text, opening);
  for (guint i = 0; i < MIN (hw_json_length (items), most); i++)
    word (g_string_append (text, i > 0 ? "; " : " "), hw_json_at (items, i));
  if (more > 0)
    g_string_append_printf (text, "; and %" G_GINT64_FORMAT " more", more);
  g_string_append (text, ". ");
  return TRUE;
}

static void
append_sentences (GString *text, const HwJson *sentences)
{
  for (guint i = 0; i < MIN (hw_json_length (sentences), MAX_NAMED); i++)
    g_string_append_printf (text, "%s ", hw_json_string_at (sentences, i));
}

char *
ddl_report_summarize (const HwJson *preview, gboolean every_loss)
{
  guint losses = every_loss ? DDL_MAX_ITEMS : MAX_NAMED;
  GString *text = g_string_new (NULL);
  gboolean is_known = hw_json_get (preview, "unknown") == NULL;

  if (!append_list (text, preview, "dropped", "Data is lost, with no undo: it", word_loss, losses)
      && is_known)
    g_string_append (text, "No data is dropped. ");
  append_list (text, preview, "dropped_objects", "CASCADE also drops:", word_string, losses);
  if (!is_known)
    g_string_append (text, "It may lock, rewrite or drop more than is said here. ");
  append_sentences (text, hw_json_get (preview, "unknown"));
  if (!append_list (text, preview, "locks", "It locks", word_lock, MAX_NAMED) && is_known)
    g_string_append (text, "It blocks no existing table. ");
  append_list (text, preview, "rewrites", "Under those locks it rewrites", word_size, MAX_NAMED);
  append_list (text, preview, "scans", "Under those locks it reads all of", word_size, MAX_NAMED);
  if (!hw_json_get_boolean (preview, "atomic"))
    g_string_append (text, "It is not atomic, as PostgreSQL does not allow all of it in one "
                           "transaction: after a failure, the finished statements stay, and a "
                           "repeat goes on from there. ");
  append_sentences (text, hw_json_get (preview, "notes"));
  return g_strchomp (g_string_free (text, FALSE));
}
