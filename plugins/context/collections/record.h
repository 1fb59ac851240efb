/* A collection: the rows of a table, or the chunks of managed embeddings, as points to search
 * among. This is its record, and record.c alone knows the form in which that is stored.
 *
 * Its source is always the user's table. A collection over managed embeddings reaches that through
 * the chunks, which count only while their row still has the text that they were made from. */
#pragma once

#include "embeddings/settings.h"

/* pgvector's limits for an HNSW index. */
#define MAX_INDEXED_DIMENSIONS 2000
#define MAX_INDEXED_HALVES 4000

typedef enum {
  COLLECTION_STALE, /* it is still being created */
  COLLECTION_READY,
  COLLECTION_FAILED,
  COLLECTION_DELETING,
} CollectionStatus;

/* How its points compare with its rows. Only the first two are stored. */
typedef enum {
  POINTS_PENDING,
  POINTS_CURRENT,
  POINTS_RECONCILING,
  POINTS_STALE,
  POINTS_FAILED,
} PointsStatus;

typedef enum {
  SOURCE_EXISTING,
  SOURCE_ADD_COLUMN,
  SOURCE_NEW_TABLE,
} SourceMode;

typedef enum {
  METRIC_COSINE,
  METRIC_INNER_PRODUCT,
  METRIC_L2,
  METRIC_L1,
} Metric;

typedef enum {
  INDEX_NONE,
  INDEX_OWNED,
  INDEX_BORROWED, /* the user made it, and it stays theirs */
} IndexOwnership;

typedef struct {
  const char *id, *name, *column;
  int dimensions;
  Metric metric;
  gboolean half; /* its column is a halfvec */
  gboolean owns_column;
  IndexOwnership index;
  const char *index_name; /* NULL with INDEX_NONE */
} Vector;

/* A path is a list of names that lead into JSON, or NULL for the whole column. */
typedef struct {
  const char *key;
  /* As it was asked for. */
  const char *column;
  const HwJson *path;
  /* What that comes to in the source. */
  const char *source_column;
  const HwJson *source_path;
} Filter;

/* The table that the definition names: the source itself, or the chunks of managed embeddings. */
typedef struct {
  const char *schema, *name;
  const HwJson *key_columns;
  const char *key_type;                         /* of the first */
  const char *content_column, *metadata_column; /* for SOURCE_NEW_TABLE; either may be NULL */
} VectorTable;

typedef enum {
  OWN_TABLE_UNKNOWN, /* there is none, or no telling which it is */
  OWN_TABLE_FOUND,
  OWN_TABLE_ADOPTED, /* it has become part of another table */
  OWN_TABLE_GONE,
} OwnTableState;

/* The table that a collection made or inherited; see own-table.c. */
typedef struct {
  const HwJson *identity; /* as record-table.sql wrote it, or NULL */
  const char *mark;
  OwnTableState state;
  const char *oid; /* NULL unless it was found */
} OwnTable;

/* Lists of names are JSON arrays, which is how the SDK takes them. */
typedef struct {
  const char *id, *name;
  const char *stamp; /* changes whenever the stored record does */
  gint64 number;
  CollectionStatus status;
  gboolean is_default;
  const char *created_at, *updated_at;

  /* The definition. */
  SourceMode source_mode;
  VectorTable vector_table;
  OwnTable own_table;
  Vector *vectors;
  Filter *filters;
  guint n_vectors, n_filters;
  const char *default_vector_name;
  const char *defined_text_column; /* over embeddings, "content" stands for the embedded column */
  const char *language;
  const HwJson *result_columns;
  gint64 max_search_limit;
  gboolean owns_table, follow_source, fold_chunks;
  gboolean marked; /* its relations bear marks, which those that release 1.1 made do not */

  /* All NULL unless it is over managed embeddings. */
  const char *configuration_id, *model_revision;
  EmbeddingSettings *embeddings;

  /* The source. */
  const char *schema, *table;
  const HwJson *key_columns;
  const char *text_column; /* may be NULL */

  const char *pgvector;                         /* the extension's schema, or NULL if it is gone */
  char *points, *documents, *postings, *chunks; /* the tables, as SQL; the last may be NULL */

  gboolean built; /* those tables exist, and the counts mean something */
  PointsStatus points_status;
  gint64 point_count, skipped_row_count, document_count;
  const char *last_reconciled_at;
  const char *feed_position; /* NULL while the source is not watched */
  const char *last_error_code, *last_error_stage;
  gboolean awaits_retry;

  GPtrArray *storage; /* owns what the constant members point to */
} Collection;

/* Takes @record, which is a row of find-collections.sql. */
void collection_read (Collection *collection, HwJson *record);
/* Returns what is stored as the definition of a new collection. */
HwJson *collection_write_definition (const Collection *collection);
void collection_clear (Collection *collection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Collection, collection_clear)

/* Takes @value, and returns it for a member to point to. */
const HwJson *collection_keep (Collection *collection, HwJson *value);
const char *collection_keep_string (Collection *collection, const char *text);
/* Takes @configuration, which has the `settings` and the `number` of managed embeddings. */
void collection_set_embeddings (Collection *collection, HwJson *configuration);
/* Works out the source, after a change to the vector table, the text column or the embeddings. */
void collection_locate_source (Collection *collection);
/* Returns the copy, which moves when the next is added. */
Vector *collection_add_vector (Collection *collection, Vector vector);
void collection_add_filter (Collection *collection, Filter filter);

/* What these read points into @object, which may also be the part of a call that defines one. */
Vector vector_read (const HwJson *object);
Filter filter_read (const HwJson *object);
HwJson *filter_write (const Filter *filter);
/* Sets the members of @object that name the table and its key. */
void vector_table_write (const VectorTable *table, HwJson *object);
HwJson *collection_write_vectors (const Collection *collection);
HwJson *collection_write_filters (const Collection *collection);

const char *collection_status_name (CollectionStatus status);
const char *points_status_name (PointsStatus status);
const char *source_mode_name (SourceMode mode);
SourceMode source_mode_from_name (const char *name);
const char *metric_name (Metric metric);
const char *metric_operator (Metric metric);
/* The middle of the name of pgvector's operator class. */
const char *metric_operator_class (Metric metric);
const char *vector_index_kind (const Vector *vector);
/* Whether its index is over a cast to 16 bits, since the vector is too wide for another. */
gboolean is_indexed_by_halves (const Vector *vector);
const char *filter_kind (const Filter *filter);
