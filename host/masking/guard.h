/* A guard's members, for guard.c and survey.c. */
#pragma once

#include "masking/internal.h"

struct HwGuard {
  HwServer *server;
  HwMaskSet *set;

  /* Held throughout a survey, which may be slow. It is taken before the mutex. */
  GMutex asking;
  char *place;
  char *database; /* as at the last survey */
  gboolean anonymous;
  char *stamp;         /* of all that the last survey rested on */
  GArray *noticed;     /* not yet part of a survey */
  GHashTable *notices; /* as in HwTracks */
  gboolean unsaved;    /* the memory could not be written */
  char *complaint;     /* the last failure that was logged */

  GMutex mutex;
  HwProject *project;
  GPtrArray *patterns; /* of all groups */
  HwJson *groups;      /* the names of those that hold here, or NULL while that is unknown */
  guint generation;    /* of the projects, when the store gave those */
  GPtrArray *held;     /* the patterns that hold here */
  GPtrArray *masks;    /* and their HwMasks */
  GHashTable *sightings;
  gint64 trusted_until;
  gint64 quiet_since;
  gint64 patrol_at;
  gboolean used;
};

/* FALSE for a database that is given by its URL alone. */
gboolean hw_project_is_recorded (const HwProject *project);
char *hw_guard_dup_place (const HwProject *project, GError **error);
/* Keeps those that the guard's patterns still concern. Needs the mutex. */
void hw_guard_replace_sightings (HwGuard *guard, GHashTable *sightings);
/* The set's HwMaskSurveyFunc. */
gboolean hw_guard_survey_for_loan (HwConnection *connection, gboolean noticed, gpointer guard,
                                   GError **error);
