/* Looks at a head before libsoup does. libsoup 3.2 takes a Content-Length that is no number for an
 * empty body, buffers a body that a handler has already refused, and leaks the path of a request
 * whose framing it does refuse. */
#include "http/framing.h"
#include "mcp/rpc.h"

#include <libsoup/soup.h>

#define MAX_HEAD_BYTES 32768
#define BLANKS " \t"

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
inspect_line (const char *line, guint *framing_headers)
{
  const char *length = find_value (line, "Content-Length:");
  const char *encoding = find_value (line, "Transfer-Encoding:");

  /* A folded line could go on with either of them. */
  if (*line == ' ' || *line == '\t'
      || ((length != NULL || encoding != NULL) && ++*framing_headers > 1))
    return SOUP_STATUS_BAD_REQUEST;
  if (encoding != NULL
      && (g_ascii_strncasecmp (encoding, "chunked", strlen ("chunked")) != 0
          || !ends_line (encoding + strlen ("chunked"))))
    return SOUP_STATUS_BAD_REQUEST;
  if (length != NULL
      && (!g_ascii_isdigit (*length) || !ends_line (length + strspn (length, G_CSET_DIGITS))))
    return SOUP_STATUS_BAD_REQUEST;
  return length != NULL && g_ascii_strtoull (length, NULL, 10) > HW_MAX_MESSAGE_BYTES
             ? SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE
             : 0;
}

guint
hw_framing_inspect (const GString *input, gsize *head_length)
{
  const char *end = input->str + MIN (input->len, MAX_HEAD_BYTES);
  guint framing_headers = 0, status = 0;

  *head_length = 0;
  for (const char *line = input->str, *line_end;
       status == 0 && (line_end = memchr (line, '\n', (gsize) (end - line))) != NULL;
       line = line_end + 1) {
    if (line_end == line + (*line == '\r')) {
      *head_length = (gsize) (line_end + 1 - input->str);
      return 0;
    }
    status = inspect_line (line, &framing_headers);
  }
  return status == 0 && input->len > MAX_HEAD_BYTES ? 431 : status;
}
