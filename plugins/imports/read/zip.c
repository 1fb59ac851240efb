/* libarchive brings libxml2, ICU and the C++ runtime with it, which every start of the host would
 * pay for. So it is loaded when the first workbook is opened. */
#include "zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <stdio.h>

#define LIBRARY "libarchive.so.13"

/* A sheet packs to a tenth or a twentieth of its size, and a run of one byte to a thousandth. */
#define MAX_RATIO 200
#define HARMLESS_BYTES ((guint64) 32 * 1024 * 1024)

#define FUNCTIONS(X)                                                                               \
  X (entry_pathname)                                                                               \
  X (read_data)                                                                                    \
  X (read_free)                                                                                    \
  X (read_new)                                                                                     \
  X (read_next_header)                                                                             \
  X (read_open)                                                                                    \
  X (read_set_seek_callback)                                                                       \
  X (read_support_format_zip_seekable)

#define DECLARE(name) __typeof__ (archive_##name) *(name);
#define LOOK_UP(name)                                                                              \
  library.name = dlsym (handle, "archive_" #name);                                                 \
  if (library.name == NULL)                                                                        \
    return NULL;

static struct {
  FUNCTIONS (DECLARE)
} library;

struct Member {
  Input *input;
  struct archive *archive;
  gint64 offset;
  guint64 inflated;
  GError *failure;
  char block[64 * 1024];
};

static gpointer
load_library (G_GNUC_UNUSED gpointer data)
{
  void *handle = dlopen (LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (handle == NULL)
    return NULL;
  FUNCTIONS (LOOK_UP)
  return handle;
}

static la_ssize_t
read_block (G_GNUC_UNUSED struct archive *archive, void *data, const void **block)
{
  Member *member = data;
  gssize count = member->failure != NULL ? -1
                                         : input_read (member->input, member->offset, member->block,
                                                       sizeof member->block, &member->failure);

  member->offset += MAX (count, 0);
  *block = member->block;
  return count;
}

static la_int64_t
seek (G_GNUC_UNUSED struct archive *archive, void *data, la_int64_t offset, int whence)
{
  Member *member = data;

  if (whence == SEEK_END)
    offset += (gint64) member->input->size;
  else if (whence == SEEK_CUR)
    offset += member->offset;
  if (offset < 0)
    return ARCHIVE_FATAL;
  member->offset = offset;
  return offset;
}

gboolean
zip_fail_damaged (GError **error)
{
  return hw_fail (error, CODE_FILE_INVALID, "Download it again, or open it and save it as .xlsx.",
                  "the workbook is damaged or cut short");
}

static void
fail (Member *member, GError **error)
{
  if (member->failure != NULL)
    g_propagate_error (error, g_steal_pointer (&member->failure));
  else
    zip_fail_damaged (error);
}

Member *
member_open (Input *input, const char *name, GError **error)
{
  static GOnce loaded = G_ONCE_INIT;
  g_autoptr (Member) member = NULL;
  struct archive_entry *entry;
  int status;

  if (g_once (&loaded, load_library, NULL) == NULL) {
    hw_fail (error, HW_CODE_UNAVAILABLE, "Install libarchive, or save the workbook as CSV.",
             "workbooks cannot be read without " LIBRARY);
    return NULL;
  }
  member = g_new0 (Member, 1);
  member->input = input;
  member->archive = library.read_new ();
  library.read_support_format_zip_seekable (member->archive);
  library.read_set_seek_callback (member->archive, seek);
  status = library.read_open (member->archive, member, NULL, read_block, NULL);
  while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
    status = library.read_next_header (member->archive, &entry);
    if ((status == ARCHIVE_OK || status == ARCHIVE_WARN)
        && g_ascii_strcasecmp (library.entry_pathname (entry) ?: "", name) == 0)
      return g_steal_pointer (&member);
  }
  if (status != ARCHIVE_EOF)
    fail (member, error);
  return NULL;
}

void
member_free (Member *member)
{
  if (member == NULL)
    return;
  library.read_free (member->archive);
  g_clear_error (&member->failure);
  g_free (member);
}

gssize
member_read (Member *member, void *buffer, gsize size, GError **error)
{
  gssize count = library.read_data (member->archive, buffer, size);

  if (count < 0) {
    fail (member, error);
    return -1;
  }
  member->inflated += count;
  if (member->inflated > MAX (HARMLESS_BYTES, member->input->size * MAX_RATIO)) {
    hw_fail (error, "IMPORT_LIMIT_EXCEEDED", "If it is a real workbook, save it as CSV.",
             "the workbook unpacks to more than %d times its size", MAX_RATIO);
    return -1;
  }
  return count;
}
