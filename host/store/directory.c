/* The cache of tokens and projects.
 *
 * It is trusted for one second after the store's epoch was last seen unchanged, and not a moment
 * longer: when the store cannot be asked, calls fail rather than run on rights that may be gone. */
#include "store/directory.h"
#include "private/mask-private.h"
#include "store/projects.h"
#include "store/store.h"

#define TRUSTED_FOR G_TIME_SPAN_SECOND

struct HwDirectory {
  HwHost *host;
  HwStore *store;
  HwProject *unrecorded;
  HwPoolGroup *group;

  GMutex mutex;
  GHashTable *callers;  /* by token hash */
  GHashTable *projects; /* by id */
  GHashTable *pools;    /* by project id; they outlast the projects' descriptions */
  gint64 epoch;
  gint64 trusted_until;
  guint generation; /* so that an answer fetched before a clearing is not kept after it */
};

HwDirectory *
hw_directory_new (HwHost *host, HwStore *store)
{
  HwDirectory *directory = g_new0 (HwDirectory, 1);

  directory->host = host;
  directory->store = store;
  directory->group = hw_pool_group_new (store->options.config->total_connections);
  directory->callers =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) hw_caller_unref);
  directory->projects =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) hw_project_unref);
  directory->pools =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) hw_pool_unref);
  g_mutex_init (&directory->mutex);
  return directory;
}

void
hw_directory_free (HwDirectory *directory)
{
  hw_project_unref (directory->unrecorded);
  g_hash_table_unref (directory->callers);
  g_hash_table_unref (directory->projects);
  g_hash_table_unref (directory->pools);
  hw_pool_group_unref (directory->group);
  g_mutex_clear (&directory->mutex);
  g_free (directory);
}

HwStore *
hw_directory_get_store (const HwDirectory *directory)
{
  return directory->store;
}

static void
clear_locked (HwDirectory *directory)
{
  g_hash_table_remove_all (directory->callers);
  g_hash_table_remove_all (directory->projects);
  directory->generation++;
}

void
hw_directory_forget (HwDirectory *directory)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&directory->mutex);

  clear_locked (directory);
}

/* A cache's second is counted from before it asked for the epoch. */
void
hw_directory_outwait_caches (void)
{
  g_usleep (TRUSTED_FOR);
}

static gboolean
has_expired (G_GNUC_UNUSED gpointer hash, gpointer caller, G_GNUC_UNUSED gpointer data)
{
  gint64 expires_at = ((const HwCaller *) caller)->expires_at;

  return expires_at != G_MAXINT64 && expires_at <= g_get_real_time ();
}

/* Callers and projects are both atomically counted boxes. */
static gpointer
find_trusted (HwDirectory *directory, GHashTable *table, const char *key)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&directory->mutex);
  gpointer entry =
      g_get_monotonic_time () < directory->trusted_until ? g_hash_table_lookup (table, key) : NULL;

  if (entry == NULL || (table == directory->callers && has_expired (NULL, entry, NULL)))
    return NULL;
  return g_atomic_rc_box_acquire (entry);
}

static gboolean
check_epoch (HwDirectory *directory, GCancellable *cancellable, guint *generation, GError **error)
{
  gint64 asked = g_get_monotonic_time ();
  g_autoptr (HwResult) state =
      hw_store_query (directory->store, cancellable, "SELECT access_epoch FROM howdah.state",
                      HW_NO_PARAMETERS, error);
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&directory->mutex);

  if (state == NULL)
    return FALSE;
  if (hw_result_get_integer (state, 0, "access_epoch") != directory->epoch)
    clear_locked (directory);
  directory->epoch = hw_result_get_integer (state, 0, "access_epoch");
  directory->trusted_until = MAX (directory->trusted_until, asked + TRUSTED_FOR);
  *generation = directory->generation;
  return TRUE;
}

typedef struct {
  GHashTable *table;
  const char *sql_file;
  gpointer (*read) (HwDirectory *directory, const HwResult *result, GError **error);
  gboolean (*fail_absent) (GError **error);
} Kind;

static gpointer
fetch (HwDirectory *directory, const Kind *kind, const char *key, GCancellable *cancellable,
       GError **error)
{
  g_autoptr (HwResult) result =
      hw_store_query (directory->store, cancellable, hw_resources_get_sql (kind->sql_file),
                      HW_PARAMETERS (key), error);

  if (result != NULL && hw_result_count_rows (result) > 0)
    return kind->read (directory, result, error);
  if (result != NULL)
    kind->fail_absent (error);
  return NULL;
}

gboolean
hw_fail_would_block (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, "the store must be asked");
  return FALSE;
}

static gpointer
find (HwDirectory *directory, const Kind *kind, const char *key, HwLookup lookup,
      GCancellable *cancellable, GError **error)
{
  gpointer entry = lookup != HW_LOOKUP_CURRENT ? find_trusted (directory, kind->table, key) : NULL;
  g_autoptr (GMutexLocker) lock = NULL;
  guint generation;

  if (entry != NULL)
    return entry;
  if (lookup == HW_LOOKUP_CACHED) {
    hw_fail_would_block (error);
    return NULL;
  }
  if (!hw_store_exists (directory->store)) {
    kind->fail_absent (error);
    return NULL;
  }
  if (lookup == HW_LOOKUP_CURRENT)
    return fetch (directory, kind, key, cancellable, error);
  if (!check_epoch (directory, cancellable, &generation, error))
    return NULL;
  entry = find_trusted (directory, kind->table, key);
  if (entry != NULL)
    return entry;
  entry = fetch (directory, kind, key, cancellable, error);
  if (entry == NULL)
    return NULL;

  lock = g_mutex_locker_new (&directory->mutex);
  /* An abandoned provisioning turns into a failure by time alone, with no change of epoch. */
  if (generation == directory->generation
      && (kind->table != directory->projects
          || hw_project_get_state (entry) != HW_PROJECT_PROVISIONING))
    g_hash_table_insert (kind->table, g_strdup (key), g_atomic_rc_box_acquire (entry));
  return entry;
}

static gpointer
read_caller (G_GNUC_UNUSED HwDirectory *directory, const HwResult *result, GError **error)
{
  gboolean revoked = hw_result_get_boolean (result, 0, "revoked");

  if (!revoked && !hw_result_get_boolean (result, 0, "expired"))
    return hw_caller_new_for_token (hw_result_get_object (result, 0));
  if (!revoked) {
    hw_fail (error, HW_CODE_INVALID_TOKEN, "Use the refresh token.",
             "the access token has expired");
  } else if (hw_result_get_boolean (result, 0, "is_installation")) {
    hw_fail (error, HW_CODE_INVALID_TOKEN, "Authorize again.", "the installation has been revoked");
    hw_error_set_detail (error, "reason", hw_json_new_string ("installation_revoked"));
  } else {
    hw_fail_invalid_token (error);
  }
  return NULL;
}

HwCaller *
hw_directory_find_caller (HwDirectory *directory, const char *token_hash, HwLookup lookup,
                          GCancellable *cancellable, GError **error)
{
  /* A hash has no space, and the key that stands in for one has. */
  const char *file = strchr (token_hash, ' ') != NULL ? "find-member.sql" : "find-caller.sql";
  Kind kind = { directory->callers, file, read_caller, hw_fail_invalid_token };

  return find (directory, &kind, token_hash, lookup, cancellable, error);
}

HwCaller *
hw_directory_find_member (HwDirectory *directory, const char *id, const char *expires_at,
                          HwLookup lookup, GError **error)
{
  g_autofree char *key = NULL;

  /* Or the id could bring an expiry of its own. */
  if (strchr (id, ' ') != NULL) {
    hw_fail_invalid_token (error);
    return NULL;
  }
  key = g_strconcat (id, " ", expires_at, NULL);
  return hw_directory_find_caller (directory, key, lookup, NULL, error);
}

/* Returns the generation of the projects. */
static guint
attach_pool (HwDirectory *directory, HwProject *project, const char *sealed_secret)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&directory->mutex);
  HwPool *pool = g_hash_table_lookup (directory->pools, project->id);

  if (pool == NULL) {
    pool = hw_projects_new_pool (directory->store, project, sealed_secret);
    hw_pool_group_add (directory->group, pool);
    g_hash_table_insert (directory->pools, g_strdup (project->id), pool);
  }
  project->pool = hw_pool_ref (pool);
  return directory->generation;
}

HwProject *
hw_directory_read_project (HwDirectory *directory, const HwResult *result, guint row)
{
  g_autoptr (HwJson) fields = hw_result_get_object (result, row);
  HwProject *project = hw_project_new ();
  guint generation;

  project->id = g_strdup (hw_json_get_string (fields, "id"));
  project->name = g_strdup (hw_json_get_string (fields, "name"));
  project->mode = hw_project_mode_parse (hw_json_get_string (fields, "mode"));
  project->state = hw_project_state_parse (hw_json_get_string (fields, "status"));
  project->status_reason = g_strdup (hw_json_get_string (fields, "status_reason"));
  project->profile = g_strdup (hw_json_get_string (fields, "profile"));
  project->created_at = g_strdup (hw_json_get_string (fields, "created_at"));
  generation = attach_pool (directory, project, hw_json_get_string (fields, "secret"));
  hw_project_update_masks (project, directory->host, generation);
  return project;
}

static gpointer
read_project (HwDirectory *directory, const HwResult *result, G_GNUC_UNUSED GError **error)
{
  return hw_directory_read_project (directory, result, 0);
}

gboolean
hw_fail_no_project (GError **error)
{
  return hw_fail_field (error, "PROJECT_NOT_FOUND", "project_id",
                        "List the projects to see those within reach.", "there is no such project");
}

HwProject *
hw_directory_find_project (HwDirectory *directory, const char *id, HwLookup lookup,
                           GCancellable *cancellable, GError **error)
{
  Kind kind = { directory->projects, "find-project.sql", read_project, hw_fail_no_project };

  if (hw_directory_is_unrecorded (directory, id))
    return hw_project_ref (directory->unrecorded);
  if (!hw_projects_is_id (id)) {
    hw_fail_field (error, "PROJECT_ID_INVALID", "project_id",
                   "List the projects, and use an id rather than a name.",
                   "a project's id is p and 23 lower-case letters or digits");
    return NULL;
  }
  return find (directory, &kind, id, lookup, cancellable, error);
}

const char *
hw_directory_add_unrecorded (HwDirectory *directory, const char *url, GError **error)
{
  directory->unrecorded = hw_projects_new_unrecorded (directory->store, url, error);
  if (directory->unrecorded == NULL)
    return NULL;
  hw_project_update_masks (directory->unrecorded, directory->host, 0);
  g_hash_table_insert (directory->pools, g_strdup (directory->unrecorded->id),
                       hw_pool_ref (directory->unrecorded->pool));
  return directory->unrecorded->id;
}

gboolean
hw_directory_is_unrecorded (const HwDirectory *directory, const char *id)
{
  return directory->unrecorded != NULL && g_strcmp0 (id, directory->unrecorded->id) == 0;
}

void
hw_directory_trim (HwDirectory *directory, guint idle_seconds)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&directory->mutex);
  GHashTableIter pools;
  gpointer pool;

  g_hash_table_foreach_remove (directory->callers, has_expired, NULL);
  for (g_hash_table_iter_init (&pools, directory->pools);
       g_hash_table_iter_next (&pools, NULL, &pool);)
    hw_pool_trim (pool, idle_seconds);
}
