/* list_tables: which of its forms a call asks for, and its pages. */
#include "database.h"
#include "schema/schema.h"

/* They are the members of an object, of which the contract allows 512. */
#define MAX_BRIEF_TABLES 500
/* Where the best come first, a short page is worth more than a full one. */
#define RANKED_PAGE_BYTES ((gsize) 8 * 1024)

#define HINT_MORE                                                                                  \
  "There are more. For small answers, give brief (all names), find (words in tables, columns and " \
  "comments), table_names (a few in full) or join (how two tables join)."
#define HINT_NOT_IN_NAMES                                                                          \
  "search looks only in table names. Give find instead, to look in columns and comments too."
#define HINT_NOT_FOUND                                                                             \
  "No name or comment has such a word. Try a part of one or another word, or list all names with " \
  "brief."
#define HINT_NOT_IN_SCHEMA                                                                         \
  "You may use no table in a schema of that name, whose letter case matters. Give brief without "  \
  "schema_name to list all schemas and tables."

typedef struct {
  Catalog catalog;
  Selection selection;
  const char *find;
  gboolean named; /* by table_names */
  Detail detail;
  guint limit;
  gsize bytes;

  char *scope;
  HwJson *position; /* the last schema and name; or with find and table_names, a count */
  GPtrArray *selected;
  GPtrArray *listed; /* those of them that the call asks for, in its order */
  guint first;       /* of those, on this page */
} Listing;

static void
clear_listing (Listing *listing)
{
  g_free (listing->scope);
  hw_json_free (listing->position);
  g_clear_pointer (&listing->listed, g_ptr_array_unref);
  g_clear_pointer (&listing->selected, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Listing, clear_listing)

/* An empty text or list counts as absent. */
static gboolean
is_given (HwCall *call, const char *name)
{
  const char *text = hw_call_get_string (call, name);

  return text != NULL ? text[0] != '\0' : hw_json_length (hw_call_get (call, name)) > 0;
}

static gboolean
check_arguments (HwCall *call, GError **error)
{
  static const char *const rivals[][2] = {
    { "join", "table_names" }, { "join", "find" },          { "join", "search" },
    { "join", "cursor" },      { "table_names", "search" }, { "table_names", "find" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rivals); i++)
    if (is_given (call, rivals[i][0]) && is_given (call, rivals[i][1]))
      return hw_fail_field (error, HW_CODE_VALIDATION, rivals[i][1], "Give one in each call.",
                            "\"%s\" does not go with \"%s\"", rivals[i][1], rivals[i][0]);
  if (hw_json_length (hw_call_get (call, "join")) == 1)
    return hw_fail_field (error, HW_CODE_VALIDATION, "join",
                          "Name both ends. To see what refers to one table, give table_names.",
                          "\"join\" needs at least two tables");
  return TRUE;
}

static char *
dup_scope (const Listing *listing)
{
  HwCall *call = listing->catalog.call;
  GString *scope = g_string_new (NULL);

  g_string_printf (scope, "tables\n%s\n%d\n%s\n%s", hw_project_get_id (hw_call_get_project (call)),
                   hw_call_get_boolean (call, "include_partitions"),
                   hw_call_get_string (call, "schema_name") ?: "",
                   hw_call_get_string (call, "search") ?: "");
  if (listing->find != NULL)
    g_string_append_printf (scope, "\n%s", listing->find);
  if (listing->named)
    hw_json_write (hw_call_get (call, "table_names"), HW_JSON_COMPACT, scope);
  return g_string_free (scope, FALSE);
}

static gboolean
read_arguments (Listing *listing, HwCall *call, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");

  listing->selection =
      (Selection){ .search = hw_call_get_string (call, "search"),
                   .schema = hw_call_get_string (call, "schema_name"),
                   .partitions = hw_call_get_boolean (call, "include_partitions") };
  listing->find = is_given (call, "find") ? hw_call_get_string (call, "find") : NULL;
  listing->named = is_given (call, "table_names");
  listing->limit = (guint) hw_call_get_integer (call, "limit");
  listing->bytes = hw_call_get_page_bytes (call);
  listing->detail = listing->named ? DETAIL_REFERENCED : DETAIL_WHOLE;
  if (hw_call_get_boolean (call, "brief")) {
    listing->detail = DETAIL_BRIEF;
    listing->limit = MAX_BRIEF_TABLES;
  } else if (listing->find != NULL) {
    listing->detail = DETAIL_MATCHES;
    listing->bytes = MIN (listing->bytes, RANKED_PAGE_BYTES);
  }
  listing->scope = dup_scope (listing);
  if (cursor == NULL)
    return TRUE;
  listing->position = hw_cursor_decode (listing->scope, cursor, error);
  return listing->position != NULL;
}

static gboolean
is_by_name (const Listing *listing)
{
  return listing->find == NULL && !listing->named;
}

static gboolean
choose_relations (Listing *listing, GError **error)
{
  const Catalog *catalog = &listing->catalog;
  Selection selection = listing->named ? (Selection){ .partitions = TRUE } : listing->selection;

  if (is_by_name (listing)) {
    selection.after = listing->position;
    selection.limit = listing->limit + 1;
  } else {
    listing->first = (guint) CLAMP (hw_json_as_integer (listing->position, 0), 0, G_MAXINT);
  }
  listing->selected = relations_select (catalog, &selection, error);
  if (listing->selected == NULL)
    return FALSE;
  if (listing->named)
    listing->listed = relations_resolve (catalog, listing->selected, "table_names", error);
  else if (listing->find != NULL)
    listing->listed = find_relations (catalog, listing->selected, listing->find, error);
  else
    listing->listed = g_ptr_array_ref (listing->selected);
  return listing->listed != NULL;
}

/* What stands beside a name in the brief form. A view has no estimate, and 0 would mislead. */
static HwJson *
summarize (const HwJson *table)
{
  if (hw_json_get (table, "blocked") != NULL)
    return hw_json_new_string ("blocked");
  if (hw_json_has_string (table, "kind", "view")
      || hw_json_has_string (table, "kind", "foreign_table"))
    return hw_json_copy (hw_json_get (table, "kind"));
  return hw_json_copy (hw_json_get (table, "estimated_rows"));
}

/* @page only measures. It is given the schema's name where that is new, as @names is. */
static gboolean
add_name (HwPage *page, HwJson *names, const HwJson *table)
{
  const char *schema = hw_json_get_string (table, "schema_name");
  const char *name = hw_json_get_string (table, "table_name");
  HwJson *entry = hw_json_new_object ();

  hw_json_set (hw_json_get (names, schema) == NULL ? hw_json_set_object (entry, schema) : entry,
               name, summarize (table));
  if (!hw_page_add (page, entry))
    return FALSE;
  hw_json_set (hw_json_ensure_object (names, schema), name, summarize (table));
  return TRUE;
}

/* Returns how many of @tables it has dealt with. */
static guint
fill_page (const Listing *listing, const HwJson *tables, HwJson *result)
{
  g_autoptr (HwPage) page = hw_page_new (listing->limit, listing->bytes);
  HwJson *names = listing->detail == DETAIL_BRIEF ? hw_json_set_object (result, "names") : NULL;
  guint count;

  for (count = 0; count < hw_json_length (tables); count++) {
    const HwJson *table = hw_json_at (tables, count);

    if (hw_json_kind (table) == HW_JSON_NULL)
      continue;
    if (names != NULL ? !add_name (page, names, table) : !hw_page_add (page, hw_json_copy (table)))
      break;
  }
  if (names != NULL)
    hw_json_set_array (result, "tables");
  else
    hw_page_finish (page, result, "tables", NULL);
  return count;
}

static char *
make_cursor (const Listing *listing, guint next)
{
  const Relation *last = listing->listed->pdata[next - 1];
  g_autoptr (HwJson) position =
      is_by_name (listing) ? hw_json_new_array () : hw_json_new_integer (next);

  if (is_by_name (listing)) {
    hw_json_append_string (position, last->schema);
    hw_json_append_string (position, last->name);
  }
  return hw_cursor_encode (listing->scope, position);
}

static const char *
choose_hint (const Listing *listing, gboolean has_more)
{
  if (listing->position != NULL)
    return NULL;
  if (listing->selected->len == 0 && listing->selection.schema != NULL
      && !is_given (listing->catalog.call, "search"))
    return HINT_NOT_IN_SCHEMA;
  if (listing->listed->len == 0 && listing->find != NULL)
    return HINT_NOT_FOUND;
  if (listing->listed->len == 0 && is_given (listing->catalog.call, "search"))
    return HINT_NOT_IN_NAMES;
  return has_more && listing->detail == DETAIL_WHOLE ? HINT_MORE : NULL;
}

static gboolean
answer (const Listing *listing, GError **error)
{
  HwJson *result = hw_call_get_result (listing->catalog.call);
  g_autoptr (GPtrArray) wanted = relations_slice (listing->listed, listing->first, listing->limit);
  g_autoptr (HwJson) tables =
      describe_relations (&listing->catalog, wanted, listing->detail, listing->selected, error);
  g_autofree char *cursor = NULL;
  guint next;

  if (tables == NULL)
    return FALSE;
  next = listing->first + fill_page (listing, tables, result);
  if (next < listing->listed->len)
    cursor = make_cursor (listing, next);
  hw_json_set_boolean (result, "has_more", cursor != NULL);
  hw_json_set_string (result, "next_cursor", cursor);
  hw_json_set_string (result, "hint", choose_hint (listing, cursor != NULL));
  return TRUE;
}

static gboolean
answer_with_joins (const Catalog *catalog, GError **error)
{
  HwJson *result = hw_call_get_result (catalog->call);
  gsize bytes = MIN (hw_call_get_page_bytes (catalog->call), RANKED_PAGE_BYTES);
  g_autoptr (GPtrArray) all = relations_select (catalog, &(Selection){ .partitions = TRUE }, error);
  g_autoptr (GPtrArray) stops = NULL;

  if (all == NULL)
    return FALSE;
  stops = relations_resolve (catalog, all, "join", error);
  if (stops == NULL)
    return FALSE;
  if (!list_joins (catalog, all, stops, bytes, error))
    return FALSE;
  hw_json_set_array (result, "tables");
  hw_json_set_boolean (result, "has_more", FALSE);
  return TRUE;
}

gboolean
database_list_tables (HwCall *call, GError **error)
{
  g_auto (Listing) listing = { 0 };

  if (!check_arguments (call, error))
    return FALSE;
  if (!catalog_open (&listing.catalog, call, error))
    return FALSE;
  if (is_given (call, "join"))
    return answer_with_joins (&listing.catalog, error);
  if (!read_arguments (&listing, call, error))
    return FALSE;
  if (!choose_relations (&listing, error))
    return FALSE;
  return answer (&listing, error);
}
