#include "part.h"
#include "zip.h"

#include <expat.h>
#include <malloc.h>

#define BLOCK_BYTES (64 * 1024)
/* expat keeps a whole tag, every open element and every name that it has met. */
#define MAX_PARSER_BYTES ((gsize) 16 * 1024 * 1024)

struct Part {
  Member *member;
  XML_Parser parser;
  const PartHandlers *handlers;
  gpointer data;
  GError *failure;
};

/* expat's allocator takes no argument of ours. */
static _Thread_local gsize parser_bytes;

static void *
reallocate (void *block, size_t size)
{
  gsize others = parser_bytes - malloc_usable_size (block);

  if (size > MAX_PARSER_BYTES || others + size > MAX_PARSER_BYTES)
    return NULL;
  block = g_realloc (block, MAX (size, 1));
  parser_bytes = others + malloc_usable_size (block);
  return block;
}

static void *
allocate (size_t size)
{
  return reallocate (NULL, size);
}

static void
release (void *block)
{
  parser_bytes -= malloc_usable_size (block);
  g_free (block);
}

static const char *
drop_prefix (const char *name)
{
  const char *colon = strchr (name, ':');

  return colon != NULL ? colon + 1 : name;
}

const char *
part_find_attribute (const char **attributes, const char *name)
{
  for (; *attributes != NULL; attributes += 2)
    if (strcmp (drop_prefix (*attributes), name) == 0 && !g_str_has_prefix (*attributes, "xmlns"))
      return attributes[1];
  return NULL;
}

static void
on_start (void *data, const char *name, const char **attributes)
{
  Part *part = data;

  if (part->handlers->start != NULL)
    part->handlers->start (part, drop_prefix (name), attributes, part->data);
}

static void
on_end (void *data, const char *name)
{
  Part *part = data;

  if (part->handlers->end != NULL)
    part->handlers->end (part, drop_prefix (name), part->data);
}

static void
on_text (void *data, const char *text, int length)
{
  Part *part = data;

  if (part->handlers->text != NULL)
    part->handlers->text (part, text, length, part->data);
}

/* The format forbids a DTD, which is where entities would be declared. */
static void
on_doctype (void *data, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED const char *system,
            G_GNUC_UNUSED const char *public, G_GNUC_UNUSED int has_subset)
{
  XML_StopParser (((Part *) data)->parser, XML_FALSE);
}

Part *
part_open (Input *input, const char *name, const PartHandlers *handlers, gpointer data,
           GError **error)
{
  static const XML_Memory_Handling_Suite memory = { allocate, reallocate, release };
  g_autoptr (Part) part = g_new (Part, 1);

  *part = (Part){ member_open (input, name, error), .handlers = handlers, .data = data };
  if (part->member == NULL)
    return NULL;
  part->parser = XML_ParserCreate_MM (NULL, &memory, NULL);
  if (part->parser == NULL) {
    zip_fail_damaged (error);
    return NULL;
  }
  XML_SetUserData (part->parser, part);
  XML_SetElementHandler (part->parser, on_start, on_end);
  XML_SetCharacterDataHandler (part->parser, on_text);
  XML_SetStartDoctypeDeclHandler (part->parser, on_doctype);
  return g_steal_pointer (&part);
}

void
part_free (Part *part)
{
  if (part == NULL)
    return;
  XML_ParserFree (part->parser);
  member_free (part->member);
  g_clear_error (&part->failure);
  g_free (part);
}

void
part_pause (Part *part)
{
  XML_StopParser (part->parser, XML_TRUE);
}

void
part_fail (Part *part, GError *error)
{
  if (part->failure == NULL)
    part->failure = error;
  else
    g_error_free (error);
  XML_StopParser (part->parser, XML_FALSE);
}

static enum XML_Status
parse_block (Part *part)
{
  void *block = XML_GetBuffer (part->parser, BLOCK_BYTES);
  gssize count =
      block != NULL ? member_read (part->member, block, BLOCK_BYTES, &part->failure) : -1;

  return count < 0 ? XML_STATUS_ERROR : XML_ParseBuffer (part->parser, (int) count, count == 0);
}

gboolean
part_parse (Part *part, GError **error)
{
  enum XML_Status status = XML_STATUS_OK;

  while (status == XML_STATUS_OK) {
    XML_ParsingStatus state;

    XML_GetParsingStatus (part->parser, &state);
    if (state.parsing == XML_FINISHED)
      return FALSE;
    status = state.parsing == XML_SUSPENDED ? XML_ResumeParser (part->parser) : parse_block (part);
  }
  if (status == XML_STATUS_SUSPENDED)
    return TRUE;
  if (part->failure == NULL)
    return zip_fail_damaged (error);
  g_propagate_error (error, g_steal_pointer (&part->failure));
  return FALSE;
}
