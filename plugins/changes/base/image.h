/* An image is some columns of a row as PostgreSQL writes a record, such as `(1,"a b",)`. Each
 * type's own output function writes its field, and its input function reads back the very same
 * value. A fingerprint is a hash of such values. */
#pragma once

#include "session.h"

/* Expressions over the unqualified names of @columns, a list of Column. */
const char *image_sql (Session *session, const GPtrArray *columns);
const char *image_fingerprint_sql (Session *session, const GPtrArray *columns);
/* Roughly the length of the image. */
const char *image_size_sql (Session *session, const GPtrArray *columns);
/* Appends a subquery with a row for each of @images, in their order. */
void image_append_rows (Session *session, const GPtrArray *columns, const GPtrArray *images,
                        HwQuery *query);

/* Returns what follows the image at @text. */
const char *image_skip (const char *text);
/* Returns its first @n_fields fields, in which NULL is SQL NULL. */
const char **image_split (Session *session, const char *image, guint n_fields);
/* Returns the literal of an array that holds @texts, in which NULL is SQL NULL. */
const char *image_join_array (Session *session, const GPtrArray *texts);
