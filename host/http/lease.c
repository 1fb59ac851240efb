/* The GIO classes through which libsoup reads and writes a client. listener.c says why. */
#include "http/lease.h"
#include "core/source.h"

G_DECLARE_FINAL_TYPE (HwLeaseInput, hw_lease_input, HW, LEASE_INPUT, GInputStream)
G_DECLARE_FINAL_TYPE (HwLeaseOutput, hw_lease_output, HW, LEASE_OUTPUT, GOutputStream)
G_DECLARE_FINAL_TYPE (HwLease, hw_lease, HW, LEASE, GIOStream)

/* libsoup may hold a stream past the lease's end, when its client is NULL. */
struct _HwLeaseInput {
  GInputStream parent;
  HwClient *client;
};

struct _HwLeaseOutput {
  GOutputStream parent;
  HwClient *client;
  char ending[32];
  gsize ending_length;
};

struct _HwLease {
  GIOStream parent;
  HwLeaseInput *input;
  HwLeaseOutput *output;
};

/* Takes @signal. */
static GSource *
new_pollable_source (gpointer stream, GSource *signal, GCancellable *cancellable)
{
  GSource *source = g_pollable_source_new_full (stream, NULL, cancellable);

  g_source_add_child_source (source, signal);
  g_source_unref (signal);
  return source;
}

static gssize
read_input (GInputStream *stream, void *buffer, gsize count,
            G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  HwClient *client = ((HwLeaseInput *) stream)->client;

  return client != NULL ? hw_client_read (client, buffer, count, error) : 0;
}

static gssize
read_input_now (GPollableInputStream *stream, void *buffer, gsize count, GError **error)
{
  return read_input ((GInputStream *) stream, buffer, count, NULL, error);
}

static gboolean
is_readable (GPollableInputStream *stream)
{
  HwClient *client = ((HwLeaseInput *) stream)->client;

  return client == NULL || hw_client_is_readable (client);
}

static GSource *
create_input_source (GPollableInputStream *stream, GCancellable *cancellable)
{
  GSource *signal = hw_source_new_signal (NULL, NULL, NULL);

  if (is_readable (stream))
    g_source_set_ready_time (signal, 0);
  else
    hw_client_wake_reader (((HwLeaseInput *) stream)->client, signal);
  return new_pollable_source (stream, signal, cancellable);
}

static void
implement_pollable_input (GPollableInputStreamInterface *interface)
{
  interface->is_readable = is_readable;
  interface->create_source = create_input_source;
  interface->read_nonblocking = read_input_now;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (HwLeaseInput, hw_lease_input, G_TYPE_INPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_POLLABLE_INPUT_STREAM,
                                                      implement_pollable_input))

static void
hw_lease_input_class_init (HwLeaseInputClass *class)
{
  G_INPUT_STREAM_CLASS (class)->read_fn = read_input;
}

static void
hw_lease_input_init (G_GNUC_UNUSED HwLeaseInput *input)
{
}

/* A write always succeeds: the client queues it, or drops it if nobody is there. So libsoup always
 * runs a message to its end, and an exchange cannot vanish under its handler. */
static gssize
write_output_now (GPollableOutputStream *stream, const void *bytes, gsize count,
                  G_GNUC_UNUSED GError **error)
{
  HwClient *client = ((HwLeaseOutput *) stream)->client;

  if (client != NULL)
    hw_client_write (client, bytes, count);
  return (gssize) count;
}

/* libsoup's one blocking write is the chunk that ends a stream, and it comes from another thread.
 * libsoup waits for it before it closes the lease, so it is kept until then. */
static gssize
write_output (GOutputStream *stream, const void *bytes, gsize count,
              G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  HwLeaseOutput *output = (HwLeaseOutput *) stream;

  if (count > sizeof output->ending - output->ending_length) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "not the end of a stream");
    return -1;
  }
  memcpy (output->ending + output->ending_length, bytes, count);
  output->ending_length += count;
  return (gssize) count;
}

static gboolean
is_writable (G_GNUC_UNUSED GPollableOutputStream *stream)
{
  return TRUE;
}

static GSource *
create_output_source (GPollableOutputStream *stream, GCancellable *cancellable)
{
  GSource *signal = hw_source_new_signal (NULL, NULL, NULL);

  g_source_set_ready_time (signal, 0);
  return new_pollable_source (stream, signal, cancellable);
}

static void
implement_pollable_output (GPollableOutputStreamInterface *interface)
{
  interface->is_writable = is_writable;
  interface->write_nonblocking = write_output_now;
  interface->create_source = create_output_source;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (HwLeaseOutput, hw_lease_output, G_TYPE_OUTPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_POLLABLE_OUTPUT_STREAM,
                                                      implement_pollable_output))

static void
hw_lease_output_class_init (HwLeaseOutputClass *class)
{
  G_OUTPUT_STREAM_CLASS (class)->write_fn = write_output;
}

static void
hw_lease_output_init (G_GNUC_UNUSED HwLeaseOutput *output)
{
}

G_DEFINE_FINAL_TYPE (HwLease, hw_lease, G_TYPE_IO_STREAM)

static GInputStream *
get_input (GIOStream *stream)
{
  return (GInputStream *) ((HwLease *) stream)->input;
}

static GOutputStream *
get_output (GIOStream *stream)
{
  return (GOutputStream *) ((HwLease *) stream)->output;
}

static gboolean
close_lease (GIOStream *stream, G_GNUC_UNUSED GCancellable *cancellable,
             G_GNUC_UNUSED GError **error)
{
  HwLease *lease = (HwLease *) stream;

  if (lease->output->ending_length > 0)
    hw_client_write (lease->output->client, lease->output->ending, lease->output->ending_length);
  lease->output->client = NULL;
  hw_client_finish (g_steal_pointer (&lease->input->client));
  return TRUE;
}

static void
finalize_lease (GObject *object)
{
  g_object_unref (((HwLease *) object)->input);
  g_object_unref (((HwLease *) object)->output);
  G_OBJECT_CLASS (hw_lease_parent_class)->finalize (object);
}

static void
hw_lease_class_init (HwLeaseClass *class)
{
  G_OBJECT_CLASS (class)->finalize = finalize_lease;
  G_IO_STREAM_CLASS (class)->get_input_stream = get_input;
  G_IO_STREAM_CLASS (class)->get_output_stream = get_output;
  G_IO_STREAM_CLASS (class)->close_fn = close_lease;
}

static void
hw_lease_init (HwLease *lease)
{
  lease->input = g_object_new (hw_lease_input_get_type (), NULL);
  lease->output = g_object_new (hw_lease_output_get_type (), NULL);
}

GIOStream *
hw_lease_new (HwClient *client)
{
  HwLease *lease = g_object_new (hw_lease_get_type (), NULL);

  lease->input->client = client;
  lease->output->client = client;
  return (GIOStream *) lease;
}
