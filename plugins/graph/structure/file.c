/* A base in a file: a header, a description in JSON, and then the arrays as they are in memory,
 * each padded to 8 bytes. The file is only a cache of the tables, so any other version is rebuilt.
 */
#include "base.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <zlib.h>

#define MAGIC "HOWDAHGR"
#define VERSION 1
#define PAD(size) (((size) + 7) / 8 * 8)

typedef struct {
  char magic[8];
  guint32 version;
  guint32 checksum; /* CRC-32 of all that follows the header */
  guint64 description_size;
} Header;

/* Gets each array in turn, and returns where it is from now on. */
typedef gpointer (*ArrayFunc) (gpointer array, gsize size, gpointer data);

static void
visit_arrays (Base *base, ArrayFunc func, gpointer data)
{
  const Layout *layout = base->layout;

  for (guint i = 0; i < layout->n_spaces; i++) {
    Nodes *nodes = &base->nodes[i];
    gsize count = nodes->keys.count;

    nodes->keys.slots = func (nodes->keys.slots, nodes->keys.n_slots * sizeof (guint32), data);
    nodes->keys.values = func (nodes->keys.values, count * sizeof (gint64), data);
    nodes->keys.texts = func (nodes->keys.texts, nodes->keys.text_size, data);
    nodes->present = func (nodes->present, count, data);
    nodes->targets =
        func (nodes->targets, count * layout->spaces[i].links->len * sizeof (guint32), data);
  }
  for (guint i = 0; i < layout->links->len; i++) {
    Sources *inverse = &base->sources[i];
    gsize n_targets = base->nodes[((Link *) layout->links->pdata[i])->to].keys.count;

    inverse->starts = func (inverse->starts, (n_targets + 1) * sizeof (guint32), data);
    inverse->sources = func (inverse->sources, inverse->count * sizeof (guint32), data);
  }
}

typedef struct {
  FILE *stream;
  Header header;
} Writer;

static gpointer
write_array (gpointer array, gsize size, gpointer data)
{
  static const guint8 zeros[8];
  Writer *writer = data;

  if (size > 0 && fwrite (array, size, 1, writer->stream) == 1
      && fwrite (zeros, 1, PAD (size) - size, writer->stream) == PAD (size) - size)
    writer->header.checksum = (guint32) crc32_z (crc32_z (writer->header.checksum, array, size),
                                                 zeros, PAD (size) - size);
  return array;
}

static char *
describe (const Base *base)
{
  g_autoptr (HwJson) description = hw_json_copy (base->facts);
  HwJson *spaces = hw_json_set_array (description, "spaces"),
         *links = hw_json_set_array (description, "links");

  hw_json_set_copy (description, "definition", base->layout->definition);
  for (guint i = 0; i < base->layout->n_spaces; i++) {
    HwJson *sizes = hw_json_append (spaces, hw_json_new_object ());

    hw_json_set_integer (sizes, "count", base->nodes[i].keys.count);
    hw_json_set_integer (sizes, "slots", base->nodes[i].keys.n_slots);
    hw_json_set_integer (sizes, "text", (gint64) base->nodes[i].keys.text_size);
  }
  for (guint i = 0; i < base->layout->links->len; i++)
    hw_json_append (links, hw_json_new_integer (base->sources[i].count));
  return hw_json_to_string (description, HW_JSON_COMPACT);
}

/* Nothing waits for the disk: a file that a power cut tears fails its checksum. */
gboolean
base_save (Base *base, const char *path, GError **error)
{
  g_autofree char *description = describe (base),
                  *partial = g_strconcat (path, ".partial-XXXXXX", NULL);
  int descriptor = g_mkstemp_full (partial, O_WRONLY | O_CLOEXEC, 0600);
  Writer writer = { descriptor >= 0 ? fdopen (descriptor, "wb") : NULL,
                    { MAGIC, VERSION, 0, strlen (description) } };
  gboolean written = writer.stream != NULL && fseek (writer.stream, sizeof (Header), SEEK_SET) == 0;

  if (written) {
    write_array (description, strlen (description), &writer);
    visit_arrays (base, write_array, &writer);
    written = !ferror (writer.stream) && fseek (writer.stream, 0, SEEK_SET) == 0
              && fwrite (&writer.header, sizeof (Header), 1, writer.stream) == 1;
  }
  if (writer.stream != NULL && fclose (writer.stream) == 0 && written
      && g_rename (partial, path) == 0)
    return TRUE;
  hw_fail (error, "GRAPH_BUILD_FAILED", "The operator should check the disk of Howdah's home.",
           "the graph's file cannot be written: %s", g_strerror (errno));
  g_unlink (partial);
  return FALSE;
}

typedef struct {
  char *next;
  gsize left;
  gboolean overrun;
} Mapper;

static gpointer
map_array (G_GNUC_UNUSED gpointer array, gsize size, gpointer data)
{
  Mapper *mapper = data;
  char *start = mapper->next;

  if (size > mapper->left || PAD (size) > mapper->left)
    mapper->overrun = TRUE;
  if (mapper->overrun)
    return NULL;
  mapper->left -= PAD (size);
  mapper->next += PAD (size);
  return start;
}

/* A walk follows these numbers unchecked, and a checksum shows only that they are as written. */
static gboolean
is_link_sound (const Base *base, const Link *link)
{
  const Nodes *from = &base->nodes[link->from];
  const Sources *inverse = &base->sources[link->number];
  gsize width = base->layout->spaces[link->from].links->len;
  guint32 n_targets = base->nodes[link->to].keys.count;
  gboolean sound = inverse->starts[n_targets] == inverse->count;

  /* NO_NODE wraps round to 0. */
  for (gsize node = 0; node < from->keys.count; node++)
    sound &= from->targets[node * width + link->slot] + 1 <= n_targets;
  for (gsize node = 0; node < n_targets; node++)
    sound &= inverse->starts[node] <= inverse->starts[node + 1];
  for (gsize place = 0; place < inverse->count; place++)
    sound &= inverse->sources[place] < from->keys.count;
  return sound;
}

static gboolean
is_sound (const Base *base)
{
  for (guint i = 0; i < base->layout->n_spaces; i++)
    if (!keys_are_sound (&base->nodes[i].keys))
      return FALSE;
  for (guint i = 0; i < base->layout->links->len; i++)
    if (!is_link_sound (base, base->layout->links->pdata[i]))
      return FALSE;
  return TRUE;
}

static HwJson *
read_description (const char *content, gsize size)
{
  const Header *header = (const Header *) content;

  if (size < sizeof (Header) || memcmp (header->magic, MAGIC, sizeof header->magic) != 0
      || header->version != VERSION || header->description_size > size - sizeof (Header)
      || crc32_z (0, (const guint8 *) (header + 1), size - sizeof (Header)) != header->checksum)
    return NULL;
  return hw_json_parse (content + sizeof (Header), (gssize) header->description_size, NULL);
}

Base *
base_open (const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  char *next = file != NULL ? g_mapped_file_get_contents (file) : NULL;
  g_autoptr (HwJson) description =
      next != NULL ? read_description (next, g_mapped_file_get_length (file)) : NULL;
  g_autoptr (Base) base = NULL;
  Mapper mapper;

  if (description == NULL || !layout_can_make (hw_json_get (description, "definition")))
    return NULL;
  base = base_new (hw_json_get (description, "definition"));
  base->file = g_steal_pointer (&file);
  hw_json_carry (base->facts, description, "positions nodes edges");
  for (guint i = 0; i < base->layout->n_spaces; i++) {
    const HwJson *sizes = hw_json_at (hw_json_get (description, "spaces"), i);

    base->nodes[i].keys.count = (guint32) hw_json_get_integer (sizes, "count");
    base->nodes[i].keys.n_slots = (guint32) hw_json_get_integer (sizes, "slots");
    base->nodes[i].keys.text_size = hw_json_get_integer (sizes, "text");
  }
  for (guint i = 0; i < base->layout->links->len; i++)
    base->sources[i].count =
        (guint32) hw_json_as_integer (hw_json_at (hw_json_get (description, "links"), i), 0);
  mapper = (Mapper){ next, g_mapped_file_get_length (base->file), FALSE };
  map_array (NULL, sizeof (Header) + ((Header *) next)->description_size, &mapper);
  visit_arrays (base, map_array, &mapper);
  return !mapper.overrun && is_sound (base) ? g_steal_pointer (&base) : NULL;
}
