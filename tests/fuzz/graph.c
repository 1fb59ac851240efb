/* A graph's file, damaged in ways that its checksum does not show. */
#include "fuzz.h"
#include "structure/base.h"

#include <zlib.h>

#define CHECKSUM_OFFSET 12
#define HEADER_SIZE 24

static GString *
save_small_graph (void)
{
  g_autoptr (HwJson) definition = hw_json_parse (
      "{\"configuration\": {\"registered_tables\": [{\"schema\": \"s\", \"table\": \"a\", "
      "\"id_columns\": [\"i\"]}, {\"schema\": \"s\", \"table\": \"b\", \"id_columns\": [\"t\"]}], "
      "\"registered_relationships\": [{\"from_schema\": \"s\", \"from_table\": \"a\", "
      "\"from_column\": \"t\", \"to_schema\": \"s\", \"to_table\": \"b\", \"to_column\": \"t\"}]}, "
      "\"types\": [{\"i\": {\"sql\": \"integer\"}}, {\"t\": {\"sql\": \"text\"}}]}",
      -1, NULL);
  g_autoptr (Base) base = base_new (definition);
  g_autofree char *content = NULL;
  gsize size = 0;

  base_put (base, 0, (const char *[]){ "1", "x" });
  base_put (base, 0, (const char *[]){ "2", NULL });
  base_put (base, 1, (const char *[]){ "y" });
  base_finish (base);
  g_assert_true (base_save (base, "graph", NULL)
                 && g_file_get_contents ("graph", &content, &size, NULL));
  return g_string_new_len (content, (gssize) size);
}

/* Returns what it has read, so that the reading is not optimised away. */
static gsize
read_all (const Base *base)
{
  char digits[HW_DIGITS_SIZE];
  gsize sum = 0;

  for (guint i = 0; i < base->layout->n_spaces; i++)
    for (guint32 node = 0; node < base->nodes[i].keys.count; node++)
      sum += keys_find (&base->nodes[i].keys, keys_get (&base->nodes[i].keys, node, digits))
             + base->nodes[i].present[node];
  for (guint i = 0; i < base->layout->links->len; i++) {
    const Link *link = base->layout->links->pdata[i];
    const Nodes *from = &base->nodes[link->from], *to = &base->nodes[link->to];
    const Sources *inverse = &base->sources[i];
    gsize width = base->layout->spaces[link->from].links->len;

    for (gsize node = 0; node < from->keys.count; node++)
      g_assert_true (from->targets[node * width + link->slot] + 1 <= to->keys.count);
    for (guint32 node = 0; node < to->keys.count; node++)
      for (guint32 place = inverse->starts[node]; place < inverse->starts[node + 1]; place++)
        g_assert_true (place < inverse->count && inverse->sources[place] < from->keys.count);
  }
  return sum;
}

/* Every three bytes of the input are a place in a sound file, and what to put there. Of a rest, the
 * last byte cuts the file short. */
static void
fuzz_graph (const char *text, gsize size)
{
  const guint8 *bytes = (const guint8 *) text;
  g_autoptr (GString) file = save_small_graph ();
  g_autoptr (Base) base = NULL;
  guint32 checksum;

  for (gsize i = 0; i + 3 <= size; i += 3)
    file->str[(bytes[i] << 8 | bytes[i + 1]) % file->len] = text[i + 2];
  g_string_truncate (file, file->len - (size % 3 == 1 ? bytes[size - 1] : 0));
  checksum = (guint32) crc32_z (0, (guint8 *) file->str + HEADER_SIZE, file->len - HEADER_SIZE);
  memcpy (file->str + CHECKSUM_OFFSET, &checksum, sizeof checksum);
  base = base_open (put_file ("graph", file->str, file->len));
  g_assert_true (base != NULL || size > 0);
  if (base != NULL)
    g_assert_cmpuint (read_all (base), <, G_MAXSIZE);
}

const Target targets[] = { { "graph", fuzz_graph }, { NULL, NULL } };
