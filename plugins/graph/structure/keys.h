/* Numbers texts from 0 in the order that they come, and finds them again. Its arrays hold no
 * pointers, so they serve as well from a file. */
#pragma once

#include <howdah/howdah.h>

#define NO_NODE G_MAXUINT32
#define KEYS_AHEAD 64

typedef struct {
  gboolean integers; /* it takes only texts that are such, and keeps them as numbers */
  guint32 count, n_slots;
  guint32 *slots; /* a hash table of numbers, each one higher */
  gint64 *values; /* the integer, or else where the text begins */
  char *texts;
  gsize text_size, text_room;
} Keys;

void keys_clear (Keys *keys);
/* These return NO_NODE for NULL, and for a text that is not there or cannot be. */
guint32 keys_find (const Keys *keys, const char *text);
guint32 keys_add (Keys *keys, const char *text);
/* Has the processor fetch, all at once, the memory that finding these would wait for one by one.
 * They are @count texts, at most KEYS_AHEAD, that lie @stride apart. */
void keys_prefetch (const Keys *keys, const char *const *texts, guint count, guint stride);
/* @buffer has HW_DIGITS_SIZE bytes. */
const char *keys_get (const Keys *keys, guint32 number, char *buffer);
/* How many it has room for, before its arrays move. */
guint32 keys_get_room (const Keys *keys);
gsize keys_measure (const Keys *keys);
/* For those from a file: whether every search ends, and stays within the arrays. */
gboolean keys_are_sound (const Keys *keys);
