/* Finds where a request ends, and has libsoup parse its head.
 *
 * The framing is ours, and strict, so that no proxy in front can read it another way. libsoup 3.2
 * takes a length or a chunk size that is no number for an empty body, and buffers a body of any
 * size.
 */
#include "wire/incoming.h"

#define MAX_HEAD_BYTES 32768
#define MAX_LINE_BYTES 4096
/* Chunk framing counts too, hence the margin. */
#define MAX_TAKEN_BYTES (HW_MAX_MESSAGE_BYTES + 65536)
#define BLANKS " \t"

#define MALFORMED SOUP_STATUS_BAD_REQUEST
#define TOO_LARGE SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE
#define HEAD_TOO_LARGE 431

/* The value, if @line is that header. */
static const char *
find_value (const char *line, const char *name_and_colon)
{
  gsize length = strlen (name_and_colon);

  return g_ascii_strncasecmp (line, name_and_colon, length) == 0
             ? line + length + strspn (line + length, BLANKS)
             : NULL;
}

static gboolean
ends_line (const char *text)
{
  text += strspn (text, BLANKS);
  return text[*text == '\r'] == '\n';
}

static guint
inspect_header (HwIncoming *request, const char *line, guint *framing_headers)
{
  const char *length = find_value (line, "Content-Length:");
  const char *encoding = find_value (line, "Transfer-Encoding:");

  /* A folded line could go on with either of them, and a blank in a name could hide one. */
  if (line[strcspn (line, BLANKS ":\r\n")] != ':'
      || ((length != NULL || encoding != NULL) && ++*framing_headers > 1))
    return MALFORMED;
  if (encoding != NULL
      && (g_ascii_strncasecmp (encoding, "chunked", strlen ("chunked")) != 0
          || !ends_line (encoding + strlen ("chunked"))))
    return MALFORMED;
  if (length != NULL
      && (!g_ascii_isdigit (*length) || !ends_line (length + strspn (length, G_CSET_DIGITS))))
    return MALFORMED;
  request->chunked |= encoding != NULL;
  if (length != NULL)
    request->left = MIN (g_ascii_strtoull (length, NULL, 10), G_MAXSIZE);
  return request->left > HW_MAX_MESSAGE_BYTES ? TOO_LARGE : 0;
}

/* @length leaves out the empty line. */
static guint
parse_head (HwIncoming *request, const char *head, gsize length)
{
  g_autofree char *target = NULL, *url = NULL;

  request->headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  if (memchr (head, '\0', length) != NULL
      || soup_headers_parse_request (head, (int) length, request->headers, &request->method,
                                     &target, &request->version)
             != SOUP_STATUS_OK)
    return MALFORMED;
  /* Only the Host header names the host, whatever the target says. */
  url = g_strconcat (*target == '/' ? "http://host" : "", target, NULL);
  request->uri = g_uri_parse (url, G_URI_FLAGS_ENCODED, NULL);
  if (request->uri == NULL || *g_uri_get_path (request->uri) != '/')
    return MALFORMED;
  request->body = g_string_new (NULL);
  request->stage = request->chunked    ? HW_INCOMING_CHUNK_SIZE
                   : request->left > 0 ? HW_INCOMING_BODY
                                       : HW_INCOMING_COMPLETE;
  return 0;
}

/* Each of these sets *used, to 0 if it needs more than the @size bytes at @text. */

static guint
read_head (HwIncoming *request, const char *text, gsize size, gsize *used)
{
  const char *end = text + MIN (size, MAX_HEAD_BYTES);
  guint framing_headers = 0, status = 0;

  *used = strspn (text, "\r\n");
  if (*used > 0)
    return 0;
  for (const char *line = text, *line_end; status == 0; line = line_end + 1) {
    line_end = memchr (line, '\n', (gsize) (end - line));
    if (line_end == NULL)
      break;
    if (line_end == line + (*line == '\r')) {
      *used = (gsize) (line_end + 1 - text);
      return parse_head (request, text, (gsize) (line - text));
    }
    if (line != text)
      status = inspect_header (request, line, &framing_headers);
  }
  return status == 0 && size > MAX_HEAD_BYTES ? HEAD_TOO_LARGE : status;
}

static guint
read_body (HwIncoming *request, const char *text, gsize size, gsize *used)
{
  *used = MIN (size, request->left);
  g_string_append_len (request->body, text, (gssize) *used);
  request->left -= *used;
  if (request->left == 0)
    request->stage = request->chunked ? HW_INCOMING_CHUNK_END : HW_INCOMING_COMPLETE;
  return 0;
}

static guint
read_chunk_size (HwIncoming *request, const char *line)
{
  const char *rest = line + strspn (line, G_CSET_DIGITS "abcdefABCDEF");
  guint64 size = g_ascii_strtoull (line, NULL, 16);

  if (rest == line || !(ends_line (rest) || rest[strspn (rest, BLANKS)] == ';'))
    return MALFORMED;
  if (size > HW_MAX_MESSAGE_BYTES - request->body->len)
    return TOO_LARGE;
  request->left = size;
  request->stage = size > 0 ? HW_INCOMING_BODY : HW_INCOMING_TRAILER;
  return 0;
}

static guint
read_chunk_line (HwIncoming *request, const char *text, gsize size, gsize *used)
{
  const char *end = memchr (text, '\n', MIN (size, MAX_LINE_BYTES));
  gboolean empty = end == text + 1;

  if (end == NULL)
    return size >= MAX_LINE_BYTES ? MALFORMED : 0;
  *used = (gsize) (end + 1 - text);
  if (memchr (text, '\r', *used) != end - 1 || (request->stage == HW_INCOMING_CHUNK_END && !empty))
    return MALFORMED;
  if (request->stage == HW_INCOMING_CHUNK_SIZE)
    return read_chunk_size (request, text);
  if (empty)
    request->stage =
        request->stage == HW_INCOMING_TRAILER ? HW_INCOMING_COMPLETE : HW_INCOMING_CHUNK_SIZE;
  return 0;
}

guint
hw_incoming_feed (HwIncoming *request, GString *input)
{
  gsize offset = 0, used = 1;
  guint status = 0;

  for (; status == 0 && used > 0 && request->stage != HW_INCOMING_COMPLETE; offset += used) {
    HwIncomingStage stage = request->stage;

    used = 0;
    status = (stage == HW_INCOMING_HEAD ? read_head
              : stage == HW_INCOMING_BODY
                  ? read_body
                  : read_chunk_line) (request, input->str + offset, input->len - offset, &used);
    if (stage != HW_INCOMING_HEAD)
      request->taken += used;
    if (request->taken > MAX_TAKEN_BYTES)
      status = TOO_LARGE;
  }
  g_string_erase (input, 0, (gssize) offset);
  return status;
}

void
hw_incoming_clear (HwIncoming *request)
{
  g_free (request->method);
  g_clear_pointer (&request->uri, g_uri_unref);
  g_clear_pointer (&request->headers, soup_message_headers_unref);
  if (request->body != NULL)
    g_string_free (request->body, TRUE);
  *request = (HwIncoming){ 0 };
}
