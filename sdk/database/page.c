/* Pages. Rows are rendered straight from PostgreSQL's text, with no node for each cell. */
#include "internal.h"
#include "private/json-private.h"

/* For the cursor, the request id and the other members beside the items. */
#define RESERVED_BYTES 3200
#define SMALLEST_PAGE 1024
/* A cell that cannot be shown whole gets this share of a page, so that many such rows fit. */
#define PREVIEWS_PER_PAGE 16

typedef struct {
  HwType type;
  guint key_end; /* in the page's keys */
} Member;

struct HwPage {
  HwJson *items;
  guint max_items;
  gsize capacity;
  gsize used;
  gboolean has_more;
  GArray *members;
  GString *keys; /* "first": then ,"second": and so on, escaped once for all rows */
  GString *row;
};

HwPage *
hw_page_new (guint max_items, gsize max_bytes)
{
  HwPage *page = g_new0 (HwPage, 1);

  page->items = hw_json_new_array ();
  page->max_items = MIN (max_items, HW_MAX_ITEMS);
  page->capacity = MAX (max_bytes, RESERVED_BYTES + SMALLEST_PAGE) - RESERVED_BYTES;
  page->members = g_array_sized_new (FALSE, FALSE, sizeof (Member), 16);
  page->keys = g_string_sized_new (500);
  page->row = g_string_sized_new (1000);
  return page;
}

void
hw_page_free (HwPage *page)
{
  if (page == NULL)
    return;
  hw_json_free (page->items);
  g_array_unref (page->members);
  g_string_free (page->keys, TRUE);
  g_string_free (page->row, TRUE);
  g_free (page);
}

static gsize
get_longest_cell (const HwPage *page)
{
  return MIN (page->capacity, HW_MAX_CHARACTERS);
}

static void
add_member (HwPage *page, const char *name, HwType type)
{
  Member member = { .type = type };

  if (page->members->len > 0)
    g_string_append_c (page->keys, ',');
  hw_json_write_string (page->keys, name, strlen (name));
  g_string_append_c (page->keys, ':');
  member.key_end = (guint) page->keys->len;
  g_array_append_val (page->members, member);
}

static void
append_cut (const HwPage *page, const HwColumn *column, HwQuery *query)
{
  int cut;

  if (query->cut_parameter == 0) {
    /* One more than fits, so that a value which SQL cut is always seen to be too long. */
    g_ptr_array_add (query->parameters,
                     g_strdup_printf ("%" G_GSIZE_FORMAT, get_longest_cell (page) + 1));
    query->cut_parameter = query->parameters->len;
  }
  cut = (int) query->cut_parameter;
  query->max_cut_cells += page->max_items + 1;

  /* A cast to text would take the padding off. */
  if (column->type.input == HW_INPUT_PADDED && !column->type.array) {
    hw_query_append (query,
                     "pg_catalog.substr(pg_catalog.textin(pg_catalog.bpcharout(%I)), 1, $%d::int)",
                     column->name, cut);
    return;
  }
  /* substr() counts characters, which would be a tenth of a read's whole cost. */
  if (column->type.stored_as_text)
    hw_query_append (query, "CASE WHEN pg_catalog.octet_length(%I) < $%d::int THEN %I::text ELSE ",
                     column->name, cut, column->name);
  hw_query_append (query, "pg_catalog.substr(%I%S, 1, $%d::int)%S", column->name,
                   column->type.form == HW_FORM_BYTES && !column->type.array ? "" : "::text", cut,
                   column->type.stored_as_text ? " END" : "");
}

void
hw_page_select_as (HwPage *page, const HwColumn *column, const char *name, HwQuery *query)
{
  query->paged = TRUE;
  if (page->members->len > 0)
    hw_query_append (query, ", ");
  if (column->type.masked)
    hw_query_append (query, "NULL");
  else if (column->type.unbounded)
    append_cut (page, column, query);
  else
    hw_query_append (query, "%I", column->name);
  add_member (page, name, column->type);
}

void
hw_page_select (HwPage *page, const HwColumn *column, HwQuery *query)
{
  hw_page_select_as (page, column, column->name, query);
}

static void
write_preview (GString *output, const char *text, gsize length)
{
  while (length > 0 && ((guchar) text[length] & 0xC0) == 0x80)
    length--;
  g_string_append (output, "{\"" HW_TRUNCATED_MARK "\":");
  hw_json_write_string (output, text, length);
  g_string_append_c (output, '}');
}

/* Shortens the cells longer than @longest, and returns the length of the longest whole one. */
static gsize
render_row (HwPage *page, const PGresult *rows, int row, gsize longest)
{
  gsize longest_whole = 0;
  guint key_start = 0;

  g_string_truncate (page->row, 0);
  g_string_append_c (page->row, '{');
  for (guint i = 0; i < page->members->len; i++) {
    const Member *member = &g_array_index (page->members, Member, i);
    gsize length = (gsize) PQgetlength (rows, row, (int) i);
    const char *text =
        length == 0 && PQgetisnull (rows, row, (int) i) ? NULL : PQgetvalue (rows, row, (int) i);

    hw_string_append (page->row, page->keys->str + key_start, member->key_end - key_start);
    key_start = member->key_end;
    if (member->type.masked) {
      g_string_append (page->row, HW_MASKED_TEXT);
    } else if (text != NULL && length > longest) {
      write_preview (page->row, text, MIN (longest, page->capacity / PREVIEWS_PER_PAGE));
    } else {
      hw_value_write (page->row, &member->type, text, length);
      longest_whole = MAX (longest_whole, length);
    }
  }
  g_string_append_c (page->row, '}');
  return longest_whole;
}

/* Gives up the longest cells first. Short values stay whole even if the row then overflows. */
static void
render_row_to_fit (HwPage *page, const PGresult *rows, int row)
{
  static const gsize always_whole = 64;
  gsize preview = page->capacity / PREVIEWS_PER_PAGE;
  gsize longest = get_longest_cell (page);

  for (;;) {
    gsize longest_whole = render_row (page, rows, row, longest);

    if (page->row->len <= page->capacity || longest <= always_whole)
      return;
    longest = MAX (longest_whole > preview ? longest_whole - 1 : MIN (longest, preview) * 3 / 4,
                   always_whole);
  }
}

static gboolean
claim_room (HwPage *page, gsize size)
{
  if (page->items->length > 0 && page->used + size > page->capacity)
    page->has_more = TRUE;
  else
    page->used += size + 1;
  return !page->has_more;
}

static gboolean
is_open (HwPage *page)
{
  page->has_more = page->has_more || page->items->length >= page->max_items;
  return !page->has_more;
}

/* A query may give two columns one name; an object may not. */
static void
add_result_members (HwPage *page, const HwResult *result)
{
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < hw_result_count_columns (result); i++) {
    const char *given = PQfname (result->rows, (int) i);
    char *name = g_strdup (given);

    for (guint number = 2; g_hash_table_contains (taken, name); number++) {
      g_free (name);
      name = g_strdup_printf ("%s_%u", given, number);
    }
    add_member (page, name, hw_result_get_type_at (result, i));
    g_hash_table_add (taken, name);
  }
}

gboolean
hw_page_add_row (HwPage *page, const HwResult *result, guint row)
{
  HwJson *item;

  if (!is_open (page))
    return FALSE;
  if (page->members->len == 0)
    add_result_members (page, result);
  for (guint i = 0; result->masked != NULL && i < page->members->len; i++)
    g_array_index (page->members, Member, i).type.masked |=
        hw_result_get_type_at (result, i).masked;
  render_row_to_fit (page, result->rows, (int) row);
  if (!claim_room (page, page->row->len))
    return FALSE;

  item = hw_json_new_rendered (page->row->str, page->row->len, HW_MAX_DEPTH - HW_CELL_DEPTH + 1);
  /* Opening the row lets the host's check of the bounds see that it is too wide. */
  if (page->members->len > HW_MAX_FIELDS)
    hw_json_length (item);
  hw_json_append (page->items, item);
  return TRUE;
}

HwJson *
hw_page_read_row (HwPage *page, const HwResult *result, guint row, guint depth)
{
  gboolean nested;
  HwJson *item;

  if (page->members->len == 0)
    add_result_members (page, result);
  nested = page->members->len > HW_MAX_FIELDS;
  for (guint i = 0; i < page->members->len; i++) {
    HwType *type = &g_array_index (page->members, Member, i).type;

    type->masked |= result->masked != NULL && hw_result_get_type_at (result, i).masked;
    nested = nested || type->array || type->form == HW_FORM_JSON;
  }
  render_row_to_fit (page, result->rows, (int) row);
  /* Otherwise there is nothing in it deeper than a mark or a vector. */
  item = hw_json_new_rendered (page->row->str, page->row->len, 2);
  for (guint i = 0; nested && i < hw_json_length (item); i++)
    if (!hw_json_check_shape (hw_json_at (item, i), depth, NULL))
      hw_json_set_string (hw_json_set_object (item, hw_json_key_at (item, i)), HW_JSON_MARK,
                          PQgetvalue (result->rows, (int) row, (int) i));
  return item;
}

gboolean
hw_page_add (HwPage *page, HwJson *item)
{
  if (!is_open (page) || !claim_room (page, hw_json_measure (item, FALSE))) {
    hw_json_free (item);
    return FALSE;
  }
  hw_json_append (page->items, item);
  return TRUE;
}

guint
hw_page_count (const HwPage *page)
{
  return page->items->length;
}

gboolean
hw_page_has_more (const HwPage *page)
{
  return page->has_more;
}

const HwJson *
hw_page_get_items (const HwPage *page)
{
  return page->items;
}

void
hw_page_finish (HwPage *page, HwJson *result, const char *key, const char *cursor)
{
  hw_json_set (result, key, page->items);
  page->items = hw_json_new_array ();
  hw_json_set_boolean (result, "has_more", page->has_more);
  hw_json_set_string (result, "next_cursor", page->has_more ? cursor : NULL);
}
