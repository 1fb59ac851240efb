/* Loads the manual's pages, and cuts them into sections at their headings. */
#include "manual.h"

#define SUFFIX ".md"
/* A word in a heading says more about a section than one in its text. */
#define HEADING_WEIGHT 3

static char *
dup_heading (const char *line)
{
  line += strspn (line, "# ");
  return g_strndup (line, strcspn (line, "\n"));
}

static void
add_section (Manual *manual, const Document *document, const char *start, const char *end)
{
  Section *section = g_new0 (Section, 1);
  const char *body = start + strcspn (start, "\n");

  section->document = document;
  section->heading = dup_heading (start);
  section->text = g_strstrip (g_strndup (body, (gsize) (end - body)));
  hw_ranking_add (manual->ranking, manual->sections->len, document->title, 1);
  hw_ranking_add (manual->ranking, manual->sections->len, section->heading, HEADING_WEIGHT);
  hw_ranking_add (manual->ranking, manual->sections->len, section->text, 1);
  g_ptr_array_add (manual->sections, section);
}

static void
add_sections (Manual *manual, const Document *document)
{
  const char *start = document->text;
  gboolean in_code = FALSE;

  for (const char *line = strchr (start, '\n'); line++ != NULL; line = strchr (line, '\n')) {
    if (g_str_has_prefix (line, "```"))
      in_code = !in_code;
    if (*line == '#' && !in_code) {
      add_section (manual, document, start, line);
      start = line;
    }
  }
  add_section (manual, document, start, start + strlen (start));
}

static void
free_document (gpointer data)
{
  Document *document = data;

  g_free (document->id);
  g_free (document->title);
  g_free (document->text);
  g_free (document);
}

static void
free_section (gpointer data)
{
  Section *section = data;

  g_free (section->heading);
  g_free (section->text);
  g_free (section);
}

Manual *
manual_load (GResource *resource, const char *folder)
{
  g_auto (GStrv) files = g_resource_enumerate_children (resource, folder, 0, NULL);
  Manual *manual = g_new (Manual, 1);

  manual->documents = g_ptr_array_new_with_free_func (free_document);
  manual->sections = g_ptr_array_new_with_free_func (free_section);
  manual->ranking = hw_ranking_new ();
  for (GStrv file = files; file != NULL && *file != NULL; file++) {
    g_autofree char *path = g_strconcat (folder, "/", *file, NULL);
    g_autoptr (GBytes) bytes = g_resource_lookup_data (resource, path, 0, NULL);
    Document *document = g_new (Document, 1);

    document->id = g_strndup (*file, strlen (*file) - strlen (SUFFIX));
    document->text = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
    document->title = dup_heading (document->text);
    g_ptr_array_add (manual->documents, document);
    /* The reference only repeats what an agent has in its list of tools. */
    if (!g_str_has_prefix (document->id, "tools") && strcmp (document->id, "contents") != 0)
      add_sections (manual, document);
  }
  return manual;
}

void
manual_free (Manual *manual)
{
  hw_ranking_free (manual->ranking);
  g_ptr_array_unref (manual->sections);
  g_ptr_array_unref (manual->documents);
  g_free (manual);
}

const Document *
manual_find (const Manual *manual, const char *id)
{
  for (guint i = 0; i < manual->documents->len; i++)
    if (strcmp (((const Document *) manual->documents->pdata[i])->id, id) == 0)
      return manual->documents->pdata[i];
  return NULL;
}
