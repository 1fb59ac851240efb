/* The members of ProjectMasks, for project-masks.c and refresh.c. */
#pragma once

#include "masking.h"

struct ProjectMasks {
  Masking *masking;
  HwMaskSet *set;

  /* Held throughout a refresh, which may be slow. It is taken before the mutex. */
  GMutex refreshing;
  char *location;
  char *database; /* as at the last refresh */
  gboolean anonymous;
  char *stamp;            /* of all that the last refresh rested on */
  GHashTable *discovered; /* the tracked columns that no refresh has taken in yet */
  GHashTable *notices;    /* as in TrackingResult */
  gboolean unsaved;       /* the storage could not be written */
  char *last_warning;

  GMutex mutex;
  HwProject *project;
  GPtrArray *patterns; /* of all groups */
  HwJson *groups;      /* the names of those that hold here, or NULL while that is unknown */
  guint generation;    /* of the projects, when the store gave those */
  GPtrArray *held;     /* the patterns that hold here */
  GPtrArray *masks;    /* and their HwMasks */
  GHashTable *columns; /* the tracked ones */
  gint64 trusted_until;
  gint64 quiet_since;
  gint64 idle_refresh_at;
  gboolean used;
};

/* FALSE for a database that is given by its URL alone. */
gboolean project_is_recorded (const HwProject *project);
char *project_dup_location (const HwProject *project, GError **error);
/* Keeps those of the tracked @columns that the patterns still concern. Needs the mutex. */
void project_masks_replace_columns (ProjectMasks *self, GHashTable *columns);
