/* Files that came in pieces or through a pipe, kept until their import has succeeded. */
#include "imports.h"
#include "load/storage-meter.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define LIFETIME_SECONDS (24L * 60 * 60)
#define CODE_UPLOAD_INVALID "IMPORT_UPLOAD_INVALID"

static gboolean
fail_to_store (GError **error)
{
  return hw_fail (error, HW_CODE_UNAVAILABLE,
                  "The operator should check the disk of Howdah's state folder.",
                  "cannot store the file: %s", g_strerror (errno));
}

static void
remove_expired (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);

  if (entries == NULL)
    return;
  for (const char *name = g_dir_read_name (entries); name != NULL;
       name = g_dir_read_name (entries)) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    GStatBuf status;

    if (g_stat (path, &status) == 0 && status.st_mtime < time (NULL) - LIFETIME_SECONDS)
      g_unlink (path);
  }
}

/* The owner is part of the name, so that an id is of no use in another project. */
static char *
dup_path (HwPlugin *plugin, const char *owner, const char *id, GError **error)
{
  g_autofree char *folder = hw_plugin_dup_state_folder (plugin, error);

  if (folder == NULL)
    return NULL;
  remove_expired (folder);
  return g_strdup_printf ("%s/%s-%s", folder, owner, id);
}

static char *
dup_call_path (HwCall *call, const char *id, GError **error)
{
  return dup_path (hw_call_get_plugin (call), hw_project_get_id (hw_call_get_project (call)), id,
                   error);
}

char *
uploads_find (HwCall *call, const char *id, GError **error)
{
  g_autofree char *path = NULL;

  if (g_uuid_string_is_valid (id)) {
    path = dup_call_path (call, id, error);
    if (path == NULL)
      return NULL;
    if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer (&path);
  }
  hw_fail_field (error, "IMPORT_UPLOAD_NOT_FOUND", "upload_id",
                 "Upload the file again: it is kept for a day, or until it has been imported.",
                 "the project has no such upload on this machine");
  return NULL;
}

static gboolean
write_at (int descriptor, const guint8 *data, gsize length, gint64 offset, GError **error)
{
  for (gsize done = 0; done < length;) {
    gssize count = pwrite (descriptor, data + done, length - done, (off_t) (offset + done));

    if (count < 0 && errno != EINTR)
      return fail_to_store (error);
    done += MAX (count, 0);
  }
  return TRUE;
}

/* GLib skips what is not base64, which would shift all that follows. */
static GByteArray *
decode (const HwJson *parts, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  for (guint i = 0; i < hw_json_length (parts); i++) {
    const char *text = hw_json_string_at (parts, i);
    gsize length;
    g_autofree guchar *part = g_base64_decode (text, &length);
    g_autofree char *again = g_base64_encode (part, length);

    if (strcmp (again, text) != 0) {
      hw_fail_field (error, CODE_UPLOAD_INVALID, "data",
                     "Encode each part by itself, with padding.", "part %u is not base64", i + 1);
      return NULL;
    }
    g_byte_array_append (bytes, part, (guint) length);
  }
  return g_steal_pointer (&bytes);
}

static gboolean
check_room (HwCall *call, gint64 size, GError **error)
{
  gint64 headroom = hw_host_measure_headroom (hw_call_get_host (call), hw_call_get_project (call),
                                              hw_call_get_cancellable (call), error);

  if (headroom >= size)
    return TRUE;
  if (headroom < 0)
    return FALSE;
  return hw_fail (error, "IMPORT_LIMIT_EXCEEDED",
                  "Free some space, or upgrade the project's capacity.",
                  "the file is larger than what is left of the project's storage");
}

/* A piece may be sent twice, but none may be skipped. */
static gboolean
add_piece (HwCall *call, int descriptor, const GByteArray *bytes, GError **error)
{
  gint64 offset = hw_call_get_integer (call, "offset"), size = lseek (descriptor, 0, SEEK_END);

  if (offset > size) {
    hw_fail_field (error, CODE_UPLOAD_INVALID, "offset", "Go on from the size in the details.",
                   "the offset lies beyond what has been uploaded");
    hw_error_set_detail (error, "size", hw_json_new_integer (size));
    return FALSE;
  }
  size = MAX (size, offset + bytes->len);
  hw_json_set_integer (hw_call_get_result (call), "size", size);
  if (!check_room (call, size, error))
    return FALSE;
  return write_at (descriptor, bytes->data, bytes->len, offset, error);
}

gboolean
check_upload_import_file (HwCall *call, GError **error)
{
  g_autoptr (GByteArray) bytes = NULL;
  g_autofree char *size = NULL;

  if (!hw_call_needs_summary (call))
    return TRUE;
  bytes = decode (hw_call_get (call, "data"), error);
  if (bytes == NULL)
    return FALSE;
  size = hw_format_count (bytes->len, "byte", "bytes");
  hw_call_summarize (call,
                     "Keep %s of a file on the server for a day, for an import into the project "
                     "\"%s\". No table changes.",
                     size, hw_project_get_name (hw_call_get_project (call)));
  return TRUE;
}

gboolean
upload_import_file (HwCall *call, GError **error)
{
  const char *given = hw_call_get_string (call, "upload_id");
  g_autofree char *id = g_strdup (given) ?: g_uuid_string_random ();
  g_autoptr (GByteArray) bytes = decode (hw_call_get (call, "data"), error);
  g_autofree char *path = NULL;
  gboolean added;
  int descriptor;

  if (bytes == NULL)
    return FALSE;
  path = given != NULL ? uploads_find (call, id, error) : dup_call_path (call, id, error);
  if (path == NULL)
    return FALSE;
  descriptor = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0)
    return fail_to_store (error);
  added = add_piece (call, descriptor, bytes, error);
  close (descriptor);
  hw_json_set_string (hw_call_get_result (call), "upload_id", id);
  return added;
}

/* After a failure the upload stays, since another option may be all that it needs. */
void
uploads_clean_up (G_GNUC_UNUSED HwPlugin *plugin, const HwJson *description,
                  const HwJson *parameters)
{
  if (hw_json_get (parameters, "upload_id") != NULL && hw_json_get (description, "error") == NULL)
    g_unlink (hw_json_get_string (parameters, "path"));
}

static gboolean
copy_stream (int from, int into, GError **error)
{
  guint8 buffer[64 * 1024];
  gint64 offset = 0;

  for (;;) {
    gssize count = read (from, buffer, sizeof buffer);

    if (count == 0)
      return TRUE;
    if (count < 0)
      return hw_fail (error, CODE_FILE_INVALID, "Check the file, and import it again.",
                      "cannot read the file: %s", g_strerror (errno));
    if (!write_at (into, buffer, count, offset, error))
      return FALSE;
    offset += count;
  }
}

char *
uploads_spool (HwPlugin *plugin, int descriptor, GError **error)
{
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *path = dup_path (plugin, "pipe", id, error);
  gboolean copied;
  int spool;

  if (path == NULL)
    return NULL;
  spool = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (spool < 0) {
    fail_to_store (error);
    return NULL;
  }
  copied = copy_stream (descriptor, spool, error);
  close (spool);
  if (!copied) {
    g_unlink (path);
    return NULL;
  }
  return g_steal_pointer (&path);
}
