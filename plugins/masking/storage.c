/* Keeps tracked columns in two places. The store has them for the other hosts that share it. A
 * file in the home has them for a process that serves one database by its URL, and may start no
 * store.
 *
 * Each process adds to both what either has, and takes away only what it has read and replaced. */
#include "masking.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdint.h>

#define FORMAT 1
#define MASKS_FILE "masks.json"
#define LOCK_FILE "masks.lock"

typedef struct {
  GPtrArray *patterns;
  FileTraits traits;
  GHashTable *columns;
  /* The keys are what the store has yet to forget, when it is next asked. */
  HwJson *forgotten_origins;
  HwJson *forgotten_groups;
  HwFileLock *lock; /* while it is being changed */
} MasksFile;

static void
clear_file (MasksFile *file)
{
  g_clear_pointer (&file->patterns, g_ptr_array_unref);
  g_clear_pointer (&file->columns, g_hash_table_unref);
  g_clear_pointer (&file->forgotten_origins, hw_json_free);
  g_clear_pointer (&file->forgotten_groups, hw_json_free);
  g_clear_pointer (&file->lock, hw_file_unlock);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MasksFile, clear_file)

static char *
dup_path (Masking *masking)
{
  return g_build_filename (hw_host_get_folder (masking->host, HW_FOLDER_STATE), MASKS_FILE, NULL);
}

static gboolean
refuse_file (const char *cause, GError **error)
{
  return hw_fail (error, CODE_MASKS_UNREADABLE,
                  _ ("The operator must restore it from a backup, or else delete it and check that "
                     "every masked column has a pattern for its present name."),
                  _ ("%s in Howdah's home, which lists the masked columns, cannot be read: %s"),
                  MASKS_FILE, cause);
}

static gboolean
parse_file (const HwJson *json, MasksFile *file)
{
  const HwJson *patterns = hw_json_get (json, "patterns");
  const HwJson *columns = hw_json_get (json, "sightings");

  if (hw_json_kind (patterns) != HW_JSON_ARRAY || hw_json_kind (columns) != HW_JSON_ARRAY)
    return FALSE;
  for (guint i = 0; i < hw_json_length (patterns); i++) {
    const char *group = hw_json_get_string (hw_json_at (patterns, i), "group");
    const char *text = hw_json_get_string (hw_json_at (patterns, i), "text");

    if (group == NULL || text == NULL || !patterns_parse (group, text, file->patterns, NULL))
      return FALSE;
  }
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (!tracked_columns_add_json (file->columns, hw_json_at (columns, i)))
      return FALSE;
  file->traits.has_settings = hw_json_get_boolean (json, "has_settings");
  file->traits.ends_line = hw_json_get_boolean (json, "ends_line");
  hw_json_merge (file->forgotten_origins, hw_json_get (json, "forgotten_origins"));
  hw_json_merge (file->forgotten_groups, hw_json_get (json, "forgotten_groups"));
  return TRUE;
}

static gboolean
read_file (Masking *masking, MasksFile *file, GError **error)
{
  g_autofree char *path = dup_path (masking), *text = NULL;
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) json = NULL;
  gsize length;

  file->patterns = patterns_new ();
  file->columns = tracked_columns_new ();
  file->forgotten_origins = hw_json_new_object ();
  file->forgotten_groups = hw_json_new_object ();
  if (!g_file_get_contents (path, &text, &length, &failure)) {
    if (failure->code == G_FILE_ERROR_NOENT || failure->code == G_FILE_ERROR_NOTDIR)
      return TRUE;
    return refuse_file (failure->message, error);
  }
  json = hw_json_parse (text, (gssize) length, NULL);
  if (hw_json_get_integer (json, "format") > FORMAT)
    return refuse_file (_ ("a newer release wrote it"), error);
  if (hw_json_get_integer (json, "format") != FORMAT || !parse_file (json, file))
    return refuse_file (_ ("it is damaged"), error);
  return TRUE;
}

/* A command that root runs must not lock the home's own user out. */
static void
give_to_owner (Masking *masking, const char *path)
{
  GStatBuf folder;

  if (geteuid () != 0 || g_stat (hw_host_get_folder (masking->host, HW_FOLDER_STATE), &folder) != 0)
    return;
  if (lchown (path, folder.st_uid, folder.st_gid) != 0)
    g_warning (_ ("cannot give %s to the home's owner: %s"), path, g_strerror (errno));
}

static gboolean
lock_and_read_file (Masking *masking, MasksFile *file, GError **error)
{
  g_autofree char *path = hw_host_prepare_file (masking->host, LOCK_FILE, error);

  if (path == NULL)
    return FALSE;
  file->lock = hw_file_lock (path, error);
  if (file->lock == NULL)
    return FALSE;
  give_to_owner (masking, path);
  return read_file (masking, file, error);
}

static void
append_column (gpointer text, G_GNUC_UNUSED gpointer column, gpointer array)
{
  hw_json_append (array, hw_json_parse (text, -1, NULL));
}

static gboolean
write_file (Masking *masking, const MasksFile *file, GError **error)
{
  g_autoptr (HwJson) json = hw_json_new_object ();
  g_autofree char *path = dup_path (masking), *text = NULL;
  HwJson *patterns;

  hw_json_set_integer (json, "format", FORMAT);
  patterns = hw_json_set_array (json, "patterns");
  for (guint i = 0; i < file->patterns->len; i++) {
    const Pattern *pattern = file->patterns->pdata[i];
    HwJson *entry = hw_json_append (patterns, hw_json_new_object ());

    hw_json_set_string (entry, "group", pattern->group);
    hw_json_set_string (entry, "text", pattern->text);
  }
  hw_json_set_boolean (json, "has_settings", file->traits.has_settings);
  hw_json_set_boolean (json, "ends_line", file->traits.ends_line);
  g_hash_table_foreach (file->columns, append_column, hw_json_set_array (json, "sightings"));
  hw_json_set_copy (json, "forgotten_origins", file->forgotten_origins);
  hw_json_set_copy (json, "forgotten_groups", file->forgotten_groups);
  text = hw_json_to_string (json, HW_JSON_COMPACT);
  if (!g_file_set_contents_full (path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 error))
    return FALSE;
  give_to_owner (masking, path);
  return TRUE;
}

/* Comes before any other use of the store's part. @seen is the file as it was just read. */
static gboolean
make_store_forget (Masking *masking, const MasksFile *seen, GError **error)
{
  g_auto (MasksFile) file = { 0 };
  g_autofree char *origins = NULL, *groups = NULL;
  g_autoptr (HwResult) written = NULL;

  if (hw_json_length (seen->forgotten_origins) + hw_json_length (seen->forgotten_groups) == 0)
    return TRUE;
  origins = hw_json_to_string (seen->forgotten_origins, HW_JSON_COMPACT);
  groups = hw_json_to_string (seen->forgotten_groups, HW_JSON_COMPACT);
  written =
      hw_host_write_store (masking->host, NULL, hw_plugin_get_sql (masking->plugin, "forget.sql"),
                           HW_PARAMETERS (origins, groups), error);
  if (written == NULL || !lock_and_read_file (masking, &file, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (seen->forgotten_origins); i++)
    hw_json_free (
        hw_json_steal (file.forgotten_origins, hw_json_key_at (seen->forgotten_origins, i)));
  for (guint i = 0; i < hw_json_length (seen->forgotten_groups); i++)
    hw_json_free (
        hw_json_steal (file.forgotten_groups, hw_json_key_at (seen->forgotten_groups, i)));
  return write_file (masking, &file, error);
}

char *
storage_dup_stamp (Masking *masking, gboolean with_store, GError **error)
{
  g_autofree char *path = dup_path (masking);
  g_autoptr (HwResult) rows = NULL;
  GStatBuf file;

  if (with_store) {
    rows = hw_host_query_store (
        masking->host, NULL,
        "SELECT concat (count (*), '/', sum (position)) FROM howdah.mask_sightings",
        HW_NO_PARAMETERS, error);
    if (rows == NULL)
      return NULL;
  }
  if (g_stat (path, &file) != 0)
    file = (GStatBuf){ 0 };
  return g_strdup_printf ("%ju/%jd/%jd.%ld/%s", (uintmax_t) file.st_ino, (intmax_t) file.st_size,
                          (intmax_t) file.st_ctim.tv_sec, file.st_ctim.tv_nsec,
                          rows != NULL ? hw_result_get_text_at (rows, 0, 0) : "");
}

static gboolean
read_store (Masking *masking, GHashTable *columns, GError **error)
{
  g_autoptr (HwResult) rows = hw_host_query_store (
      masking->host, NULL, "SELECT sighting FROM howdah.mask_sightings", HW_NO_PARAMETERS, error);

  if (rows == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    g_autoptr (HwJson) json = hw_json_parse (hw_result_get_text_at (rows, row, 0), -1, NULL);

    if (!tracked_columns_add_json (columns, json))
      return hw_fail (error, CODE_MASKS_UNREADABLE,
                      _ ("The operator must mend or delete that row."),
                      _ ("a row of howdah.mask_sightings in the store, which lists the masked "
                         "columns, is damaged"));
  }
  return TRUE;
}

gboolean
storage_load_columns (Masking *masking, gboolean with_store, StoredColumns *stored, GError **error)
{
  g_auto (MasksFile) file = { 0 };

  if (!read_file (masking, &file, error))
    return FALSE;
  stored->in_home = g_hash_table_ref (file.columns);
  if (!with_store)
    return TRUE;
  stored->in_store = tracked_columns_new ();
  if (!make_store_forget (masking, &file, error))
    return FALSE;
  return read_store (masking, stored->in_store, error);
}

void
stored_columns_clear (StoredColumns *stored)
{
  g_clear_pointer (&stored->in_home, g_hash_table_unref);
  g_clear_pointer (&stored->in_store, g_hash_table_unref);
}

static gboolean
save_in_home (Masking *masking, GHashTable *before, GHashTable *after, GError **error)
{
  g_autoptr (GPtrArray) going = tracked_columns_subtract (before, after),
                        coming = tracked_columns_subtract (after, before);
  g_auto (MasksFile) file = { 0 };

  if (going->len + coming->len == 0)
    return TRUE;
  if (!lock_and_read_file (masking, &file, error))
    return FALSE;
  for (guint i = 0; i < going->len; i++)
    g_hash_table_remove (file.columns, going->pdata[i]);
  tracked_columns_add_all (file.columns, after);
  return write_file (masking, &file, error);
}

static gboolean
save_in_store (Masking *masking, GHashTable *before, GHashTable *after, GError **error)
{
  g_autoptr (GPtrArray) going = tracked_columns_subtract (before, after),
                        coming = tracked_columns_subtract (after, before);
  g_autoptr (HwJson) hashes = hw_json_new_array (), rows = hw_json_new_array ();
  g_autofree char *hashes_text = NULL, *rows_text = NULL;
  g_autoptr (HwResult) written = NULL;

  if (going->len + coming->len == 0)
    return TRUE;
  for (guint i = 0; i < going->len; i++) {
    g_autofree char *hash = hw_hash_text (going->pdata[i]);

    hw_json_append_string (hashes, hash);
  }
  for (guint i = 0; i < coming->len; i++) {
    const char *text = coming->pdata[i];
    g_autofree char *hash = hw_hash_text (text);
    g_autofree char *origin = tracked_column_dup_origin_text (g_hash_table_lookup (after, text));
    HwJson *row = hw_json_append (rows, hw_json_new_object ());

    hw_json_set_string (row, "hash", hash);
    hw_json_set_string (row, "origin", origin);
    hw_json_set_string (row, "sighting", text);
  }
  hashes_text = hw_json_to_string (hashes, HW_JSON_COMPACT);
  rows_text = hw_json_to_string (rows, HW_JSON_COMPACT);
  written = hw_host_write_store (masking->host, NULL,
                                 hw_plugin_get_sql (masking->plugin, "change-columns.sql"),
                                 HW_PARAMETERS (hashes_text, rows_text), error);
  return written != NULL;
}

gboolean
storage_save_columns (Masking *masking, const StoredColumns *stored, const TrackingScope *scope,
                      GHashTable *columns, GError **error)
{
  g_autoptr (GHashTable) in_home =
      tracked_columns_select (stored->in_home, scope->masks, scope->location);
  g_autoptr (GHashTable) in_store = NULL;
  gboolean kept = save_in_home (masking, in_home, columns, error);

  if (stored->in_store == NULL)
    return kept;
  /* Either is worth having without the other. */
  in_store = tracked_columns_select (stored->in_store, scope->masks, scope->location);
  if (!save_in_store (masking, in_store, columns, kept ? error : NULL))
    return FALSE;
  return kept;
}

GPtrArray *
storage_load_patterns (Masking *masking, FileTraits *traits, GError **error)
{
  g_auto (MasksFile) file = { 0 };

  if (!read_file (masking, &file, error))
    return NULL;
  *traits = file.traits;
  return g_steal_pointer (&file.patterns);
}

gboolean
storage_save_traits (Masking *masking, FileTraits traits, GError **error)
{
  FileTraits kept;
  g_autoptr (GPtrArray) patterns = storage_load_patterns (masking, &kept, NULL);
  g_auto (MasksFile) file = { 0 };

  /* A damaged file is reported wherever masks are used. */
  if (patterns == NULL || patterns->len == 0)
    return TRUE;
  if (kept.has_settings == traits.has_settings && kept.ends_line == traits.ends_line)
    return TRUE;
  if (!lock_and_read_file (masking, &file, error))
    return FALSE;
  file.traits = traits;
  return write_file (masking, &file, error);
}

gboolean
storage_save_patterns (Masking *masking, const GPtrArray *patterns, GError **error)
{
  g_autoptr (GPtrArray) masks = patterns_compile (patterns);
  g_auto (MasksFile) file = { 0 };
  GHashTableIter all;
  gpointer value;

  if (!lock_and_read_file (masking, &file, error))
    return FALSE;
  for (guint i = 0; i < file.patterns->len; i++) {
    const char *project = ((const Pattern *) file.patterns->pdata[i])->project;

    if (project != NULL && !patterns_have_project (patterns, project))
      hw_json_set_boolean (file.forgotten_groups, project, TRUE);
  }
  for (g_hash_table_iter_init (&all, file.columns); g_hash_table_iter_next (&all, NULL, &value);) {
    const TrackedColumn *column = value;
    g_autofree char *origin = tracked_column_dup_origin_text (column);

    if (hw_masks_match (masks, &column->origin))
      continue;
    hw_json_set_boolean (file.forgotten_origins, origin, TRUE);
    g_hash_table_iter_remove (&all);
  }
  g_ptr_array_unref (file.patterns);
  file.patterns = g_ptr_array_ref ((GPtrArray *) patterns);
  return write_file (masking, &file, error);
}

HwJson *
storage_merge_groups (Masking *masking, const char *project_id, const char *location,
                      const HwJson *groups, GError **error)
{
  g_autofree char *named = hw_json_to_string (groups, HW_JSON_COMPACT);
  g_auto (MasksFile) file = { 0 };
  g_autoptr (HwResult) rows = NULL;
  HwJson *names;

  /* Without the file, the most that can go wrong here is that a group holds for too long. */
  if (read_file (masking, &file, NULL) && !make_store_forget (masking, &file, error))
    return NULL;
  rows = hw_host_write_store (masking->host, NULL,
                              hw_plugin_get_sql (masking->plugin, "find-groups.sql"),
                              HW_PARAMETERS (project_id, location, named), error);
  if (rows == NULL)
    return NULL;
  names = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append_string (names, hw_result_get_text_at (rows, row, 0));
  return names;
}
