/* A plan's formulas: numbers, the score, the four operations and parentheses. */
#include "search.h"

#define MAX_BYTES 512
#define MAX_OPERATIONS 128

typedef struct {
  const char *next;
  double score;
  guint operations;
  gboolean broken;
} Parser;

static double read_sum (Parser *parser);

static gboolean
take (Parser *parser, const char *token)
{
  while (g_ascii_isspace (*parser->next))
    parser->next++;
  if (!g_str_has_prefix (parser->next, token))
    return FALSE;
  parser->next += strlen (token);
  parser->operations += strchr ("+-*/", *token) != NULL;
  return TRUE;
}

static double
read_factor (Parser *parser)
{
  double value;
  char *end;

  if (take (parser, "-"))
    return -read_factor (parser);
  if (take (parser, "+"))
    return read_factor (parser);
  if (take (parser, "$score") || take (parser, "score"))
    return parser->score;
  if (take (parser, "(")) {
    value = read_sum (parser);
    parser->broken |= !take (parser, ")");
    return value;
  }
  value = g_ascii_strtod (parser->next, &end);
  /* That would also take words such as "inf", and hexadecimal. */
  parser->broken |=
      end == parser->next || parser->next + strspn (parser->next, G_CSET_DIGITS ".eE+-") < end;
  parser->next = end;
  return value;
}

static double
read_product (Parser *parser)
{
  for (double value = read_factor (parser);;)
    if (take (parser, "*"))
      value *= read_factor (parser);
    else if (take (parser, "/"))
      value /= read_factor (parser);
    else
      return value;
}

static double
read_sum (Parser *parser)
{
  for (double value = read_product (parser);;)
    if (take (parser, "+"))
      value += read_product (parser);
    else if (take (parser, "-"))
      value -= read_product (parser);
    else
      return value;
}

gboolean
formula_evaluate (const char *text, double score, double *value)
{
  Parser parser = { text, .score = score };

  if (strlen (text) > MAX_BYTES)
    return FALSE;
  *value = read_sum (&parser);
  return !parser.broken && *parser.next == '\0' && parser.operations <= MAX_OPERATIONS;
}
