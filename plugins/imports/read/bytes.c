#include "bytes.h"

#include <zlib.h>

#define GZIP_WINDOW (MAX_WBITS + 16)

struct Bytes {
  Input *input;
  guint64 offset;
  gboolean gzipped;
  gboolean between_members;
  z_stream stream;
  guchar packed[64 * 1024];
};

Bytes *
bytes_open (Input *input, GError **error)
{
  g_autofree Bytes *bytes = g_new0 (Bytes, 1);

  if (input_read (input, 0, bytes->packed, 2, error) < 0)
    return NULL;
  bytes->input = input;
  bytes->gzipped = bytes->packed[0] == 0x1F && bytes->packed[1] == 0x8B;
  if (bytes->gzipped && inflateInit2 (&bytes->stream, GZIP_WINDOW) != Z_OK) {
    hw_fail (error, HW_CODE_INTERNAL, NULL, "zlib could not start");
    return NULL;
  }
  return g_steal_pointer (&bytes);
}

void
bytes_free (Bytes *bytes)
{
  if (bytes != NULL && bytes->gzipped)
    inflateEnd (&bytes->stream);
  g_free (bytes);
}

static gssize
read_raw (Bytes *bytes, void *buffer, gsize size, GError **error)
{
  gssize count = input_read (bytes->input, bytes->offset, buffer, size, error);

  bytes->offset += MAX (count, 0);
  return count;
}

static gssize
fail_damaged (const char *problem, GError **error)
{
  hw_fail (error, CODE_FILE_INVALID, "Download or compress it again.", "the gzip file is %s",
           problem);
  return -1;
}

gssize
bytes_read (Bytes *bytes, char *buffer, gsize size, GError **error)
{
  z_stream *stream = &bytes->stream;

  if (!bytes->gzipped)
    return read_raw (bytes, buffer, size, error);

  stream->next_out = (Bytef *) buffer;
  stream->avail_out = (uInt) size;
  while (stream->avail_out > 0) {
    int status;

    if (stream->avail_in == 0) {
      gssize count = read_raw (bytes, bytes->packed, sizeof bytes->packed, error);

      if (count < 0)
        return -1;
      if (count == 0 && bytes->between_members)
        break;
      stream->next_in = bytes->packed;
      stream->avail_in = (uInt) count;
    }
    /* Files that were joined with cat, or written by bgzip, have many members. */
    status = inflate (stream, Z_NO_FLUSH);
    bytes->between_members = status == Z_STREAM_END;
    if (status == Z_STREAM_END)
      inflateReset (stream);
    else if (status != Z_OK)
      return fail_damaged (status == Z_BUF_ERROR ? "cut short" : "damaged", error);
  }
  return (gssize) (size - stream->avail_out);
}
