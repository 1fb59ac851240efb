/* What a clone lacks of its source, in words. */
#include "origin.h"

#define MAX_SHOWN 100

static const struct {
  const char *reason;
  gboolean needs_consent;
  const char *before, *after; /* the names */
} kinds[] = {
  { "row_security", TRUE, "Row security may hide rows of ", "; foreign keys to those are gone." },
  { "unreadable", TRUE, "The source's role cannot read all of ",
    "; those stay behind, with the views and foreign keys that depend on them." },
  { "unreadable_sequence", TRUE, "The source's role cannot read the sequences ",
    "; those start over." },
  { "masked_columns", FALSE, "Masked columns are NULL, and may be, in ", "." },
  { "masked_key", FALSE, "A mask keeps all rows out of ", "; foreign keys to those are gone." },
  { "masked_large_objects", FALSE, "No mask can cover a large object, so those in ",
    " stay behind." },
  { "unlogged", FALSE, "The source is a standby, which has no rows of the unlogged ", "." },
};

void
show_gaps (const HwJson *gaps, HwJson *shown)
{
  HwJson *first;

  hw_json_set_boolean (shown, "partial", hw_json_length (gaps) > 0);
  if (hw_json_length (gaps) == 0)
    return;
  first = hw_json_set_array (shown, "gaps");
  for (guint i = 0; i < MIN (hw_json_length (gaps), MAX_SHOWN); i++)
    hw_json_carry (hw_json_append (first, hw_json_new_object ()), hw_json_at (gaps, i),
                   "table reason columns");
}

/* Returns NULL if none has that @reason. @spelling is the member that gives the name. */
static char *
name_tables (const HwJson *gaps, const char *reason, const char *spelling)
{
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (gaps); i++)
    if (hw_json_has_string (hw_json_at (gaps, i), "reason", reason))
      hw_json_append_string (names, hw_json_get_string (hw_json_at (gaps, i), spelling) ?: "");
  return hw_json_length (names) > 0 ? join_first_names (names, MAX_NAMED) : NULL;
}

char *
describe_gaps (const HwJson *gaps)
{
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autofree char *names = name_tables (gaps, kinds[i].reason, "sql");

    if (names != NULL)
      g_string_append_printf (text, "%s%s%s%s", text->len > 0 ? " " : "", kinds[i].before, names,
                              kinds[i].after);
  }
  return g_string_free (text, text->len == 0);
}

gboolean
refuse_gaps (const HwJson *gaps, GError **error)
{
  g_autoptr (GString) causes = g_string_new (NULL);
  g_autoptr (HwJson) shown = hw_json_new_object ();

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autofree char *names = name_tables (gaps, kinds[i].reason, "table");

    if (names != NULL && kinds[i].needs_consent)
      g_string_append_printf (causes, "%s%c%s%s", causes->len > 0 ? "; " : "",
                              g_ascii_tolower (*kinds[i].before), kinds[i].before + 1, names);
  }
  if (causes->len == 0)
    return TRUE;
  hw_fail (error, CODE_PARTIAL,
           "Set acceptPartial to take what can be read, leave tables out with excludeTables, or "
           "use a role that may read it all.",
           "the clone would be partial: %s", causes->str);
  show_gaps (gaps, shown);
  hw_error_set_detail (error, "gaps", hw_json_steal (shown, "gaps"));
  return FALSE;
}

void
warn_of_gaps (Job *job, const HwJson *gaps)
{
  g_autofree char *text = describe_gaps (gaps);

  if (text != NULL)
    job_warn (job, "This is a partial copy. %s", text);
}
