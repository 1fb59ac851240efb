/* No prefix is compiled in, so an installation can be moved. */
#include "base/layout.h"

#include <dlfcn.h>
#include <libintl.h>

char *
hw_layout_find (const char *installed, const char *built)
{
  g_autofree char *library = NULL, *folder = NULL, *found = NULL;
  Dl_info self;

  if (dladdr ((void *) hw_layout_find, &self) == 0)
    return g_strdup (installed);
  library = g_canonicalize_filename (self.dli_fname, NULL);
  folder = g_path_get_dirname (library);
  /* Not made canonical: where /lib is a link into /usr, ".." must follow it. */
  found = g_build_filename (folder, installed, NULL);
  return g_file_test (found, G_FILE_TEST_IS_DIR) ? g_steal_pointer (&found)
                                                 : g_canonicalize_filename (built, folder);
}

/* In a build folder it lies beside the library. */
char *
hw_layout_find_program (void)
{
  g_autofree char *library_folder = hw_layout_find (".", ".");
  g_autofree char *program_folder = hw_layout_find (HOWDAH_PROGRAM_FOLDER, ".");
  g_autofree char *built = g_canonicalize_filename ("howdah", library_folder);

  if (g_file_test (built, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&built);
  return g_build_filename (program_folder, "howdah", NULL);
}

void
hw_layout_bind_translations (void)
{
  g_autofree char *folder = hw_layout_find (HOWDAH_LOCALE_FOLDER, "../po");

  bindtextdomain (GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}
