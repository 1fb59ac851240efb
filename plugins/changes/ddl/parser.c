#include "parser.h"

#include <pg_query.h>
#include <pthread.h>

/* The library does not check its depth. A chain such as 1+1+1 nests once for each two bytes, and a
 * level takes less than 200 bytes of stack, of which only what is used is ever mapped. */
#define MAX_BYTES ((gsize) 512 * 1024)
#define STACK_BYTES (MAX_BYTES * 256)

typedef struct {
  const char *sql;
  PgQueryParseResult result;
  GAsyncQueue *done;
} Request;

static void *
serve_requests (void *requests)
{
  for (;;) {
    Request *request = g_async_queue_pop (requests);
    g_autoptr (GAsyncQueue) done = g_async_queue_ref (request->done);

    request->result = pg_query_parse (request->sql);
    g_async_queue_push (done, request);
  }
  return NULL;
}

/* Each thread that enters the library uses up one of the process's few thread-local keys for good,
 * so one thread does all the parsing. */
static gpointer
start_thread (G_GNUC_UNUSED gpointer data)
{
  GAsyncQueue *requests = g_async_queue_new ();
  pthread_attr_t attributes;
  pthread_t thread;
  int status;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, STACK_BYTES);
  pthread_attr_setdetachstate (&attributes, PTHREAD_CREATE_DETACHED);
  status = pthread_create (&thread, &attributes, serve_requests, requests);
  pthread_attr_destroy (&attributes);
  /* As g_thread_new() does. */
  if (status != 0)
    g_error ("cannot start the parser's thread: %s", g_strerror (status));
  return requests;
}

HwJson *
ddl_parse (const char *sql, const char **fault)
{
  static GOnce thread = G_ONCE_INIT;
  g_autoptr (GAsyncQueue) done = g_async_queue_new ();
  g_autoptr (HwJson) tree = NULL;
  Request request = { .sql = sql, .done = done };
  const HwJson *statements;

  *fault = NULL;
  if (strlen (sql) > MAX_BYTES)
    return NULL;
  g_async_queue_push (g_once (&thread, start_thread, NULL), &request);
  g_async_queue_pop (done);
  if (request.result.error != NULL)
    *fault = g_utf8_offset_to_pointer (
        sql, CLAMP (request.result.error->cursorpos - 1, 0, g_utf8_strlen (sql, -1)));
  else
    tree = hw_json_parse (request.result.parse_tree, -1, NULL);
  pg_query_free_parse_result (request.result);

  statements = hw_json_get (tree, "stmts");
  if (hw_json_length (statements) != 1)
    return NULL;
  return hw_json_copy (hw_json_get (hw_json_at (statements, 0), "stmt"));
}

static void
collect (const HwJson *tree, const char *key, GPtrArray *found)
{
  if (hw_json_get (tree, key) != NULL)
    g_ptr_array_add (found, (gpointer) tree);
  for (guint i = 0; i < hw_json_length (tree); i++)
    collect (hw_json_at (tree, i), key, found);
}

GPtrArray *
ddl_tree_find (const HwJson *tree, const char *key)
{
  GPtrArray *found = g_ptr_array_new ();

  collect (tree, key, found);
  return found;
}

gboolean
ddl_tree_has (const HwJson *tree, const char *key)
{
  g_autoptr (GPtrArray) found = ddl_tree_find (tree, key);

  return found->len > 0;
}

const HwJson *
ddl_tree_get (const HwJson *tree, const char *path)
{
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);

  for (GStrv key = keys; *key != NULL; key++)
    tree = hw_json_get (tree, *key);
  return tree;
}

const char *
ddl_tree_get_text (const HwJson *node)
{
  const HwJson *string = hw_json_get (node, "String") ?: ddl_tree_get (node, "A_Const.sval");

  if (string == NULL)
    return NULL;
  return hw_json_get_string (string, "sval") ?: "";
}

static const HwJson *
find_option (const HwJson *options, const char *name)
{
  for (guint i = 0; i < hw_json_length (options); i++) {
    const HwJson *option = hw_json_get (hw_json_at (options, i), "DefElem");

    if (hw_json_has_string (option, "defname", name))
      return option;
  }
  return NULL;
}

const HwJson *
ddl_tree_get_option (const HwJson *options, const char *name)
{
  return hw_json_get (find_option (options, name), "arg");
}

gboolean
ddl_tree_has_option (const HwJson *options, const char *name)
{
  const HwJson *value = ddl_tree_get_option (options, name);

  if (hw_json_get (value, "Integer") != NULL)
    return ddl_tree_get (value, "Integer.ival") != NULL;
  return find_option (options, name) != NULL
         && !ddl_is_among (ddl_tree_get_text (value), "false off");
}

static void
add_names (GPtrArray *names, const HwJson *tree, const char *key, guint first)
{
  g_autoptr (GPtrArray) holders = ddl_tree_find (tree, key);

  for (guint i = 0; i < holders->len; i++) {
    const HwJson *list = hw_json_get (holders->pdata[i], key);

    for (guint item = MIN (first, hw_json_length (list) - 1); item < hw_json_length (list); item++)
      if (ddl_tree_get_text (hw_json_at (list, item)) != NULL)
        g_ptr_array_add (names, (gpointer) ddl_tree_get_text (hw_json_at (list, item)));
  }
}

GPtrArray *
ddl_tree_list_possible_calls (const HwJson *tree)
{
  g_autoptr (GPtrArray) references = ddl_tree_find (tree, "fields");
  GPtrArray *names = g_ptr_array_new ();

  add_names (names, tree, "funcname", G_MAXUINT);
  add_names (names, tree, "indirection", 0);
  for (guint i = 0; i < references->len; i++)
    if (hw_json_length (hw_json_get (references->pdata[i], "fields")) > 1)
      add_names (names, references->pdata[i], "fields", G_MAXUINT);
  return names;
}

const char *
ddl_function_get_body (const HwJson *node)
{
  const HwJson *body = ddl_tree_get_option (hw_json_get (node, "options"), "as");

  return ddl_tree_get_text (hw_json_at (ddl_tree_get (body, "List.items"), 0)) ?: "execute";
}

DdlName
ddl_name_from_list (const HwJson *list, guint skipped)
{
  guint length = hw_json_length (list) - MIN (skipped, hw_json_length (list));

  return (DdlName){
    .schema = length > 1 ? ddl_tree_get_text (hw_json_at (list, length - 2)) : NULL,
    .name = length > 0 ? ddl_tree_get_text (hw_json_at (list, length - 1)) : NULL,
  };
}

DdlName
ddl_name_from_range (const HwJson *range)
{
  return (DdlName){ hw_json_get_string (range, "schemaname"),
                    hw_json_get_string (range, "relname") };
}

gboolean
ddl_is_among (const char *word, const char *words)
{
  for (gsize length; word != NULL && *words != '\0'; words += length + (words[length] == ' ')) {
    length = strcspn (words, " ");
    if (strncmp (words, word, length) == 0 && word[length] == '\0')
      return TRUE;
  }
  return FALSE;
}

gboolean
ddl_matches (const char *text, const char *pattern)
{
  return g_regex_match_simple (pattern, text, G_REGEX_CASELESS, 0);
}
