#include "text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The marks of goose, sql-migrate, dbmate, tern and node-pg-migrate. */
static const char section_pattern[] =
    "^\\s*(?:--\\s*(?:\\+goose\\s+|\\+migrate\\s+|migrate:)(?:up|(down))\\b"
    "|--[\\s-]*(?:up|(down))\\s+migration\\s*$|(---- create above / drop below ----))";

/* A line goes on to the end of any string or comment that begins in it. */
static const char *
find_line_end (const char *text)
{
  while (*text != '\0' && *text != '\n') {
    HwTokenKind kind;
    const char *end = hw_script_scan (text, FALSE, &kind);

    text = kind == HW_TOKEN_SPACE ? text + 1 : end;
  }
  return text;
}

char *
ddl_text_normalize (const char *text)
{
  g_autoptr (GRegex) section = g_regex_new (section_pattern, G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GRegex) restriction = g_regex_new ("^\\\\(un)?restrict \\w+\\s*$", 0, 0, NULL);
  g_autoptr (GRegex) line_end = g_regex_new ("\r\n?", G_REGEX_RAW, 0, NULL);
  g_autofree char *whole = g_regex_replace_literal (line_end, text, -1, 0, "\n", 0, NULL);
  const char *rest = whole;
  GString *kept = g_string_new (NULL);
  gboolean down = FALSE;

  if (g_str_has_prefix (rest, BYTE_ORDER_MARK))
    rest += strlen (BYTE_ORDER_MARK);
  while (*rest != '\0') {
    const char *end = rest + strcspn (rest, "\n");
    g_autoptr (GMatchInfo) mark = NULL;

    if (g_regex_match_full (section, rest, end - rest, 0, 0, &mark, NULL))
      down = g_match_info_get_match_count (mark) > 1;
    if (!down && !g_regex_match_full (restriction, rest, end - rest, 0, 0, NULL, NULL)) {
      end = find_line_end (rest);
      g_string_append_len (kept, rest, end - rest);
    }
    g_string_append_c (kept, '\n');
    rest = end + (*end != '\0');
  }
  return g_strchomp (g_string_free (kept, FALSE));
}

char *
ddl_text_dup_checksum (const char *normalized)
{
  return hw_hash_text (normalized + strspn (normalized, " \t\n"));
}
