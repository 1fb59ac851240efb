/* Keeps an answer within the page size, and tells the caller what was left out. */
#include "query.h"

/* For a cursor, the hints, the request's id and the other members beside the list. */
#define RESERVED_BYTES 3200
/* The contract's bound on an object, which a table may exceed. */
#define MAX_PROPERTIES 512
/* A member of an object takes at least this much: "a":0, */
#define LEAST_MEMBER_BYTES 6

gsize
room_for_list (HwCall *call)
{
  return hw_call_get_page_bytes (call) - RESERVED_BYTES;
}

/* With the comma after it. */
gsize
room_taken_by (const HwJson *value)
{
  g_autofree char *text = hw_json_to_string (value, HW_JSON_COMPACT);

  return strlen (text) + 1;
}

/* Counting the members has a row parsed, which a short one can be spared. */
static gboolean
fits_whole (const HwJson *row, gsize bytes)
{
  gsize taken = room_taken_by (row);

  if (taken > bytes)
    return FALSE;
  return taken / LEAST_MEMBER_BYTES <= MAX_PROPERTIES || hw_json_length (row) <= MAX_PROPERTIES;
}

gboolean
room_fit_properties (HwJson *item, HwJson *row, gsize bytes)
{
  HwJson *kept;
  guint omitted;

  if (fits_whole (row, bytes)) {
    hw_json_set (item, "properties", row);
    return TRUE;
  }
  kept = hw_json_set_object (item, "properties");
  for (guint i = 0; i < hw_json_length (row) && hw_json_length (kept) < MAX_PROPERTIES; i++) {
    g_autoptr (HwJson) name = hw_json_new_string (hw_json_key_at (row, i));
    gsize taken = room_taken_by (name) + room_taken_by (hw_json_at (row, i));

    if (taken > bytes)
      continue;
    hw_json_set_copy (kept, hw_json_key_at (row, i), hw_json_at (row, i));
    bytes -= taken;
  }
  omitted = hw_json_length (row) - hw_json_length (kept);
  hw_json_free (row);
  if (omitted > 0)
    hw_json_set_integer (item, "omitted_columns", omitted);
  return omitted == 0;
}

void
add_hint (HwCall *call, const char *sentence)
{
  HwJson *result = hw_call_get_result (call);
  const char *earlier = hw_json_get_string (result, "hint");
  g_autofree char *both = earlier != NULL ? g_strconcat (earlier, " ", sentence, NULL) : NULL;

  hw_json_set_string (result, "hint", both ?: sentence);
}
