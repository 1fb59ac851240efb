/* Keeps sightings in two places. The store has them for the other hosts that share it. A file in
 * the home has them for a process that serves one database by its URL, and may start no store.
 *
 * Each process adds to both what either has, and takes away only what it has read and replaced. */
#include "masking/internal.h"
#include "store/store.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdint.h>

#define FORMAT 1
#define LOCK_FILE "masks.lock"

typedef struct {
  GPtrArray *patterns;
  HwOutline outline;
  GHashTable *sightings;
  /* The keys are what the store has yet to forget, when it is next asked. */
  HwJson *forgotten_origins;
  HwJson *forgotten_groups;
  HwFileLock *lock; /* while it is being changed */
} Contents;

static void
clear_contents (Contents *contents)
{
  g_clear_pointer (&contents->patterns, g_ptr_array_unref);
  g_clear_pointer (&contents->sightings, g_hash_table_unref);
  g_clear_pointer (&contents->forgotten_origins, hw_json_free);
  g_clear_pointer (&contents->forgotten_groups, hw_json_free);
  g_clear_pointer (&contents->lock, hw_file_unlock);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Contents, clear_contents)

static char *
dup_path (const HwServer *server)
{
  return g_build_filename (server->home->state_folder, HW_MASKS_FILE, NULL);
}

static gboolean
refuse_file (const char *cause, GError **error)
{
  return hw_fail (error, HW_CODE_MASKS_UNREADABLE,
                  _ ("The operator must restore it from a backup, or else delete it and check that "
                     "every masked column has a pattern for its present name."),
                  _ ("%s in Howdah's home, which lists the masked columns, cannot be read: %s"),
                  HW_MASKS_FILE, cause);
}

static gboolean
parse_contents (const HwJson *json, Contents *contents)
{
  const HwJson *patterns = hw_json_get (json, "patterns");
  const HwJson *sightings = hw_json_get (json, "sightings");

  if (hw_json_kind (patterns) != HW_JSON_ARRAY || hw_json_kind (sightings) != HW_JSON_ARRAY)
    return FALSE;
  for (guint i = 0; i < hw_json_length (patterns); i++) {
    const char *group = hw_json_get_string (hw_json_at (patterns, i), "group");
    const char *text = hw_json_get_string (hw_json_at (patterns, i), "text");

    if (group == NULL || text == NULL || !hw_patterns_parse (group, text, contents->patterns, NULL))
      return FALSE;
  }
  for (guint i = 0; i < hw_json_length (sightings); i++)
    if (!hw_sightings_add_json (contents->sightings, hw_json_at (sightings, i)))
      return FALSE;
  contents->outline.has_settings = hw_json_get_boolean (json, "has_settings");
  contents->outline.ends_line = hw_json_get_boolean (json, "ends_line");
  hw_json_merge (contents->forgotten_origins, hw_json_get (json, "forgotten_origins"));
  hw_json_merge (contents->forgotten_groups, hw_json_get (json, "forgotten_groups"));
  return TRUE;
}

static gboolean
read_contents (const HwServer *server, Contents *contents, GError **error)
{
  g_autofree char *path = dup_path (server), *text = NULL;
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) json = NULL;
  gsize length;

  contents->patterns = hw_patterns_new ();
  contents->sightings = hw_sightings_new ();
  contents->forgotten_origins = hw_json_new_object ();
  contents->forgotten_groups = hw_json_new_object ();
  if (!g_file_get_contents (path, &text, &length, &failure))
    return failure->code == G_FILE_ERROR_NOENT || failure->code == G_FILE_ERROR_NOTDIR
           || refuse_file (failure->message, error);
  json = hw_json_parse (text, (gssize) length, NULL);
  if (hw_json_get_integer (json, "format") > FORMAT)
    return refuse_file (_ ("a newer release wrote it"), error);
  if (hw_json_get_integer (json, "format") != FORMAT || !parse_contents (json, contents))
    return refuse_file (_ ("it is damaged"), error);
  return TRUE;
}

/* A command that root runs must not lock the home's own user out. */
static void
give_to_owner (const HwServer *server, const char *path)
{
  GStatBuf folder;

  if (geteuid () == 0 && g_stat (server->home->state_folder, &folder) == 0
      && lchown (path, folder.st_uid, folder.st_gid) != 0)
    g_warning (_ ("cannot give %s to the home's owner: %s"), path, g_strerror (errno));
}

static gboolean
begin_change (const HwServer *server, Contents *contents, GError **error)
{
  g_autofree char *path = hw_home_prepare_file (server->home, LOCK_FILE, error);

  if (path == NULL)
    return FALSE;
  contents->lock = hw_file_lock (path, error);
  if (contents->lock == NULL)
    return FALSE;
  give_to_owner (server, path);
  return read_contents (server, contents, error);
}

static void
append_sighting (gpointer text, G_GNUC_UNUSED gpointer sighting, gpointer array)
{
  hw_json_append (array, hw_json_parse (text, -1, NULL));
}

static gboolean
write_contents (const HwServer *server, const Contents *contents, GError **error)
{
  g_autoptr (HwJson) json = hw_json_new_object ();
  g_autofree char *path = dup_path (server), *text = NULL;
  HwJson *patterns;

  hw_json_set_integer (json, "format", FORMAT);
  patterns = hw_json_set_array (json, "patterns");
  for (guint i = 0; i < contents->patterns->len; i++) {
    const HwPattern *pattern = contents->patterns->pdata[i];
    HwJson *entry = hw_json_append (patterns, hw_json_new_object ());

    hw_json_set_string (entry, "group", pattern->group);
    hw_json_set_string (entry, "text", pattern->text);
  }
  hw_json_set_boolean (json, "has_settings", contents->outline.has_settings);
  hw_json_set_boolean (json, "ends_line", contents->outline.ends_line);
  g_hash_table_foreach (contents->sightings, append_sighting,
                        hw_json_set_array (json, "sightings"));
  hw_json_set_copy (json, "forgotten_origins", contents->forgotten_origins);
  hw_json_set_copy (json, "forgotten_groups", contents->forgotten_groups);
  text = hw_json_to_string (json, HW_JSON_COMPACT);
  if (!g_file_set_contents_full (path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 error))
    return FALSE;
  give_to_owner (server, path);
  return TRUE;
}

/* Takes @result, which is NULL when its statement has set the error. */
static gboolean
succeeded (HwResult *result)
{
  g_autoptr (HwResult) owned = result;

  return result != NULL;
}

/* Comes before any other use of the store's part. @seen is the file as it was just read. */
static gboolean
make_store_forget (HwServer *server, const Contents *seen, GError **error)
{
  g_auto (Contents) contents = { 0 };
  g_autofree char *origins = NULL, *groups = NULL;

  if (hw_json_length (seen->forgotten_origins) + hw_json_length (seen->forgotten_groups) == 0)
    return TRUE;
  origins = hw_json_to_string (seen->forgotten_origins, HW_JSON_COMPACT);
  groups = hw_json_to_string (seen->forgotten_groups, HW_JSON_COMPACT);
  if (!succeeded (hw_store_write (server->store, NULL, hw_masking_sql ("forget.sql"),
                                  HW_PARAMETERS (origins, groups), error))
      || !begin_change (server, &contents, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (seen->forgotten_origins); i++)
    hw_json_free (
        hw_json_steal (contents.forgotten_origins, hw_json_key_at (seen->forgotten_origins, i)));
  for (guint i = 0; i < hw_json_length (seen->forgotten_groups); i++)
    hw_json_free (
        hw_json_steal (contents.forgotten_groups, hw_json_key_at (seen->forgotten_groups, i)));
  return write_contents (server, &contents, error);
}

char *
hw_memory_dup_stamp (HwServer *server, gboolean with_store, GCancellable *cancellable,
                     GError **error)
{
  g_autofree char *path = dup_path (server);
  g_autoptr (HwResult) rows = NULL;
  GStatBuf file;

  if (with_store) {
    rows = hw_store_query (server->store, cancellable,
                           "SELECT concat (count (*), '/', sum (position)) FROM "
                           "howdah.mask_sightings",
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
read_store (HwServer *server, GHashTable *sightings, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwResult) rows =
      hw_store_query (server->store, cancellable, "SELECT sighting FROM howdah.mask_sightings",
                      HW_NO_PARAMETERS, error);

  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++) {
    g_autoptr (HwJson) json = hw_json_parse (hw_result_get_text_at (rows, row, 0), -1, NULL);

    if (!hw_sightings_add_json (sightings, json))
      return hw_fail (error, HW_CODE_MASKS_UNREADABLE,
                      _ ("The operator must mend or delete that row."),
                      _ ("a row of howdah.mask_sightings in the store, which lists the masked "
                         "columns, is damaged"));
  }
  return rows != NULL;
}

gboolean
hw_memory_recall (HwServer *server, gboolean with_store, HwRecollection *recollection,
                  GCancellable *cancellable, GError **error)
{
  g_auto (Contents) contents = { 0 };

  if (!read_contents (server, &contents, error))
    return FALSE;
  recollection->in_home = g_hash_table_ref (contents.sightings);
  if (!with_store)
    return TRUE;
  recollection->in_store = hw_sightings_new ();
  return make_store_forget (server, &contents, error)
         && read_store (server, recollection->in_store, cancellable, error);
}

void
hw_recollection_clear (HwRecollection *recollection)
{
  g_clear_pointer (&recollection->in_home, g_hash_table_unref);
  g_clear_pointer (&recollection->in_store, g_hash_table_unref);
}

/* The texts of the sightings in @first that @second lacks. */
static GPtrArray *
subtract (GHashTable *first, GHashTable *second)
{
  GPtrArray *texts = g_ptr_array_new ();
  GHashTableIter all;
  gpointer text;

  for (g_hash_table_iter_init (&all, first); g_hash_table_iter_next (&all, &text, NULL);)
    if (!g_hash_table_contains (second, text))
      g_ptr_array_add (texts, text);
  return texts;
}

static gboolean
revise_file (HwServer *server, GHashTable *before, GHashTable *after, GError **error)
{
  g_autoptr (GPtrArray) going = subtract (before, after), coming = subtract (after, before);
  g_auto (Contents) contents = { 0 };

  if (going->len + coming->len == 0)
    return TRUE;
  if (!begin_change (server, &contents, error))
    return FALSE;
  for (guint i = 0; i < going->len; i++)
    g_hash_table_remove (contents.sightings, going->pdata[i]);
  hw_sightings_add_all (contents.sightings, after);
  return write_contents (server, &contents, error);
}

static gboolean
revise_store (HwServer *server, GHashTable *before, GHashTable *after, GError **error)
{
  g_autoptr (GPtrArray) going = subtract (before, after), coming = subtract (after, before);
  g_autoptr (HwJson) hashes = hw_json_new_array (), rows = hw_json_new_array ();
  g_autofree char *hashes_text = NULL, *rows_text = NULL;

  if (going->len + coming->len == 0)
    return TRUE;
  for (guint i = 0; i < going->len; i++) {
    g_autofree char *hash = hw_hash_text (going->pdata[i]);

    hw_json_append_string (hashes, hash);
  }
  for (guint i = 0; i < coming->len; i++) {
    const char *text = coming->pdata[i];
    g_autofree char *hash = hw_hash_text (text);
    g_autofree char *origin = hw_sighting_dup_origin_text (g_hash_table_lookup (after, text));
    HwJson *row = hw_json_append (rows, hw_json_new_object ());

    hw_json_set_string (row, "hash", hash);
    hw_json_set_string (row, "origin", origin);
    hw_json_set_string (row, "sighting", text);
  }
  hashes_text = hw_json_to_string (hashes, HW_JSON_COMPACT);
  rows_text = hw_json_to_string (rows, HW_JSON_COMPACT);
  return succeeded (hw_store_write (server->store, NULL, hw_masking_sql ("change-sightings.sql"),
                                    HW_PARAMETERS (hashes_text, rows_text), error));
}

gboolean
hw_memory_revise (HwServer *server, const HwRecollection *recollection, const HwScene *scene,
                  GHashTable *sightings, GError **error)
{
  g_autoptr (GHashTable) in_home =
      hw_sightings_select (recollection->in_home, scene->masks, scene->place);
  g_autoptr (GHashTable) in_store = NULL;
  gboolean kept = revise_file (server, in_home, sightings, error);

  if (recollection->in_store == NULL)
    return kept;
  /* Either is worth having without the other. */
  in_store = hw_sightings_select (recollection->in_store, scene->masks, scene->place);
  return revise_store (server, in_store, sightings, kept ? error : NULL) && kept;
}

GPtrArray *
hw_memory_recall_patterns (HwServer *server, HwOutline *outline, GError **error)
{
  g_auto (Contents) contents = { 0 };

  if (!read_contents (server, &contents, error))
    return NULL;
  *outline = contents.outline;
  return g_steal_pointer (&contents.patterns);
}

gboolean
hw_memory_keep_outline (HwServer *server, HwOutline outline, GError **error)
{
  HwOutline kept;
  g_autoptr (GPtrArray) patterns = hw_memory_recall_patterns (server, &kept, NULL);
  g_auto (Contents) contents = { 0 };

  /* A damaged file is reported wherever masks are used. */
  if (patterns == NULL || patterns->len == 0)
    return TRUE;
  if (kept.has_settings == outline.has_settings && kept.ends_line == outline.ends_line)
    return TRUE;
  if (!begin_change (server, &contents, error))
    return FALSE;
  contents.outline = outline;
  return write_contents (server, &contents, error);
}

gboolean
hw_memory_keep_patterns (HwServer *server, const GPtrArray *patterns, GError **error)
{
  g_autoptr (GPtrArray) masks = hw_patterns_list_masks (patterns);
  g_auto (Contents) contents = { 0 };
  GHashTableIter all;
  gpointer value;

  if (!begin_change (server, &contents, error))
    return FALSE;
  for (guint i = 0; i < contents.patterns->len; i++) {
    const char *project = ((const HwPattern *) contents.patterns->pdata[i])->project;

    if (project != NULL && !hw_patterns_have_project (patterns, project))
      hw_json_set_boolean (contents.forgotten_groups, project, TRUE);
  }
  for (g_hash_table_iter_init (&all, contents.sightings);
       g_hash_table_iter_next (&all, NULL, &value);) {
    const HwSighting *sighting = value;
    g_autofree char *origin = hw_sighting_dup_origin_text (sighting);

    if (hw_masks_match (masks, &sighting->origin))
      continue;
    hw_json_set_boolean (contents.forgotten_origins, origin, TRUE);
    g_hash_table_iter_remove (&all);
  }
  g_ptr_array_unref (contents.patterns);
  contents.patterns = g_ptr_array_ref ((GPtrArray *) patterns);
  return write_contents (server, &contents, error);
}

HwJson *
hw_memory_recall_groups (HwServer *server, const char *project_id, const char *place,
                         const HwJson *groups, GError **error)
{
  g_autofree char *named = hw_json_to_string (groups, HW_JSON_COMPACT);
  g_auto (Contents) contents = { 0 };
  g_autoptr (HwResult) rows = NULL;
  HwJson *names;

  /* Without the file, the most that can go wrong here is that a group holds for too long. */
  if (read_contents (server, &contents, NULL) && !make_store_forget (server, &contents, error))
    return NULL;
  rows = hw_store_write (server->store, NULL, hw_masking_sql ("recall-groups.sql"),
                         HW_PARAMETERS (project_id, place, named), error);
  if (rows == NULL)
    return NULL;
  names = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append_string (names, hw_result_get_text_at (rows, row, 0));
  return names;
}
