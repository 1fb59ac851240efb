/* Numbers as people write them: 1234.5, 1,234.50, 1.234,5, 1 234,5, (12.00), 12-, $5, 1.2E+05. */
#pragma once

#include <glib.h>

/* The decimal marks, as a set. */
enum {
  MARK_POINT = 1 << 0,
  MARK_COMMA = 1 << 1,
  MARK_ANY = MARK_POINT | MARK_COMMA,
};

/* Signs that a number may really be a code, which only text would keep whole. */
enum {
  DOUBT_PADDED = 1 << 0,   /* 007 */
  DOUBT_PLUS = 1 << 1,     /* +4930123456 */
  DOUBT_EXPONENT = 1 << 2, /* 12E3 */
  DOUBT_GROUPS = 1 << 3,   /* 612 345 678, 192.168.100.200 */
};

typedef struct {
  const char *digits; /* with the marks between them */
  const char *digits_end;
  const char *exponent; /* its sign and digits, or NULL */
  const char *unit;     /* a currency, as static text, or NULL */
  gboolean negative;
  guint marks;        /* those under which it is a number */
  gboolean ambiguous; /* it is another number under each */
  char last_mark;     /* '.', ',' or NUL, if the last separator is neither */
  guint doubts;
} Number;

/* @text ends in NUL, and must outlive @number. */
gboolean number_parse (Number *number, const char *text, gsize length);
/* Appends it as PostgreSQL reads it. */
void number_write (const Number *number, guint mark, GString *output);
/* The same with no fraction or exponent, or FALSE if it is not whole. */
gboolean number_write_whole (const Number *number, guint mark, GString *output);
/* Writes what a spreadsheet's number in @text is without the noise of binary arithmetic:
 * 0.30000000000000004 and 0.09999999999999432 are 0.3 and 0.1. Returns FALSE if it has none. */
gboolean number_remove_noise (const char *text, char buffer[G_ASCII_DTOSTR_BUF_SIZE]);
gboolean number_has_fraction (const Number *number, guint mark);
/* Whether it is NaN or an infinity, in a spelling that PostgreSQL takes. */
gboolean number_is_special (const char *text);
