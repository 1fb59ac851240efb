#include "styles.h"
#include "part.h"

#include <math.h>

/* Excel's own limit is 65,490. */
#define MAX_STYLES 1000000
#define MILLISECONDS_A_DAY G_GINT64_CONSTANT (86400000)
#define YEAR_10000 2958466
#define LEAP_DAY_1900 60
#define MAX_SECOND_DECIMALS 6

/* What a format shows. Without any of these flags, the number is the width that zeros pad to. */
enum {
  SHOWS_DATE = 1 << 5,
  SHOWS_TIME = 1 << 6,
  SHOWS_ELAPSED = 1 << 7,
};

struct Styles {
  Calendar calendar;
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

  if (strcmp (name, "numFmts") == 0 || strcmp (name, "cellXfs") == 0) {
    styles->in_formats = FALSE;
    styles->in_cell_styles = FALSE;
  }
}

Styles *
styles_load (Input *input, const char *part_name, Calendar calendar, GError **error)
{
  static const PartHandlers handlers = { on_start, on_end, NULL };
  Styles *styles = g_new (Styles, 1);
  GError *failure = NULL;
  g_autoptr (Part) part = part_open (input, part_name, &handlers, styles, &failure);

  *styles = (Styles){ calendar, g_hash_table_new (NULL, NULL), .shown = g_byte_array_new () };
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

static gboolean
find_day (const Styles *styles, gint64 days, GDate *date)
{
  gboolean skips_leap_day = styles->calendar == CALENDAR_1900 || styles->calendar == CALENDAR_EXCEL;
  gint64 julian;

  if ((days < 0 && styles->calendar == CALENDAR_EXCEL) || (days == LEAP_DAY_1900 && skips_leap_day))
    return FALSE;
  g_date_clear (date, 1);
  if (styles->calendar == CALENDAR_1904)
    g_date_set_dmy (date, 1, G_DATE_JANUARY, 1904);
  else
    g_date_set_dmy (date, 30, G_DATE_DECEMBER, 1899);
  julian = g_date_get_julian (date) + days + (skips_leap_day && days > 0 && days < LEAP_DAY_1900);
  if (julian < 1)
    return FALSE;
  g_date_set_julian (date, (guint32) julian);
  return g_date_get_year (date) < 10000;
}

/* To the millisecond, which is the finest that a spreadsheet shows; the rest is binary noise.
 * Returns FALSE if it is no day. */
static gboolean
append_moment (const Styles *styles, guint shown, double serial, GString *text)
{
  gint64 milliseconds = llround (serial * MILLISECONDS_A_DAY);
  gint64 time = (milliseconds % MILLISECONDS_A_DAY + MILLISECONDS_A_DAY) % MILLISECONDS_A_DAY;
  gint64 days = (milliseconds - time) / MILLISECONDS_A_DAY;
  GDate date;

  if (shown == SHOWS_ELAPSED || (shown == SHOWS_TIME && days < LEAP_DAY_1900)
      || (days == 0 && styles->calendar != CALENDAR_1904)) {
    append_time (g_string_append (text, milliseconds < 0 ? "-" : ""), ABS (milliseconds));
    return TRUE;
  }
  if (!find_day (styles, days, &date))
    return FALSE;
  g_string_append_printf (text, "%04d-%02d-%02d", g_date_get_year (&date), g_date_get_month (&date),
                          g_date_get_day (&date));
  if ((shown & SHOWS_TIME) != 0 || time != 0)
    append_time (g_string_append_c (text, ' '), time);
  return TRUE;
}

void
styles_round_moment (GString *text, gsize start)
{
  const char *stored = text->str + start, *point = strchr (stored, '.');
  gboolean has_date = strchr (stored, 'T') != NULL;
  gsize decimals = point != NULL ? strspn (point + 1, G_CSET_DIGITS) : 0;
  g_autofree char *whole = NULL, *zone = NULL, *written = NULL;
  g_autoptr (GDateTime) second = NULL, rounded = NULL;

  if (decimals <= MAX_SECOND_DECIMALS)
    return;
  whole =
      g_strdup_printf ("%s%.*sZ", has_date ? "" : "2000-01-01T", (int) (point - stored), stored);
  second = g_date_time_new_from_iso8601 (whole, NULL);
  if (second != NULL)
    rounded = g_date_time_add (second, llround (g_ascii_strtod (point, NULL) * 1000) * 1000);
  if (rounded == NULL)
    return;
  zone = g_strdup (point + 1 + decimals);
  written = g_date_time_format (rounded, has_date ? "%FT%T.%f" : "%T.%f");
  g_string_append_printf (g_string_truncate (text, start), "%s%s", written, zone);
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

/* A format such as 00000 keeps the zeros of a code, which then is no number. */
static CellKind
pad (GString *text, gsize start, guint width)
{
  gsize length = text->len - start;

  if (length >= width || strspn (text->str + start, G_CSET_DIGITS) < length)
    return CELL_NUMBER;
  for (; length < width; length++)
    g_string_insert_c (text, (gssize) start, '0');
  return CELL_BARE;
}

CellKind
styles_interpret (const Styles *styles, guint64 style, GString *text, gsize start)
{
  guint shown = style < styles->shown->len ? styles->shown->data[style] : 0;
  const char *stored = text->str + start;
  char *end;
  double number;

  if (shown < SHOWS_DATE && strspn (stored, G_CSET_DIGITS) == text->len - start)
    return pad (text, start, shown);
  number = g_ascii_strtod (stored, &end);
  if (*end != '\0' || !isfinite (number))
    return CELL_BARE;

  g_string_truncate (text, start);
  if (shown < SHOWS_DATE || fabs (number) >= YEAR_10000) {
    append_shortest (number, text);
    return pad (text, start, shown < SHOWS_DATE ? shown : 0);
  }
  if (append_moment (styles, shown, number, text))
    return CELL_BARE;
  append_shortest (number, text);
  return CELL_UNDATABLE;
}
