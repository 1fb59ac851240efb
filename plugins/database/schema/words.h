/* Looks for a word in names and comments, however they join their words. */
#pragma once

#include <glib.h>

/* A text in the forms in which it is compared. */
typedef struct {
  char *folded;
  GString *letters; /* the same without the spaces, hyphens and underscores between its words */
  GString *starts;  /* for each byte of @letters, and for their end: whether a word begins there */
} Text;

typedef struct {
  Text text;
  GStrv variants; /* of its letters: what may be their singular or plural */
} Keyword;

typedef enum {
  FIT_NONE,
  FIT_INSIDE,    /* "voice" in invoice_line */
  FIT_BEGINNING, /* "inv" */
  FIT_WORD,      /* "invoice" or "lines" */
  FIT_WHOLE,     /* "InvoiceLine" */
} Fit;

void text_init (Text *text, const char *original);
void text_clear (Text *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Text, text_clear)

/* Returns the Keywords of @query, which spaces, commas and dots part. */
GArray *keywords_parse (const char *query);
Fit keyword_fit (const Keyword *keyword, const Text *text);
