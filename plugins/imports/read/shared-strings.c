#include "shared-strings.h"
#include "part.h"
#include "reader.h"
#include "zip.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#define RESIDENT_BYTES ((gsize) 4 * 1024 * 1024)
#define ESCAPE_BYTES 7

/* Bytes that are first appended and then read. */
typedef struct {
  GString *head;
  FILE *tail;
  guint64 length;
} Spool;

struct SharedStrings {
  Spool texts;
  Spool offsets; /* where each text begins, and where the last one ends */
  GString *item;
  gboolean in_text;
  gboolean in_phonetics;
};

static gboolean
fail_spool (GError **error)
{
  return hw_fail (error, HW_CODE_UNAVAILABLE, "Make room there, or point TMPDIR elsewhere.",
                  "cannot keep the workbook's strings in the temporary folder: %s",
                  g_strerror (errno));
}

static gboolean
spool_append (Spool *spool, const char *data, gsize length, GError **error)
{
  gsize resident = MIN (length, RESIDENT_BYTES - spool->head->len);

  g_string_append_len (spool->head, data, (gssize) resident);
  spool->length += length;
  if (resident == length)
    return TRUE;
  if (spool->tail == NULL) {
    g_autofree char *path = g_build_filename (g_get_tmp_dir (), "howdah-XXXXXX", NULL);
    int descriptor = mkostemp (path, O_CLOEXEC);

    if (descriptor < 0 || g_unlink (path) != 0)
      return fail_spool (error);
    spool->tail = fdopen (descriptor, "w");
    if (spool->tail == NULL)
      return fail_spool (error);
  }
  if (fwrite (data + resident, length - resident, 1, spool->tail) == 1)
    return TRUE;
  return fail_spool (error);
}

static gboolean
spool_read (const Spool *spool, guint64 offset, char *data, gsize length, GError **error)
{
  gsize resident = offset < spool->head->len ? MIN (length, spool->head->len - offset) : 0;

  if (resident > 0)
    memcpy (data, spool->head->str + offset, resident);
  if (resident == length
      || pread (fileno (spool->tail), data + resident, length - resident,
                (off_t) (offset + resident - spool->head->len))
             == (gssize) (length - resident))
    return TRUE;
  return fail_spool (error);
}

static gboolean
spool_flush (const Spool *spool, GError **error)
{
  if (spool->tail == NULL || fflush (spool->tail) == 0)
    return TRUE;
  return fail_spool (error);
}

static void
spool_clear (Spool *spool)
{
  g_string_free (spool->head, TRUE);
  if (spool->tail != NULL)
    (void) fclose (spool->tail);
}

/* The UTF-16 unit that @text begins by spelling as _x000D_, or 0. */
static gunichar2
read_escape (const char *text)
{
  if (text[0] != '_' || text[1] != 'x' || strspn (text + 2, G_CSET_DIGITS "ABCDEFabcdef") != 4
      || text[6] != '_')
    return 0;
  return (gunichar2) g_ascii_strtoull (text + 2, NULL, 16);
}

void
shared_strings_unescape (GString *text, gsize start)
{
  char *to = strstr (text->str + start, "_x");

  if (to == NULL)
    return;
  for (const char *from = to; *from != '\0';) {
    gunichar2 units[2] = { read_escape (from) };
    glong count = g_unichar_type (units[0]) == G_UNICODE_SURROGATE ? 2 : 1;
    g_autofree char *character = NULL;

    /* Writers in .NET spell an emoji as its two surrogates. */
    if (count == 2)
      units[1] = read_escape (from + ESCAPE_BYTES);
    if (units[count - 1] != 0)
      character = g_utf16_to_utf8 (units, count, NULL, NULL, NULL);
    if (character != NULL) {
      to = mempcpy (to, character, strlen (character));
      from += count * ESCAPE_BYTES;
    } else {
      *to++ = *from++;
    }
  }
  g_string_truncate (text, to - text->str);
}

static gboolean
mark_offset (SharedStrings *strings, GError **error)
{
  return spool_append (&strings->offsets, (const char *) &strings->texts.length, sizeof (guint64),
                       error);
}

static void
on_start (G_GNUC_UNUSED Part *part, const char *name, G_GNUC_UNUSED const char **attributes,
          gpointer data)
{
  SharedStrings *strings = data;

  strings->in_phonetics = strings->in_phonetics || strcmp (name, "rPh") == 0;
  strings->in_text = !strings->in_phonetics && strcmp (name, "t") == 0;
}

static void
on_end (Part *part, const char *name, gpointer data)
{
  SharedStrings *strings = data;
  GError *error = NULL;

  strings->in_text = FALSE;
  strings->in_phonetics = strings->in_phonetics && strcmp (name, "rPh") != 0;
  if (strcmp (name, "si") != 0)
    return;
  shared_strings_unescape (strings->item, 0);
  if (!spool_append (&strings->texts, strings->item->str, strings->item->len, &error)
      || !mark_offset (strings, &error))
    part_fail (part, error);
  g_string_truncate (strings->item, 0);
}

static void
on_text (Part *part, const char *text, gsize length, gpointer data)
{
  SharedStrings *strings = data;
  GError *error = NULL;

  if (strings->in_text
      && g_string_append_len (strings->item, text, (gssize) length)->len > MAX_ROW_BYTES) {
    hw_fail (&error, "IMPORT_LIMIT_EXCEEDED", "Shorten it.",
             "a cell of the workbook is longer than 8 MB");
    part_fail (part, error);
  }
}

SharedStrings *
shared_strings_load (Input *input, const char *part_name, GError **error)
{
  static const PartHandlers handlers = { on_start, on_end, on_text };
  SharedStrings *strings = g_new0 (SharedStrings, 1);
  GError *failure = NULL;
  g_autoptr (Part) part = part_open (input, part_name, &handlers, strings, &failure);

  strings->texts.head = g_string_new (NULL);
  strings->offsets.head = g_string_new (NULL);
  strings->item = g_string_new (NULL);
  if (part != NULL && mark_offset (strings, &failure))
    part_parse (part, &failure);
  if (failure == NULL && spool_flush (&strings->texts, &failure)
      && spool_flush (&strings->offsets, &failure))
    return strings;
  g_propagate_error (error, failure);
  shared_strings_free (strings);
  return NULL;
}

void
shared_strings_free (SharedStrings *strings)
{
  if (strings == NULL)
    return;
  spool_clear (&strings->texts);
  spool_clear (&strings->offsets);
  g_string_free (strings->item, TRUE);
  g_free (strings);
}

gboolean
shared_strings_append (const SharedStrings *strings, guint64 number, GString *output,
                       GError **error)
{
  guint64 bounds[2], n_offsets = strings->offsets.length / sizeof (guint64);
  gsize start = output->len;

  if (n_offsets == 0 || number >= n_offsets - 1)
    return zip_fail_damaged (error);
  if (!spool_read (&strings->offsets, number * sizeof (guint64), (char *) bounds, sizeof bounds,
                   error))
    return FALSE;
  g_string_set_size (output, start + (bounds[1] - bounds[0]));
  return spool_read (&strings->texts, bounds[0], output->str + start, bounds[1] - bounds[0], error);
}
