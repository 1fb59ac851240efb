/* Patterns of masked columns, and records of which ones a project had. */
#include "internal.h"

#include <fnmatch.h>

/* Stands for a pattern's own asterisk, which only another's asterisk can match. */
#define ANY_TEXT '\x01'

struct HwMask {
  char *schema;
  char *table;
  char *column;
};

/* Text that is pasted from a document brings spaces and marks that look like plain ones or none. */
static char *
dup_visible (const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  GString *visible = g_string_new (NULL);

  for (const char *next = valid; *next != '\0'; next = g_utf8_next_char (next)) {
    gunichar character = g_utf8_get_char (next);
    GUnicodeType type = g_unichar_type (character);

    if (type != G_UNICODE_FORMAT)
      g_string_append_unichar (visible, type == G_UNICODE_SPACE_SEPARATOR ? ' ' : character);
  }
  return g_string_free (visible, FALSE);
}

char *
hw_mask_fold (const char *name)
{
  g_autofree char *visible = NULL, *folded = NULL;

  if (g_str_is_ascii (name))
    return g_ascii_strdown (name, -1);
  visible = dup_visible (name);
  folded = g_utf8_casefold (visible, -1);
  return g_utf8_normalize (folded, -1, G_NORMALIZE_NFC);
}

HwMask *
hw_mask_new (const char *schema, const char *table, const char *column)
{
  HwMask *mask = g_new (HwMask, 1);

  *mask = (HwMask){ hw_mask_fold (schema), hw_mask_fold (table), hw_mask_fold (column) };
  return mask;
}

void
hw_mask_free (HwMask *mask)
{
  g_free (mask->schema);
  g_free (mask->table);
  g_free (mask->column);
  g_free (mask);
}

/* An error counts as a match. */
static gboolean
matches_folded (const HwMask *mask, const char *schema, const char *table, const char *column)
{
  return fnmatch (mask->column, column, 0) != FNM_NOMATCH
         && fnmatch (mask->table, table, 0) != FNM_NOMATCH
         && fnmatch (mask->schema, schema, 0) != FNM_NOMATCH;
}

gboolean
hw_masks_match (const GPtrArray *masks, const HwColumnName *name)
{
  g_autofree char *schema = hw_mask_fold (name->schema), *table = hw_mask_fold (name->table),
                  *column = hw_mask_fold (name->column);

  for (guint i = 0; i < masks->len; i++)
    if (matches_folded (masks->pdata[i], schema, table, column))
      return TRUE;
  return FALSE;
}

char *
hw_masks_record (const GPtrArray *masks)
{
  g_autoptr (HwJson) record = hw_json_new_array ();

  for (guint i = 0; masks != NULL && i < masks->len; i++) {
    const HwMask *mask = masks->pdata[i];
    HwJson *parts = hw_json_append (record, hw_json_new_array ());

    hw_json_append_string (parts, mask->schema);
    hw_json_append_string (parts, mask->table);
    hw_json_append_string (parts, mask->column);
  }
  return hw_json_to_string (record, HW_JSON_COMPACT);
}

/* Whether @wide matches every name that @narrow does. */
static gboolean
covers_part (const char *wide, const char *narrow)
{
  g_autoptr (GString) name = g_string_new (NULL);

  for (const char *next = narrow; *next != '\0'; next++)
    if (*next == '\\' && next[1] != '\0') {
      next++;
      g_string_append_c (name, *next);
    } else {
      g_string_append_c (name, *next == '*' ? ANY_TEXT : *next);
    }
  return wide != NULL && fnmatch (wide, name->str, 0) == 0;
}

static gboolean
is_covered (const HwMask *mask, const HwJson *record)
{
  for (guint i = 0; i < hw_json_length (record); i++) {
    const HwJson *parts = hw_json_at (record, i);

    if (covers_part (hw_json_string_at (parts, 2), mask->column)
        && covers_part (hw_json_string_at (parts, 1), mask->table)
        && covers_part (hw_json_string_at (parts, 0), mask->schema))
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_masks_exceed (const GPtrArray *masks, const char *record)
{
  g_autoptr (HwJson) earlier = record != NULL ? hw_json_parse (record, -1, NULL) : NULL;

  for (guint i = 0; i < masks->len; i++)
    if (!is_covered (masks->pdata[i], earlier))
      return TRUE;
  return FALSE;
}
