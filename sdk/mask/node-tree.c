/* Reads the form in which PostgreSQL stores a view: `{TYPE :field value ...}`, `(list)` and `<>`.
 *
 * Every name in it is already resolved, and any role may read it without taking a lock. Neither
 * holds for the view's SQL or its plan. */
#include "internal.h"

#define MAX_NESTING 1000
#define DELIMITERS " \n\t(){}"

static char
peek (const char **text)
{
  *text += strspn (*text, " \n\t");
  return **text;
}

static char *
read_token (const char **text)
{
  GString *token = g_string_new (NULL);

  for (; **text != '\0' && strchr (DELIMITERS, **text) == NULL; (*text)++) {
    if (**text == '\\' && (*text)[1] != '\0')
      (*text)++;
    g_string_append_c (token, **text);
  }
  return g_string_free (token, FALSE);
}

static HwJson *read_value (const char **text, guint nesting);

static HwJson *
read_list (const char **text, guint nesting)
{
  g_autoptr (HwJson) list = hw_json_new_array ();

  while (peek (text) != ')') {
    HwJson *item = read_value (text, nesting);

    if (item == NULL)
      return NULL;
    hw_json_append (list, item);
  }
  (*text)++;
  return g_steal_pointer (&list);
}

static HwJson *
read_node (const char **text, guint nesting)
{
  g_autoptr (HwJson) node = hw_json_new_object ();
  g_autofree char *type = read_token (text);

  hw_json_set_string (node, "", type);
  while (peek (text) != '}') {
    g_autofree char *field = read_token (text);
    HwJson *value;

    /* The bytes of a constant trail its length. */
    if (*field != ':' && *field != '\0')
      continue;
    if (*field == '\0')
      return NULL;
    value = read_value (text, nesting);
    if (value == NULL)
      return NULL;
    hw_json_set (node, field + 1, value);
  }
  (*text)++;
  return g_steal_pointer (&node);
}

static HwJson *
read_value (const char **text, guint nesting)
{
  char first = peek (text);
  g_autofree char *token = NULL;

  if (nesting > MAX_NESTING || first == '\0' || first == ')' || first == '}')
    return NULL;
  if (first == '(' || first == '{') {
    (*text)++;
    return first == '(' ? read_list (text, nesting + 1) : read_node (text, nesting + 1);
  }
  token = read_token (text);
  return first == '<' ? hw_json_new_null () : hw_json_new_string (token);
}

HwJson *
hw_node_tree_parse (const char *text)
{
  return read_value (&text, 0);
}
