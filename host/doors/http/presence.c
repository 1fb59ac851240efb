/* Each server keeps its URL in a file that it has locked, so one that crashed is told apart. */
#include "doors/http/presence.h"
#include "base/secrets.h"
#include "wire/address.h"

#include <fcntl.h>
#include <sys/file.h>

#define FILE_PREFIX "serving-"

struct HwPresence {
  char *path;
  int descriptor;
};

/* Also clears away what a dead server left. A file is empty until it is locked. */
static char *
read_if_alive (const char *path)
{
  int descriptor = open (path, O_RDONLY | O_CLOEXEC);
  g_autofree char *base = NULL;
  gboolean alive = FALSE;

  if (descriptor < 0)
    return NULL;
  if (g_file_get_contents (path, &base, NULL, NULL) && *base != '\0') {
    alive = flock (descriptor, LOCK_SH | LOCK_NB) != 0;
    if (!alive)
      unlink (path);
  }
  close (descriptor);
  return alive ? g_steal_pointer (&base) : NULL;
}

static GPtrArray *
list_living (const HwHome *home)
{
  g_autoptr (GDir) folder = g_dir_open (home->state_folder, 0, NULL);
  GPtrArray *bases = g_ptr_array_new_with_free_func (g_free);

  if (folder == NULL)
    return bases;
  for (const char *name = g_dir_read_name (folder); name != NULL; name = g_dir_read_name (folder)) {
    g_autofree char *path = g_build_filename (home->state_folder, name, NULL);
    char *base = g_str_has_prefix (name, FILE_PREFIX) ? read_if_alive (path) : NULL;

    if (base != NULL)
      g_ptr_array_add (bases, base);
  }
  return bases;
}

HwPresence *
hw_presence_announce (const HwHome *home, const char *base)
{
  g_autofree char *name = hw_random_text (FILE_PREFIX, 8);
  HwPresence *presence = g_new (HwPresence, 1);

  g_ptr_array_unref (list_living (home));
  presence->path = hw_home_prepare_file (home, name, NULL);
  presence->descriptor = presence->path != NULL
                             ? open (presence->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                             : -1;
  if (presence->descriptor < 0 || flock (presence->descriptor, LOCK_EX) != 0
      || write (presence->descriptor, base, strlen (base)) != (gssize) strlen (base))
    g_clear_pointer (&presence, hw_presence_withdraw);
  return presence;
}

void
hw_presence_withdraw (HwPresence *presence)
{
  if (presence->descriptor >= 0) {
    unlink (presence->path);
    close (presence->descriptor);
  }
  g_free (presence->path);
  g_free (presence);
}

static char *
dup_running_base (const HwHome *home, const char *preferred)
{
  g_autoptr (GPtrArray) bases = list_living (home);

  return g_strdup (bases->len == 0
                           || g_ptr_array_find_with_equal_func (bases, preferred, g_str_equal, NULL)
                       ? preferred
                       : bases->pdata[0]);
}

char *
hw_presence_dup_client_base (const HwConfig *config, const HwHome *home, GError **error)
{
  g_autofree char *configured = hw_address_dup_base (config, config->listen);

  if (!hw_address_check_config (config, error))
    return NULL;
  return config->public_url != NULL ? g_steal_pointer (&configured)
                                    : dup_running_base (home, configured);
}
