/* How Howdah gets into a project's database. */
#include "postgres/profile.h"
#include "private/mask-private.h"
#include "store/projects.h"
#include "store/tenants.h"

typedef struct {
  HwStore *store;
  char *profile;
  char *tenant;
  char *secret;
  gboolean sealed;
  gboolean woken;
} Login;

static char *
dup_login_url (gpointer data, GError **error)
{
  Login *login = data;
  g_autofree char *secret =
      login->sealed ? hw_secrets_unseal (login->store->options.secrets, login->secret, error)
                    : g_strdup (login->secret);

  if (secret == NULL || login->profile == NULL)
    return g_steal_pointer (&secret);
  /* Only on first need: a server that stops later was stopped by someone who meant it. */
  if (g_atomic_int_compare_and_exchange (&login->woken, FALSE, TRUE)
      && !hw_profile_wake (login->store->options.profiles, login->profile, error))
    return NULL;
  if (!hw_profile_check_not_stopped (login->store->options.profiles, login->profile, error))
    return NULL;
  return hw_profile_dup_url (login->store->options.profiles, login->profile, login->tenant,
                             login->tenant, secret, error);
}

static void
free_login (gpointer data)
{
  Login *login = data;

  g_free (login->profile);
  g_free (login->tenant);
  g_free (login->secret);
  g_free (login);
}

static HwPool *
new_pool (HwStore *store, const HwProject *project, const char *secret, gboolean sealed)
{
  const HwConfig *config = store->options.config;
  Login *login = g_new (Login, 1);
  HwPool *pool;

  /* Opening the store has already woken the server that it is on. */
  *login = (Login){ store,
                    g_strdup (project->profile),
                    hw_tenants_dup_name (project->id),
                    g_strdup (secret),
                    sealed,
                    g_strcmp0 (project->profile, config->store_profile) == 0 };
  pool = hw_pool_new ((HwPoolLimits){ config->pool_size, config->statement_timeout * 1000 },
                      dup_login_url, login, free_login);
  hw_pool_set_surplus (pool, config->slow_calls);
  hw_pool_enable_masks (pool, project->id);
  return pool;
}

HwPool *
hw_projects_new_pool (HwStore *store, const HwProject *project, const char *sealed_secret)
{
  return new_pool (store, project, sealed_secret, TRUE);
}

HwProject *
hw_projects_new_unrecorded (HwStore *store, const char *url, GError **error)
{
  /* The same database gets the same id each time, and the id tells nothing of the password. */
  g_autofree char *place = hw_url_change (url, error, "password", "", "sslpassword", "", NULL);
  g_autofree char *hash = place != NULL ? hw_hash_text (place) : NULL;
  HwProject *project;

  if (place == NULL)
    return NULL;
  project = hw_project_new ();
  project->id = g_strdup_printf ("p%.*s", HW_PROJECT_ID_RANDOM_LENGTH, hash);
  project->name = g_strdup ("database");
  project->mode = HW_PROJECT_STANDARD;
  project->state = HW_PROJECT_READY;
  project->pool = new_pool (store, project, url, FALSE);
  return project;
}

/* It wakes no server, since periodic work calls it. */
HwConnection *
hw_projects_administer (HwStore *store, const char *profile, const HwProject *project,
                        GCancellable *cancellable, GError **error)
{
  g_autofree char *tenant = project != NULL ? hw_tenants_dup_name (project->id) : NULL;

  return hw_profile_connect (store->options.profiles, profile, tenant, cancellable, error);
}
