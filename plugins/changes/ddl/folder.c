#include "folder.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define MAX_MEGABYTES 16

typedef struct {
  HwCommand *command;
  const char *folder;
  GPtrArray *files;
} Reader;

static void
free_file (gpointer data)
{
  DdlFile *file = data;

  g_free (file->name);
  g_free (file->path);
  g_free (file->text);
  g_free (file->checksum);
  g_free (file);
}

/* Numbers compare by their values, and letters without their case, the same in every locale. */
static int
compare_naturally (const char *first, const char *second)
{
  while (*first != '\0' || *second != '\0') {
    gsize digits = 1, other_digits = 1;
    int order;

    if (g_ascii_isdigit (*first) && g_ascii_isdigit (*second)) {
      first += strspn (first, "0");
      second += strspn (second, "0");
      digits = strspn (first, G_CSET_DIGITS);
      other_digits = strspn (second, G_CSET_DIGITS);
    }
    if (digits != other_digits)
      return digits < other_digits ? -1 : 1;
    /* Flyway's V1__a comes before V1.1__b and V1_1__b. */
    if (g_str_has_prefix (first, "__") != g_str_has_prefix (second, "__") && *first != '\0'
        && *second != '\0')
      return g_str_has_prefix (first, "__") ? -1 : 1;
    order = g_ascii_strncasecmp (first, second, digits);
    if (order != 0)
      return order;
    first += digits;
    second += digits;
  }
  return 0;
}

static int
compare_files (gconstpointer first, gconstpointer second)
{
  const char *name = (*(DdlFile *const *) first)->name, *other = (*(DdlFile *const *) second)->name;

  return compare_naturally (name, other) ?: strcmp (name, other);
}

static gboolean
refuse_file (GError **error, const char *hint, const char *format, const char *path)
{
  g_autofree char *shown = g_filename_display_name (path);

  return hw_fail (error, DDL_CODE_INVALID, hint, format, shown);
}

static gboolean
add_file (const Reader *reader, const char *name, const char *path, GError **error)
{
  g_autofree char *whole = g_build_filename (reader->folder, path, NULL), *contents = NULL;
  GStatBuf status;
  DdlFile *file;
  gsize length;

  if (!g_utf8_validate (path, -1, NULL) || ddl_matches (path, "\\p{C}"))
    return refuse_file (error, _ ("Rename the file."), _ ("the name of %s is not plain UTF-8"),
                        whole);
  if (g_stat (whole, &status) != 0)
    return hw_fail_file (error, _ ("cannot read %s"), whole);
  if (!S_ISREG (status.st_mode) || status.st_size > (goffset) MAX_MEGABYTES * 1024 * 1024)
    return refuse_file (error, _ ("Split it, or load its rows with an import."),
                        _ ("%s is not a plain file of at most 16 MB"), whole);
  if (!g_file_get_contents (whole, &contents, &length, NULL))
    return hw_fail_file (error, _ ("cannot read %s"), whole);
  if (!g_utf8_validate_len (contents, length, NULL))
    return refuse_file (error, _ ("Save it as UTF-8."), _ ("%s is not UTF-8 text"), whole);
  for (guint i = 0; i < reader->files->len; i++)
    if (strcmp (((DdlFile *) reader->files->pdata[i])->name, name) == 0)
      return refuse_file (error, _ ("Rename or remove one of them."),
                          _ ("two files hold a migration named \"%s\""), name);
  file = g_new0 (DdlFile, 1);
  file->name = g_strdup (name);
  file->path = g_strdup (path);
  file->text = ddl_text_normalize (contents);
  file->checksum = ddl_text_dup_checksum (file->text);
  g_ptr_array_add (reader->files, file);
  return TRUE;
}

/* Prisma and Diesel give each migration a folder. */
static gboolean
add_subfolder (const Reader *reader, const char *name, GError **error)
{
  g_autofree char *whole = g_build_filename (reader->folder, name, NULL);
  g_autoptr (GDir) listing = g_dir_open (whole, 0, NULL);
  gboolean has_sql = FALSE;

  if (listing == NULL)
    return hw_fail_file (error, _ ("cannot read %s"), whole);
  for (const char *entry = g_dir_read_name (listing); entry != NULL;
       entry = g_dir_read_name (listing)) {
    g_autofree char *path = g_build_filename (name, entry, NULL);
    g_autofree char *shown = g_filename_display_name (entry);

    if (ddl_matches (shown, "^(migration|up)\\.sql$"))
      return add_file (reader, name, path, error);
    has_sql |= ddl_matches (shown, "\\.sql$");
  }
  if (has_sql)
    hw_command_remark (reader->command,
                       _ ("The folder %s is left out, as it has no migration.sql or up.sql.\n"),
                       whole);
  return TRUE;
}

/* "2_scale_down.sql" may be an ordinary migration, unless "2_scale_up.sql" lies beside it. */
static gboolean
migrates_down (const char *name, const GPtrArray *entries)
{
  g_autofree char *up = NULL;

  if (ddl_matches (name,
                   "(^|\\.|^\\d+[-_])(down|undo|rollback)\\.sql$|^\\d+\\.undo\\.|^U\\d[\\d._]*__"))
    return TRUE;
  if (!ddl_matches (name, "[-_]down\\.sql$"))
    return FALSE;
  up = g_strdup_printf ("%.*sup.sql", (int) (strlen (name) - strlen ("down.sql")), name);
  for (guint i = 0; i < entries->len; i++)
    if (g_ascii_strcasecmp (entries->pdata[i], up) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
add_entry (const Reader *reader, const char *entry, const GPtrArray *entries, GError **error)
{
  g_autofree char *whole = g_build_filename (reader->folder, entry, NULL);
  g_autofree char *shown = g_filename_display_name (entry), *name = NULL;

  if (*entry == '.')
    return TRUE;
  if (g_file_test (whole, G_FILE_TEST_IS_DIR))
    return add_subfolder (reader, entry, error);
  if (!ddl_matches (shown, "\\.sql$") || migrates_down (shown, entries))
    return TRUE;
  name = g_strndup (entry, ddl_name_measure_stem (entry));
  return add_file (reader, name, entry, error);
}

GPtrArray *
ddl_folder_read (HwCommand *command, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (free_file);
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GDir) listing = g_dir_open (folder, 0, &failure);
  const Reader reader = { command, folder, files };

  if (listing == NULL) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Name the folder that holds the .sql files."), "%s",
             failure->message);
    return NULL;
  }
  for (const char *entry = g_dir_read_name (listing); entry != NULL;
       entry = g_dir_read_name (listing))
    g_ptr_array_add (entries, g_strdup (entry));
  for (guint i = 0; i < entries->len; i++)
    if (!add_entry (&reader, entries->pdata[i], entries, error))
      return NULL;
  g_ptr_array_sort (files, compare_files);
  return g_steal_pointer (&files);
}

gboolean
ddl_folder_has (const GPtrArray *files, const DdlEntry *entry)
{
  for (guint i = 0; i < files->len; i++)
    if (((const DdlFile *) files->pdata[i])->entry == entry)
      return TRUE;
  return FALSE;
}

static void
judge_new_file (DdlFile *file, const GPtrArray *files, const GPtrArray *ledger)
{
  g_autoptr (HwJson) statements = hw_script_split (file->text);

  file->state = hw_json_length (statements) > 0 ? DDL_FILE_PENDING : DDL_FILE_EMPTY;
  for (guint i = 0; i < ledger->len; i++) {
    const DdlEntry *entry = ledger->pdata[i];

    if (strcmp (entry->checksum, file->checksum) == 0 && !ddl_folder_has (files, entry)) {
      file->state = DDL_FILE_RENAMED;
      file->entry = entry;
      return;
    }
  }
}

void
ddl_folder_compare (GPtrArray *files, const GPtrArray *ledger)
{
  for (guint i = 0; i < files->len; i++) {
    DdlFile *file = files->pdata[i];

    file->entry = ddl_ledger_find (ledger, file->name);
    if (file->entry != NULL && !file->entry->applied)
      file->state = DDL_FILE_INCOMPLETE;
    else if (file->entry != NULL)
      file->state =
          strcmp (file->entry->checksum, file->checksum) == 0 ? DDL_FILE_APPLIED : DDL_FILE_EDITED;
  }
  for (guint i = 0; i < files->len; i++)
    if (((DdlFile *) files->pdata[i])->entry == NULL)
      judge_new_file (files->pdata[i], files, ledger);
}
