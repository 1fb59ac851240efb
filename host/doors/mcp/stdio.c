/* MCP over a pair of descriptors. It keeps reading while tools run, so cancellations are seen, and
 * never blocks on a client that is slow to read. */
#include "doors/mcp/stdio.h"
#include "base/source.h"
#include "doors/mcp/protocol.h"
#include "doors/mcp/revision.h"
#include "doors/mcp/rpc.h"
#include "doors/mcp/subscriptions.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>

#define READ_BYTES 65536
/* Beyond these, reading waits, and the client's pipe fills instead of our memory. */
#define MAX_IN_FLIGHT 1024
#define MAX_UNSENT_BYTES ((gsize) 8 * 1024 * 1024)
/* A script may send its calls and close its end at once. It still gets the answers. */
#define END_OF_INPUT_SECONDS 5

struct HwStdio {
  HwMcp *mcp;
  HwStdioEndFunc on_end;
  gpointer on_end_data;
  HwView *view;
  HwPeer peer;
  int input, output, output_flags;
  GSource *reader, *writer, *hangup;
  gboolean input_ended, draining, output_gone, consuming;

  GString *unread;
  gsize scanned;     /* the start of unread that is known to have no line end */
  gboolean skipping; /* the rest of a line that is too long */
  HwIdScanner skipped_id;

  guint in_flight;
  GString *unsent;
};

static void consume (HwStdio *stdio);

static GSource *
watch (HwStdio *stdio, int descriptor, GIOCondition condition, GUnixFDSourceFunc func)
{
  return hw_source_start (g_unix_fd_source_new (descriptor, condition), stdio->mcp->context,
                          G_SOURCE_FUNC (func), stdio);
}

/* Nobody is left to read an answer, so no query should run on for one. */
static gboolean
lose_output (G_GNUC_UNUSED int descriptor, G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
  HwStdio *stdio = data;

  stdio->output_gone = TRUE;
  g_string_truncate (stdio->unsent, 0);
  hw_source_clear (&stdio->hangup);
  stdio->on_end (0, stdio->on_end_data);
  return G_SOURCE_REMOVE;
}

static gboolean
lose_output_now (gpointer stdio)
{
  return lose_output (-1, G_IO_ERR, stdio);
}

/* Stopping ends subscriptions and waits, so it must not begin in the middle of a send. */
static void
note_lost_output (HwStdio *stdio)
{
  stdio->output_gone = TRUE;
  g_string_truncate (stdio->unsent, 0);
  hw_source_clear (&stdio->hangup);
  stdio->hangup =
      hw_source_start (g_idle_source_new (), stdio->mcp->context, lose_output_now, stdio);
}

static void flush (HwStdio *stdio);

static gboolean
resume_writing (G_GNUC_UNUSED int descriptor, G_GNUC_UNUSED GIOCondition condition, gpointer stdio)
{
  flush (stdio);
  consume (stdio);
  return G_SOURCE_CONTINUE;
}

static void
flush (HwStdio *stdio)
{
  gssize written =
      stdio->unsent->len > 0 ? write (stdio->output, stdio->unsent->str, stdio->unsent->len) : 0;

  if (written >= 0)
    g_string_erase (stdio->unsent, 0, written);
  else if (errno != EAGAIN && errno != EINTR && stdio->hangup != NULL)
    note_lost_output (stdio);

  if (stdio->unsent->len == 0)
    hw_source_clear (&stdio->writer);
  else if (stdio->writer == NULL)
    stdio->writer = watch (stdio, stdio->output, G_IO_OUT, resume_writing);
}

static void
send_message (GString *message, gpointer data)
{
  HwStdio *stdio = data;
  g_autoptr (GString) owned = message;

  if (stdio->output_gone)
    return;
  g_string_append_c (g_string_append_len (stdio->unsent, message->str, (gssize) message->len),
                     '\n');
  flush (stdio);
}

static void
send_reply (GString *reply, G_GNUC_UNUSED guint http_status, gpointer data)
{
  HwStdio *stdio = data;

  stdio->in_flight--;
  if (reply != NULL)
    send_message (reply, stdio);
  consume (stdio);
}

static void
refuse_skipped_line (HwStdio *stdio)
{
  g_autoptr (HwJson) id = hw_id_scanner_finish (&stdio->skipped_id);
  g_autoptr (GError) error = NULL;

  stdio->skipping = FALSE;
  stdio->skipped_id = (HwIdScanner){ 0 };
  hw_fail_oversized (&error);
  send_reply (hw_rpc_error_from (id, HW_RPC_INVALID_REQUEST, error), 0, stdio);
}

static void
receive_line (HwStdio *stdio, const char *line, gsize length)
{
  g_autoptr (GError) error = NULL;
  gboolean initializing;
  HwJson *message;

  if (!stdio->skipping && strspn (line, " \t\r") >= length)
    return;
  stdio->in_flight++;
  if (stdio->skipping || length > HW_MAX_MESSAGE_BYTES) {
    hw_id_scanner_feed (&stdio->skipped_id, line, length);
    refuse_skipped_line (stdio);
    return;
  }
  message = hw_json_parse (line, (gssize) length, &error);
  if (message == NULL) {
    send_reply (hw_rpc_parse_error (line, length, error), 0, stdio);
    return;
  }
  initializing = hw_mcp_negotiate (&stdio->peer, message);

  hw_mcp_receive (stdio->mcp, &stdio->peer, message,
                  (HwChannel){ send_reply, send_message, NULL, stdio });
  if (initializing)
    hw_subscriptions_attach (stdio->mcp, &stdio->peer,
                             (HwChannel){ .send = send_message, .data = stdio });
}

static gboolean
has_room (const HwStdio *stdio)
{
  return !stdio->draining && stdio->in_flight < MAX_IN_FLIGHT
         && stdio->unsent->len < MAX_UNSENT_BYTES;
}

static gboolean
read_input (int descriptor, G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
  HwStdio *stdio = data;
  char buffer[READ_BYTES];
  gssize count = read (descriptor, buffer, sizeof buffer);

  if (count > 0) {
    g_string_append_len (stdio->unread, buffer, count);
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    stdio->input_ended = TRUE;
    g_string_append_c (stdio->unread, '\n');
  }
  consume (stdio);
  return G_SOURCE_CONTINUE;
}

static void
receive_lines (HwStdio *stdio)
{
  GString *unread = stdio->unread;
  gsize start = 0;

  while (has_room (stdio) && stdio->scanned < unread->len) {
    const char *end = memchr (unread->str + stdio->scanned, '\n', unread->len - stdio->scanned);

    stdio->scanned = end != NULL ? (gsize) (end - unread->str) + 1 : unread->len;
    if (end != NULL) {
      receive_line (stdio, unread->str + start, stdio->scanned - 1 - start);
      start = stdio->scanned;
    }
  }
  if (stdio->scanned - start > HW_MAX_MESSAGE_BYTES) {
    hw_id_scanner_feed (&stdio->skipped_id, unread->str + start, stdio->scanned - start);
    stdio->skipping = TRUE;
    start = stdio->scanned;
  }
  g_string_erase (unread, 0, (gssize) start);
  stdio->scanned -= start;
}

static void
consume (HwStdio *stdio)
{
  /* A reply that is sent at once leads back here. */
  if (stdio->consuming)
    return;
  stdio->consuming = TRUE;
  receive_lines (stdio);
  stdio->consuming = FALSE;

  if (!has_room (stdio) || stdio->input_ended)
    hw_source_clear (&stdio->reader);
  else if (stdio->reader == NULL)
    stdio->reader = watch (stdio, stdio->input, G_IO_IN, read_input);
  if (stdio->input_ended && stdio->unread->len == 0 && !stdio->draining)
    stdio->on_end (END_OF_INPUT_SECONDS, stdio->on_end_data);
}

HwStdio *
hw_stdio_new (HwMcp *mcp, const HwView *view, int input, int output, HwStdioEndFunc on_end,
              gpointer data)
{
  HwStdio *stdio = g_new0 (HwStdio, 1);

  stdio->mcp = mcp;
  stdio->on_end = on_end;
  stdio->on_end_data = data;
  stdio->view = hw_view_ref (view);
  stdio->peer =
      (HwPeer){ .view = stdio->view, .revision = HW_REVISION_NEWEST_LEGACY, .session = "stdio" };
  stdio->input = input;
  stdio->output = output;
  stdio->output_flags = fcntl (output, F_GETFL);
  stdio->unread = g_string_new (NULL);
  stdio->unsent = g_string_new (NULL);
  /* A terminal's flags are shared with the shell, which would not thank us if we were killed. */
  if (!isatty (output))
    g_unix_set_fd_nonblocking (output, TRUE, NULL);
  stdio->hangup = watch (stdio, output, G_IO_ERR | G_IO_HUP, lose_output);
  consume (stdio);
  return stdio;
}

void
hw_stdio_free (HwStdio *stdio)
{
  fcntl (stdio->output, F_SETFL, stdio->output_flags);
  hw_source_clear (&stdio->reader);
  hw_source_clear (&stdio->writer);
  hw_source_clear (&stdio->hangup);
  g_string_free (stdio->unread, TRUE);
  g_string_free (stdio->unsent, TRUE);
  hw_view_unref (stdio->view);
  g_free (stdio);
}

void
hw_stdio_drain (HwStdio *stdio)
{
  stdio->draining = TRUE;
  hw_source_clear (&stdio->reader);
}

gboolean
hw_stdio_is_idle (const HwStdio *stdio)
{
  return stdio->in_flight == 0 && stdio->unsent->len == 0;
}
