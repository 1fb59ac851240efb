/* A request to a plugin's route, and the stream that may answer it. */
#include "private/extension-private.h"

/* The plugin writes from any thread, and the host takes on its main context. */
struct HwStream {
  GMutex mutex;
  GByteArray *pending;
  HwStreamState state;
  GSource *source;
};

HwPlugin *
hw_request_get_plugin (HwRequest *request)
{
  return request->plugin;
}

const char *
hw_request_get_method (HwRequest *request)
{
  return request->method;
}

const char *
hw_request_get_base_url (HwRequest *request)
{
  return request->base;
}

const char *
hw_request_get_query (HwRequest *request)
{
  return request->query;
}

const char *
hw_request_get_path (HwRequest *request)
{
  return request->path;
}

GBytes *
hw_request_get_body (HwRequest *request)
{
  return request->body;
}

GCancellable *
hw_request_get_cancellable (HwRequest *request)
{
  return request->cancellable;
}

const HwJson *
hw_request_get_caller (HwRequest *request)
{
  return request->caller;
}

GPtrArray *
hw_request_list_projects (HwRequest *request, const char *after, guint limit, GError **error)
{
  HwHost *host = request->plugin->host;

  g_return_val_if_fail (request->view != NULL, NULL);

  return host->services->list_projects (host, request->view, after, limit, request->cancellable,
                                        error);
}

const char *
hw_request_get_parameter (HwRequest *request, const char *name)
{
  return g_hash_table_lookup (request->parameters, name);
}

const char *
hw_request_get_header (HwRequest *request, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  return g_hash_table_lookup (request->headers, lower);
}

void
hw_request_add_header (HwRequest *request, const char *name, const char *value)
{
  char *clean;

  g_return_if_fail (*name != '\0'
                    && name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-")] == '\0');

  clean = g_strdup (value);
  for (char *byte = clean; *byte != '\0'; byte++)
    if (g_ascii_iscntrl (*byte))
      *byte = ' ';
  g_ptr_array_add (request->response_headers, g_strdup (name));
  g_ptr_array_add (request->response_headers, clean);
}

void
hw_request_respond (HwRequest *request, guint status, const char *content_type, const char *body,
                    gssize length)
{
  g_return_if_fail (request->status == 0 && status >= 200 && status <= 599);

  request->status = status;
  request->response_body = g_bytes_new (body, length < 0 ? strlen (body) : (gsize) length);
  if (content_type != NULL)
    hw_request_add_header (request, "Content-Type", content_type);
}

HwStream *
hw_request_open_stream (HwRequest *request, const char *content_type)
{
  g_return_val_if_fail (request->status == 0, NULL);

  hw_request_respond (request, 200, content_type, "", 0);
  request->stream = g_atomic_rc_box_new0 (HwStream);
  request->stream->pending = g_byte_array_new ();
  g_mutex_init (&request->stream->mutex);
  return g_atomic_rc_box_acquire (request->stream);
}

static void
wake_host (HwStream *stream)
{
  if (stream->source != NULL)
    g_source_set_ready_time (stream->source, 0);
}

gboolean
hw_stream_write (HwStream *stream, const char *data, gssize length)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&stream->mutex);
  gsize size = length < 0 ? strlen (data) : (gsize) length;

  if (stream->state != HW_STREAM_OPEN)
    return FALSE;
  if (stream->pending->len + size > HW_STREAM_BACKLOG_BYTES)
    stream->state = HW_STREAM_OVERFLOWED;
  else
    g_byte_array_append (stream->pending, (const guint8 *) data, (guint) size);
  wake_host (stream);
  return stream->state == HW_STREAM_OPEN;
}

static void
clear_stream (gpointer data)
{
  HwStream *stream = data;

  g_byte_array_unref (stream->pending);
  g_mutex_clear (&stream->mutex);
}

void
hw_stream_close (HwStream *stream)
{
  if (stream == NULL)
    return;
  g_mutex_lock (&stream->mutex);
  if (stream->state == HW_STREAM_OPEN)
    stream->state = HW_STREAM_CLOSED;
  wake_host (stream);
  g_mutex_unlock (&stream->mutex);
  g_atomic_rc_box_release_full (stream, clear_stream);
}

void
hw_stream_attach (HwStream *stream, GSource *source)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&stream->mutex);

  stream->source = source;
  wake_host (stream);
}

GBytes *
hw_stream_take (HwStream *stream, HwStreamState *state)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&stream->mutex);
  GBytes *bytes = g_byte_array_free_to_bytes (stream->pending);

  stream->pending = g_byte_array_new ();
  *state = stream->state;
  return bytes;
}

void
hw_stream_abandon (HwStream *stream)
{
  hw_stream_attach (stream, NULL);
  hw_stream_close (stream);
}
