/* What a sandbox or a template is a copy of, and who may therefore use it. */
#pragma once

#include "lifecycle/lifecycle.h"

#define CODE_DENIED "permission_denied"
#define CODE_PARTIAL "partial_clone"
/* What reading a project's rows needs, and so what any copy of them needs. */
#define SOURCE_SCOPE "mcp:rows:read"

/* origin.c */

/* It passes unchanged from a clone to its templates, to their sandboxes, and to clones of those. */
struct Origin {
  HwJson *projects;    /* by id, the record of its masks when it was read; empty for no project */
  gboolean guessed;    /* nobody recorded it, so it is of one of those projects or of none */
  gboolean unrecorded; /* the project is in no store: it is that of --database-url-env */
  gboolean rowless;    /* only the schema was copied */
  gboolean diverted;   /* it is off the default profile, though its caller asked for no other */
  HwJson *contents;    /* the tables and columns that were copied; see plan-clone.sql */
  HwJson *gaps;        /* what it lacks; see gaps.c */
};

/* That of an empty database. */
Origin *origin_new (void);
Origin *origin_copy (const Origin *origin);
void origin_free (Origin *origin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Origin, origin_free)
HwJson *origin_write (const Origin *origin);
/* Reads what origin_write() gave. Where there is none, it guesses from what @maker had done by
 * @made_at. */
Origin *origin_read (const Job *job, const HwJson *written, const char *maker, const char *made_at,
                     GError **error);
/* That of a row of find.sql. */
Origin *origin_read_record (const Job *job, const HwJson *record, GError **error);
/* Returns NULL unless it is known to be of a project. */
const char *origin_get_project_id (const Origin *origin);
/* Sets sourceProjectId, partial and gaps, where there is something to say. */
void origin_show (const Origin *origin, HwJson *shown);

/* admission.c */

/* Sets @reached to whether the job's caller may know of such a copy. */
gboolean origin_is_reached (const Job *job, const Origin *origin, gboolean *reached,
                            GError **error);
/* Fails unless the job's caller may use such a copy now, with CODE_DENIED if that is certain.
 * A guess is only settled by a look into the @sandbox, so ask again when there is one. */
gboolean origin_admit (const Job *job, Origin *origin, const Sandbox *sandbox, GError **error);

/* gaps.c: a gap is `{table, sql, reason, columns?}`, where `sql` is the name with all its quotes.
 */

/* Sets `partial`, and the first of @gaps. */
void show_gaps (const HwJson *gaps, HwJson *shown);
/* A sentence for each kind of gap, or NULL if there are none. */
char *describe_gaps (const HwJson *gaps);
/* Fails with CODE_PARTIAL for those that a caller must accept. A mask is the operator's wish. */
gboolean refuse_gaps (const HwJson *gaps, GError **error);
void warn_of_gaps (Job *job, const HwJson *gaps);

/* passwords.c */

/* Call it before the password of a finished sandbox leaves Howdah. */
gboolean note_handing_out (const Job *job, const Sandbox *sandbox, GError **error);
/* Replaces each password that is out, once its sandbox would be refused to its maker. */
void withdraw_passwords (Job *job);
