#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_NOTES 50

static gboolean
fail_to_read (GError **error)
{
  return hw_fail (error, CODE_FILE_INVALID, "Check the file, and import it again.",
                  "cannot read the file: %s", g_strerror (errno));
}

gboolean
input_open (Input *input, const char *path, const Options *options, GCancellable *cancellable,
            GError **error)
{
  int descriptor = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  if (descriptor < 0)
    return fail_to_read (error);
  *input = (Input){ .descriptor = descriptor,
                    .options = options,
                    .cancellable = cancellable,
                    .findings = hw_json_new_object (),
                    .notes = hw_json_new_array () };
  if (fstat (descriptor, &status) != 0)
    return fail_to_read (error);
  input->size = status.st_size;
  return TRUE;
}

void
input_clear (Input *input)
{
  if (input->options != NULL)
    close (input->descriptor);
  hw_json_free (input->findings);
  hw_json_free (input->notes);
  *input = (Input){ 0 };
}

char *
input_dup_stamp (const Input *input)
{
  struct stat status;

  if (fstat (input->descriptor, &status) != 0)
    return NULL;
  return g_strdup_printf ("%jd %jd.%ld", (intmax_t) status.st_size,
                          (intmax_t) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

gssize
input_read (Input *input, guint64 offset, void *buffer, gsize size, GError **error)
{
  gsize filled = 0;

  if (g_cancellable_set_error_if_cancelled (input->cancellable, error))
    return -1;
  while (filled < size) {
    gssize count = pread (input->descriptor, (char *) buffer + filled, size - filled,
                          (off_t) (offset + filled));

    if (count == 0)
      break;
    if (count < 0 && errno != EINTR) {
      fail_to_read (error);
      return -1;
    }
    filled += MAX (count, 0);
  }
  if (input->watch != NULL && !input->watch (input->watch_data, offset + filled, error))
    return -1;
  return (gssize) filled;
}

void
input_note (Input *input, const char *format, ...)
{
  g_autofree char *note = NULL;
  va_list arguments;

  va_start (arguments, format);
  note = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (hw_json_length (input->notes) < MAX_NOTES && !hw_json_contains (input->notes, note))
    hw_json_append_string (input->notes, note);
}
