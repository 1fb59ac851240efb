#include "styles.h"
#include "part.h"

#include <math.h>

/* Excel's own limit is 65,490. */
#define MAX_STYLES 1000000
#define MILLISECONDS_A_DAY G_GINT64_CONSTANT (86400000)
#define YEAR_10000 2958466
#define DAYS_TO_1904 1462

/* What a format shows. Without any of these flags, the number is the width that zeros pad to. */
enum {
  SHOWS_DATE = 1 << 5,
  SHOWS_TIME = 1 << 6,
  SHOWS_ELAPSED = 1 << 7,
};

struct Styles {
  gboolean from_1904;
  GHashTable *formats; /* the workbook's own, by id */
  GByteArray *shown;   /* by style */
  gboolean in_formats;
  gboolean in_cell_styles;
};

static guint
read_builtin_format (guint id)
{
  if (id == 22)
    return SHOWS_DATE | SHOWS_TIME;
  if (id == 46)
    return SHOWS_ELAPSED;
  if ((id >= 18 && id <= 21) || id == 32 || id == 33 || id == 45 || id == 47)
    return SHOWS_TIME;
  /* From 27 on they are East Asian and Thai. */
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)
                 || (id >= 71 && id <= 74)
             ? SHOWS_DATE
             : 0;
}

static guint
read_format (const char *code)
{
  gsize zeros = strspn (code, "0");
  gboolean has_month_or_minute = FALSE;
  guint shown = 0;

  if (code[zeros] == '\0')
    return zeros < SHOWS_DATE ? (guint) zeros : 0;
  for (; *code != '\0' && *code != ';'; code += *code != '\0') {
    char letter = g_ascii_tolower (*code);

    if (letter == '[' && code[1 + strspn (code + 1, "hHmMsS")] == ']')
      return SHOWS_ELAPSED;
    if (letter == '"' || letter == '[')
      code = strchrnul (code + 1, letter == '[' ? ']' : '"');
    else if (strchr ("\\_*", letter) != NULL)
      code++;
    else if (letter == '#' || (letter == '0' && shown == 0))
      return 0;
    shown |= letter == 'd' || letter == 'y' ? SHOWS_DATE : 0;
    shown |= letter == 'h' || letter == 's' ? SHOWS_TIME : 0;
    has_month_or_minute = has_month_or_minute || letter == 'm';
  }
  return shown == 0 && has_month_or_minute ? SHOWS_DATE : shown;
}

static void
on_start (G_GNUC_UNUSED Part *part, const char *name, const char **attributes, gpointer data)
{
  Styles *styles = data;
  guint id =
      (guint) g_ascii_strtoull (part_find_attribute (attributes, "numFmtId") ?: "", NULL, 10);
  gpointer own;

  if (strcmp (name, "numFmts") == 0) {
    styles->in_formats = TRUE;
  } else if (strcmp (name, "cellXfs") == 0) {
    styles->in_cell_styles = TRUE;
  } else if (styles->in_formats && g_hash_table_size (styles->formats) < MAX_STYLES) {
    g_hash_table_insert (
        styles->formats, GUINT_TO_POINTER (id),
        GUINT_TO_POINTER (read_format (part_find_attribute (attributes, "formatCode") ?: "")));
  } else if (styles->in_cell_styles && strcmp (name, "xf") == 0
             && styles->shown->len < MAX_STYLES) {
    guint8 shown = g_hash_table_lookup_extended (styles->formats, GUINT_TO_POINTER (id), NULL, &own)
                       ? GPOINTER_TO_UINT (own)
                       : read_builtin_format (id);

    g_byte_array_append (styles->shown, &shown, 1);
  }
}

static void
on_end (G_GNUC_UNUSED Part *part, const char *name, gpointer data)
{
  Styles *styles = data;

  if (strcmp (name, "numFmts") == 0 || strcmp (name, "cellXfs") == 0)
    styles->in_formats = styles->in_cell_styles = FALSE;
}

Styles *
styles_load (Input *input, const char *part_name, gboolean from_1904, GError **error)
{
  static const PartHandlers handlers = { on_start, on_end, NULL };
  Styles *styles = g_new (Styles, 1);
  GError *failure = NULL;
  g_autoptr (Part) part = part_open (input, part_name, &handlers, styles, &failure);

  *styles = (Styles){ from_1904, g_hash_table_new (NULL, NULL), .shown = g_byte_array_new () };
  if (part != NULL)
    part_parse (part, &failure);
  if (failure == NULL)
    return styles;
  g_propagate_error (error, failure);
  styles_free (styles);
  return NULL;
}

void
styles_free (Styles *styles)
{
  if (styles == NULL)
    return;
  g_hash_table_unref (styles->formats);
  g_byte_array_unref (styles->shown);
  g_free (styles);
}

static void
append_time (GString *text, gint64 milliseconds)
{
  g_string_append_printf (text, "%02d:%02d:%02d", (int) (milliseconds / 3600000),
                          (int) (milliseconds / 60000 % 60), (int) (milliseconds / 1000 % 60));
  if (milliseconds % 1000 != 0)
    g_string_append_printf (text, ".%03d", (int) (milliseconds % 1000));
}

static void
append_moment (const Styles *styles, guint shown, double serial, GString *text)
{
  gint64 milliseconds = llround (serial * MILLISECONDS_A_DAY);
  gint64 days = milliseconds / MILLISECONDS_A_DAY;
  GDate date;

  if (shown == SHOWS_ELAPSED || (shown == SHOWS_TIME && days < 60)
      || (days == 0 && !styles->from_1904)) {
    append_time (text, milliseconds);
    return;
  }
  /* The 1900 system counts a 29 February that 1900 did not have. */
  g_date_clear (&date, 1);
  if (styles->from_1904)
    g_date_set_dmy (&date, 1, G_DATE_JANUARY, 1904);
  else
    g_date_set_dmy (&date, days < 60 ? 31 : 30, G_DATE_DECEMBER, 1899);
  g_date_add_days (&date, (guint) days);
  g_string_append_printf (text, "%04d-%02d-%02d", g_date_get_year (&date), g_date_get_month (&date),
                          g_date_get_day (&date));
  if ((shown & SHOWS_TIME) != 0 || milliseconds % MILLISECONDS_A_DAY != 0)
    append_time (g_string_append_c (text, ' '), milliseconds % MILLISECONDS_A_DAY);
}

/* Excel stores 19.99 as 19.989999999999998. The fewest digits that give the same double are what
 * was typed. */
static void
append_shortest (double number, GString *text)
{
  static const char *const formats[] = { "%.15g", "%.16g", "%.17g" };
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, formats[i], number), NULL)
        == number)
      break;
  g_string_append (text, digits);
}

CellKind
styles_interpret (const Styles *styles, guint64 style, GString *text, gsize start)
{
  guint shown = style < styles->shown->len ? styles->shown->data[style] : 0;
  const char *stored = text->str + start;
  gsize length = text->len - start;
  char *end;
  double number;

  if (shown < SHOWS_DATE && strspn (stored, G_CSET_DIGITS) == length) {
    for (gsize i = length; i < shown; i++)
      g_string_insert_c (text, (gssize) start, '0');
    return length < shown ? CELL_BARE : CELL_NUMBER;
  }
  number = g_ascii_strtod (stored, &end);
  if (*end != '\0' || !isfinite (number))
    return CELL_BARE;

  g_string_truncate (text, start);
  if (shown >= SHOWS_DATE && number >= 0
      && number < YEAR_10000 - (styles->from_1904 ? DAYS_TO_1904 : 0)) {
    append_moment (styles, shown, number, text);
    return CELL_BARE;
  }
  append_shortest (number, text);
  return CELL_NUMBER;
}
