/* Finds plugins on disk, and opens them.
 *
 * Opening a file runs its constructors before anything can be checked, so whatever is asked about
 * a plugin that is not enabled is answered from file names alone. */
#include "loader/loader.h"
#include "base/layout.h"
#include "private/sql-plugin-private.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>

#define SUFFIX "." G_MODULE_SUFFIX
#define ENTRY_SYMBOL "howdah_plugin_describe"
#define FIRST_DESCRIPTOR_SIZE (G_STRUCT_OFFSET (HwPluginDescriptor, shutdown) + sizeof (gpointer))

char *
hw_loader_dup_bundled_folder (void)
{
  return hw_layout_find (HOWDAH_PLUGIN_FOLDER, "../plugins");
}

static GStrv
list_folders (void)
{
  const char *path = g_getenv ("HOWDAH_PLUGIN_PATH");
  g_auto (GStrv) added = g_strsplit (path != NULL ? path : "", G_SEARCHPATH_SEPARATOR_S, -1);
  g_autoptr (GPtrArray) folders = g_ptr_array_new ();

  /* An empty entry does not mean the current folder, as it would in PATH. */
  for (GStrv folder = added; *folder != NULL; folder++)
    if (**folder != '\0')
      g_ptr_array_add (folders, g_canonicalize_filename (*folder, NULL));
  g_ptr_array_add (folders, hw_loader_dup_bundled_folder ());
  g_ptr_array_add (folders, NULL);
  return (GStrv) g_ptr_array_free (g_steal_pointer (&folders), FALSE);
}

static gboolean
is_feature_name (const char *name)
{
  return g_ascii_islower (*name) && name[strspn (name, G_CSET_a_2_z G_CSET_DIGITS "_-")] == '\0';
}

static char *
find_in (const char *folder, const char *name)
{
  g_autofree char *file = g_strconcat (name, SUFFIX, NULL);
  g_autofree char *flat = g_build_filename (folder, file, NULL);
  g_autofree char *nested = g_build_filename (folder, name, file, NULL);

  if (!is_feature_name (name))
    return NULL;
  if (g_file_test (flat, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&flat);
  return g_file_test (nested, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer (&nested) : NULL;
}

static char *
find_sql_in (const char *folder, const char *name)
{
  g_autofree char *manifest = g_build_filename (folder, name, HW_SQL_PLUGIN_MANIFEST, NULL);

  if (!is_feature_name (name) || !g_file_test (manifest, G_FILE_TEST_IS_REGULAR))
    return NULL;
  return g_steal_pointer (&manifest);
}

char *
hw_loader_find (const char *name)
{
  g_auto (GStrv) folders = list_folders ();
  char *path = NULL;

  for (GStrv folder = folders; path == NULL && *folder != NULL; folder++)
    path = find_in (*folder, name);
  /* These come last, so that a folder of SQL never takes the place of a plugin such as masking. */
  for (GStrv folder = folders; path == NULL && *folder != NULL; folder++)
    path = find_sql_in (*folder, name);
  return path;
}

static gboolean
add_name (gpointer name, G_GNUC_UNUSED gpointer value, gpointer builder)
{
  g_strv_builder_add (builder, name);
  return FALSE;
}

GStrv
hw_loader_list_available (void)
{
  g_auto (GStrv) folders = list_folders ();
  g_autoptr (GTree) names =
      g_tree_new_full ((GCompareDataFunc) (GCallback) strcmp, NULL, g_free, NULL);
  g_autoptr (GStrvBuilder) sorted = g_strv_builder_new ();

  for (GStrv folder = folders; *folder != NULL; folder++) {
    g_autoptr (GDir) entries = g_dir_open (*folder, 0, NULL);

    if (entries == NULL)
      continue;
    for (const char *entry = g_dir_read_name (entries); entry != NULL;
         entry = g_dir_read_name (entries)) {
      g_autofree char *name = g_strndup (entry, strcspn (entry, "."));
      g_autofree char *path = find_in (*folder, name) ?: find_sql_in (*folder, name);

      if (path != NULL)
        g_tree_insert (names, g_steal_pointer (&name), NULL);
    }
  }
  g_tree_foreach (names, add_name, sorted);
  return g_strv_builder_end (sorted);
}

gboolean
hw_loader_is_sql_plugin (const char *name)
{
  g_autofree char *path = hw_loader_find (name);

  return path != NULL && !g_str_has_suffix (path, SUFFIX);
}

static gboolean
check_descriptor (const HwPluginDescriptor *descriptor, const char *name, GError **error)
{
  const char *hint = _ ("Rebuild the plugin against this release's SDK, or install the Howdah that "
                        "it was built for.");

  if (descriptor == NULL)
    return hw_fail (error, HW_CODE_INTERNAL, hint, _ ("%s returned no descriptor"), ENTRY_SYMBOL);
  if (descriptor->abi_major != HW_ABI_MAJOR || descriptor->abi_minor > HW_ABI_MINOR)
    return hw_fail (error, HW_CODE_INTERNAL, hint,
                    _ ("it was built for ABI %u.%u, and this host has ABI %u.%u"),
                    descriptor->abi_major, descriptor->abi_minor, HW_ABI_MAJOR, HW_ABI_MINOR);
  if (descriptor->size < FIRST_DESCRIPTOR_SIZE)
    return hw_fail (error, HW_CODE_INTERNAL, hint, _ ("its descriptor is too small for its ABI"));
  if (g_strcmp0 (descriptor->name, name) != 0)
    return hw_fail (error, HW_CODE_INTERNAL, _ ("Give the file and the descriptor the same name."),
                    _ ("its descriptor names it \"%s\""),
                    descriptor->name != NULL ? descriptor->name : "");
  return TRUE;
}

static HwPlugin *
open_module (HwHost *host, const char *name, const char *path, GError **error)
{
  /* Never lazily: a missing symbol must stop the start, not a call next week. */
  GModule *module = g_module_open (path, G_MODULE_BIND_LOCAL);
  const HwPluginDescriptor *(*describe) (void);
  const HwPluginDescriptor *descriptor;

  if (module == NULL) {
    hw_fail (
        error, HW_CODE_INTERNAL,
        _ ("A missing hw_ symbol or HOWDAH_ version means that the plugin needs a newer Howdah, or "
           "uses a function that was removed; CHANGELOG.md says what replaces it."),
        _ ("it cannot be opened: %s"), g_module_error ());
    return NULL;
  }
  /* Its types, quarks and resources are registered for good, so it can never be unloaded. */
  g_module_make_resident (module);
  if (!g_module_symbol (module, ENTRY_SYMBOL, (gpointer *) &describe)) {
    hw_fail (error, HW_CODE_INTERNAL, _ ("A plugin defines it with HW_DEFINE_PLUGIN."),
             _ ("it has no symbol %s"), ENTRY_SYMBOL);
    return NULL;
  }
  descriptor = describe ();
  return check_descriptor (descriptor, name, error) ? hw_plugin_new (host, path, descriptor) : NULL;
}

HwPlugin *
hw_loader_open (HwHost *host, const char *name, const char *path, GError **error)
{
  return g_str_has_suffix (path, SUFFIX) ? open_module (host, name, path, error)
                                         : hw_sql_plugin_open (host, path, error);
}
