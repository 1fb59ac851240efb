/* The compiled-in manual, and a ranked search over its sections. Immutable once loaded. */
#pragma once

#include <howdah/howdah.h>

typedef struct {
  char *id;
  char *title;
  char *text;
} Document;

typedef struct {
  const Document *document;
  char *heading;
  char *text;
  GHashTable *counts; /* term to how often it occurs */
  guint length;
} Section;

typedef struct {
  GPtrArray *documents;
  GPtrArray *sections;
} Manual;

typedef struct {
  const Section *section; /* the document's best */
  double score;
} Hit;

Manual *manual_load (GResource *resource, const char *folder);
void manual_free (Manual *manual);
const Document *manual_find (const Manual *manual, const char *id);

/* The words of @text, in lower case and without their endings. */
GPtrArray *search_split_terms (const char *text);
/* One Hit for each document that matches, best first. */
GArray *search_manual (const Manual *manual, const GPtrArray *terms);
/* The part of a section that says most about @terms. */
char *search_dup_excerpt (const Manual *manual, const Section *section, const GPtrArray *terms);
