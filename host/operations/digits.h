/* Numbers as the parameters of statements. */
#pragma once

#include <glib.h>

#define HW_DIGITS_SIZE sizeof "-9223372036854775808"

/* The text lasts until the end of the enclosing block. */
#define HW_DIGITS(number) hw_format_digits ((char[HW_DIGITS_SIZE]){ 0 }, (number))

static inline const char *
hw_format_digits (char *buffer, gint64 number)
{
  g_snprintf (buffer, HW_DIGITS_SIZE, "%" G_GINT64_FORMAT, number);
  return buffer;
}
