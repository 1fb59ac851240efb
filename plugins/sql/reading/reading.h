/* How a caller's statement comes to be run, and as whom. */
#pragma once

#include "sql.h"

#define CODE_NOT_ALLOWED "SQL_NOT_ALLOWED"
#define CODE_UNSAFE "SQL_ROLE_UNSAFE"
#define HINT_READ_ONLY                                                                             \
  "Use a tool that writes. If none is listed, the operator can add --also changes."

/* names.c */

typedef struct Names Names;

Names *names_new (void);
void names_free (Names *names);
/* Shortens @name in place, as PostgreSQL does. */
void names_clip (char *name);
void names_add (Names *names, const char *name, gsize length);
void names_add_from (Names *names, const char *text);
gboolean names_has (const Names *names, const char *name);
/* Those that were added since the last call, as an array's literal, or NULL if there are none. */
char *names_take_pending (Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Names, names_free)

/* tokens.c */

typedef struct {
  HwTokenKind kind;
  char *text;        /* a name as PostgreSQL reads it, and nothing of a literal */
  const char *place; /* in the SQL */
  guint opener;      /* the index of the innermost bracket that it lies in, or 0 */
} Token;

/* So many of HW_TOKEN_SPACE lie at each end, so that any token's neighbours can be looked at. */
#define TOKENS_AT_EDGE 2
#define FIRST_TOKEN(tokens) (&g_array_index (tokens, Token, TOKENS_AT_EDGE))

/* Leaves out space and comments. NULL if a name has Unicode escapes that cannot be read. */
GArray *tokens_read (const char *sql, gboolean escapes);
/* Whether a setting decides where a string in @sql ends, so that both readings count. */
gboolean tokens_depend_on_escapes (const char *sql);
gboolean token_is_name (const Token *token);
/* Whether it is one of the keywords or signs in @choices, which bars separate. */
gboolean token_is (const Token *token, const char *choices);

/* mentions.c */

/* What SQL names outside its strings and comments. */
typedef struct {
  Names *words;
  Names *calls;  /* functions and operators */
  Names *fields; /* after a dot, where a function of one argument can be called too */
} Mentions;

Mentions mentions_new (void);
void mentions_clear (Mentions *mentions);
/* Returns @sql without its strings and comments, or NULL if it has a name with Unicode escapes that
 * cannot be read. */
char *mentions_add_from (Mentions *mentions, const Patterns *patterns, const char *sql);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Mentions, mentions_clear)

/* review.c */

/* The role whose rows a caller is to see, beside the login that runs its SQL. */
typedef struct {
  char *name;
  gboolean is_login;
  gboolean same_options; /* in the two URLs */
} ProjectRole;

/* Each text names the first such thing that a statement can reach, or is NULL. */
typedef struct {
  Names *names;
  char *wider;      /* the login may read more of it than the project's role */
  char *personal;   /* its rows may be others for the login than for the project's role */
  char *guarded;    /* a policy or a setting decides its rows */
  char *escape;     /* it changes settings, or reads what the statement does not name */
  char *privileged; /* it would give more to the project's role than the login may have */
  gboolean may_act; /* some name, be it only in a string, is that of something with side effects */
} Review;

gboolean review_statement (Review *review, HwPlugin *plugin, HwConnection *login,
                           const ProjectRole *role, const char *sql, GError **error);
void review_clear (Review *review);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Review, review_clear)

/* logins.c */

typedef struct {
  HwPool *pool;
  HwPool *project_pool; /* as the project's own role; NULL for an attached project */
  ProjectRole role;
  gboolean shares_role; /* the login is the application's own, and can do all that it can */
  gboolean must_be_unprivileged;
  gint64 used; /* under the state's lock */
} Logins;

/* With @renew, the reader's grants are brought up to date even if its pool is there. */
Logins *find_logins (HwCall *call, gboolean renew, GError **error);
void forget_logins (HwCall *call);
void release_logins (Logins *logins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Logins, release_logins)

/* guard.c */

/* Fails if @sql, which is to run as the application's own role, could do more than read, or could
 * get at what @masks hide. That is NULL in a project without masks. */
gboolean guard_statement (HwPlugin *plugin, HwConnection *login, const Logins *logins,
                          const Review *review, const HwJson *masks, const char *sql,
                          GError **error);

/* masks.c */

/* The first of @names that is a table or a view in @masks, or NULL. */
const char *find_masked_table (const Names *names, const HwJson *masks);
/* Fails if @sql's own text, which tokens_read() can read, may refer to a masked column. */
gboolean check_masked_columns (HwPlugin *plugin, HwConnection *login, const HwJson *masks,
                               const char *sql, GError **error);

/* role.c */

/* Makes the reader of a project on a profile if need be, and grants it what it may read now.
 * Returns its URL. */
char *provision_reader (HwCall *call, GError **error);
/* As hw_masks_list(), and empty without masks. */
HwJson *list_masks (HwCall *call, GError **error);
/* Fails if @reader's role could get at a value that @masks hide. */
gboolean check_confinement (HwCall *call, HwConnection *reader, const HwJson *masks,
                            GError **error);

/* read.c */

/* Runs a caller's statement so that it sees the rows that the project's role sees, or refuses it.
 * The rest is as for hw_connection_read_undone(). */
gboolean read_for_caller (HwCall *call, const char *sql, guint max_rows, HwRowFunc func,
                          gpointer data, gboolean *more, GError **error);

/* tools.c */

/* Gives a failure of read_for_caller() its hint and position. @prefix stood before the statement.
 */
gboolean explain_failure (HwCall *call, const char *prefix, GError **error);
