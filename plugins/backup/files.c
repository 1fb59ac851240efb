/* The files that go into a backup, and back out of it. */
#include "backup.h"

/* A running host may remove a plugin's file while it is being copied. */
#define COPY_ATTEMPTS 3

char *
dup_server_folder (const Backup *backup, guint slot)
{
  if (slot == HW_MANAGED_MAIN_SLOT)
    return g_build_filename (backup->folder, "postgres", NULL);
  return g_strdup_printf ("%s/postgres-%u", backup->folder, slot);
}

static gboolean
run_cp (const char *source, const char *target, GError **error)
{
  const char *argv[] = { "/bin/cp", "-RHT", "--preserve=timestamps", "--", source, target, NULL };

  for (int attempt = 1; attempt < COPY_ATTEMPTS; attempt++)
    if (run_utility (argv, NULL))
      return TRUE;
  return run_utility (argv, error);
}

gboolean
copy_files (const char *source, const char *target, GError **error)
{
  if (!g_file_test (source, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!run_cp (source, target, error))
    return FALSE;
  return run_utility ((const char *[]){ "/bin/chmod", "-R", "go=", "--", target, NULL }, error);
}

gboolean
copy_state (const char *from, const char *into, GError **error)
{
  static const char *const names[] = { KEY_FILE, "home.id", "masks.json", "plugin-state" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *source = g_build_filename (from, names[i], NULL);
    g_autofree char *target = g_build_filename (into, names[i], NULL);

    if (!copy_files (source, target, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
write_durably (const char *path, const char *text, GError **error)
{
  return g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}
