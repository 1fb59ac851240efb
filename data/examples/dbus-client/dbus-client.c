/* Prints the first rows of a table, which it reads over the session bus as typed values. It needs
 * only GIO, and a host that runs with the feature desktop. */
#include <gio/gio.h>
#include <locale.h>

#define BUS_NAME "org.howdah.Howdah"
#define OBJECT_PATH "/org/howdah/Howdah"

/* Takes @arguments if it is floating. Returns the tool's result, of type a{sv}. */
static GVariant *
call_tool (GDBusConnection *bus, const char *tool, GVariant *arguments, GError **error)
{
  g_autoptr (GVariant) reply = g_dbus_connection_call_sync (
      bus, BUS_NAME, OBJECT_PATH, BUS_NAME, "CallToolTyped",
      g_variant_new ("(s@a{sv})", tool, arguments), G_VARIANT_TYPE ("(a{sv})"),
      G_DBUS_CALL_FLAGS_NONE, -1, NULL, error);

  return reply != NULL ? g_variant_get_child_value (reply, 0) : NULL;
}

static void
print_row (GVariant *row)
{
  GVariantIter cells;
  const char *column;
  GVariant *cell;

  g_variant_iter_init (&cells, row);
  while (g_variant_iter_loop (&cells, "{&sv}", &column, &cell)) {
    /* D-Bus has no null, so the empty signature stands for it. */
    gboolean is_null = g_variant_is_of_type (cell, G_VARIANT_TYPE_SIGNATURE);
    g_autofree char *text = g_variant_print (cell, TRUE);

    g_print ("%s: %s\n", column, is_null ? "null" : text);
  }
  g_print ("\n");
}

static gboolean
print_table (const char *project_id, const char *table, GError **error)
{
  g_autoptr (GDBusConnection) bus = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, error);
  g_auto (GVariantDict) arguments = G_VARIANT_DICT_INIT (NULL);
  g_autoptr (GVariant) result = NULL;
  g_autoptr (GVariant) rows = NULL;

  if (bus == NULL)
    return FALSE;
  g_variant_dict_insert (&arguments, "project_id", "s", project_id);
  g_variant_dict_insert (&arguments, "table_name", "s", table);
  g_variant_dict_insert (&arguments, "limit", "u", 10);
  result = call_tool (bus, "read_table_rows", g_variant_dict_end (&arguments), error);
  if (result == NULL)
    return FALSE;

  rows = g_variant_lookup_value (result, "rows", G_VARIANT_TYPE ("av"));
  for (gsize i = 0; i < g_variant_n_children (rows); i++) {
    g_autoptr (GVariant) row = NULL;

    g_variant_get_child (rows, i, "v", &row);
    print_row (row);
  }
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  (void) setlocale (LC_ALL, "");
  if (argc != 3) {
    g_printerr ("Usage: dbus-client PROJECT_ID TABLE\n");
    return EXIT_FAILURE;
  }
  if (!print_table (argv[1], argv[2], &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
