#include "workbook.h"
#include "part.h"

#define MAX_ENTRIES 10000
#define MAX_NAME_BYTES 500

/* The parts that one part refers to. */
typedef struct {
  char *folder;
  GHashTable *sheets; /* by the relationship's id */
  GHashTable *others; /* by the last word of its type */
} Links;

typedef struct {
  Workbook *workbook;
  const Links *links;
  Calendar calendar;
} Listing;

static void
links_clear (Links *links)
{
  g_free (links->folder);
  g_clear_pointer (&links->sheets, g_hash_table_unref);
  g_clear_pointer (&links->others, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Links, links_clear)

static const char *
find_name (const char **attributes, const char *attribute)
{
  const char *value = part_find_attribute (attributes, attribute);

  return value != NULL && strlen (value) <= MAX_NAME_BYTES ? value : NULL;
}

static void
on_link (G_GNUC_UNUSED Part *part, G_GNUC_UNUSED const char *name, const char **attributes,
         gpointer data)
{
  const Links *links = data;
  const char *id = find_name (attributes, "Id"), *target = find_name (attributes, "Target");
  const char *type = strrchr (find_name (attributes, "Type") ?: "", '/');
  gboolean is_sheet = g_strcmp0 (type, "/worksheet") == 0;
  GHashTable *table = is_sheet ? links->sheets : links->others;
  g_autofree char *path = NULL;

  if (id == NULL || target == NULL || type == NULL || g_hash_table_size (table) >= MAX_ENTRIES)
    return;
  path = g_canonicalize_filename (target, links->folder);
  g_hash_table_insert (table, g_strdup (is_sheet ? id : type + 1), g_strdup (path + 1));
}

/* A missing part is read as an empty one. */
static gboolean
parse_whole (Input *input, const char *name, const PartHandlers *handlers, gpointer data,
             GError **error)
{
  GError *failure = NULL;
  g_autoptr (Part) part = part_open (input, name, handlers, data, &failure);

  if (part != NULL)
    part_parse (part, &failure);
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, failure);
  return FALSE;
}

/* The links of a/b.xml are in a/_rels/b.xml.rels, and the package's own in _rels/.rels. */
static gboolean
read_links (Input *input, const char *part_name, Links *links, GError **error)
{
  static const PartHandlers handlers = { .start = on_link };
  const char *slash = strrchr (part_name, '/');
  int length = slash != NULL ? (int) (slash + 1 - part_name) : 0;
  g_autofree char *name =
      g_strdup_printf ("%.*s_rels/%s.rels", length, part_name, part_name + length);

  links->folder = g_strdup_printf ("/%.*s", length, part_name);
  links->sheets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  links->others = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return parse_whole (input, name, &handlers, links, error);
}

static gboolean
is_set (const char **attributes, const char *attribute)
{
  const char *value = part_find_attribute (attributes, attribute) ?: "";

  return strcmp (value, "1") == 0 || g_ascii_strcasecmp (value, "true") == 0;
}

/* Its writer asks for a calculation on opening, or says that there was none on saving. */
static gboolean
awaits_calculation (const char **attributes)
{
  gboolean manual = g_strcmp0 (part_find_attribute (attributes, "calcMode"), "manual") == 0;
  gboolean on_save =
      part_find_attribute (attributes, "calcOnSave") == NULL || is_set (attributes, "calcOnSave");

  return is_set (attributes, "fullCalcOnLoad") || (manual && !on_save);
}

/* It comes before `workbookPr`. */
static Calendar
read_writer (const char **attributes)
{
  const char *writer = part_find_attribute (attributes, "appName") ?: "";

  if (strcmp (writer, "xl") == 0)
    return CALENDAR_EXCEL;
  return strcmp (writer, "Calc") == 0 ? CALENDAR_LIBREOFFICE : CALENDAR_1900;
}

static void
on_entry (G_GNUC_UNUSED Part *part, const char *name, const char **attributes, gpointer data)
{
  Listing *listing = data;
  const char *part_name =
      g_hash_table_lookup (listing->links->sheets, find_name (attributes, "id") ?: "");

  if (strcmp (name, "fileVersion") == 0)
    listing->calendar = read_writer (attributes);
  if (strcmp (name, "workbookPr") == 0 && is_set (attributes, "date1904"))
    listing->calendar = CALENDAR_1904;
  if (strcmp (name, "calcPr") == 0)
    listing->workbook->awaits_calculation = awaits_calculation (attributes);
  if (strcmp (name, "sheet") == 0 && part_name != NULL
      && listing->workbook->sheets->len < MAX_ENTRIES) {
    SheetEntry *entry = g_new (SheetEntry, 1);

    *entry = (SheetEntry){ g_strdup (find_name (attributes, "name") ?: ""), g_strdup (part_name),
                           strcmp (find_name (attributes, "state") ?: "visible", "visible") != 0 };
    g_ptr_array_add (listing->workbook->sheets, entry);
  }
}

static void
free_entry (gpointer data)
{
  SheetEntry *entry = data;

  g_free (entry->name);
  g_free (entry->part_name);
  g_free (entry);
}

Workbook *
workbook_open (Input *input, GError **error)
{
  static const PartHandlers handlers = { .start = on_entry };
  g_autoptr (Workbook) workbook = g_new0 (Workbook, 1);
  g_auto (Links) package = { 0 }, links = { 0 };
  Listing listing = { workbook, &links, CALENDAR_1900 };
  const char *main_part;

  workbook->sheets = g_ptr_array_new_with_free_func (free_entry);
  if (!read_links (input, "", &package, error))
    return NULL;
  main_part = g_hash_table_lookup (package.others, "officeDocument") ?: "xl/workbook.xml";
  if (g_str_has_suffix (main_part, ".xml")
      && (!read_links (input, main_part, &links, error)
          || !parse_whole (input, main_part, &handlers, &listing, error)))
    return NULL;
  if (workbook->sheets->len == 0) {
    hw_fail (error, CODE_FILE_INVALID,
             "Unpack a zipped CSV file first. From Numbers or LibreOffice, or an .xlsb workbook, "
             "export .xlsx or CSV.",
             "the file is a zip archive, but no .xlsx workbook");
    return NULL;
  }
  workbook->styles =
      styles_load (input, g_hash_table_lookup (links.others, "styles") ?: "xl/styles.xml",
                   listing.calendar, error);
  if (workbook->styles == NULL)
    return NULL;
  workbook->strings = shared_strings_load (
      input, g_hash_table_lookup (links.others, "sharedStrings") ?: "xl/sharedStrings.xml", error);
  if (workbook->strings == NULL)
    return NULL;
  return g_steal_pointer (&workbook);
}

void
workbook_free (Workbook *workbook)
{
  if (workbook == NULL)
    return;
  g_ptr_array_unref (workbook->sheets);
  shared_strings_free (workbook->strings);
  styles_free (workbook->styles);
  g_free (workbook);
}
