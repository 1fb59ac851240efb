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
} Section;

typedef struct {
  GPtrArray *documents;
  GPtrArray *sections;
  HwRanking *ranking; /* of the sections */
} Manual;

typedef struct {
  const Section *section; /* the document's best */
  double score;
} Hit;

Manual *manual_load (GResource *resource, const char *folder);
void manual_free (Manual *manual);
const Document *manual_find (const Manual *manual, const char *id);

/* One Hit for each document that matches, best first. */
GArray *search_manual (const Manual *manual, const char *query);
/* The part of a section that says most about @query. */
char *search_dup_excerpt (const Section *section, const char *query);
