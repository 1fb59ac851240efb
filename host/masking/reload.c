/* Follows the masks of howdah.conf while it changes.
 *
 * A new pattern holds at once. A missing one is another matter, since a file that is being saved
 * lacks patterns too: it ends only when the file looks whole and has stayed as it is for a while.
 * The file is read again rather than watched, which works however it is replaced or mounted. */
#include "loader/registry.h"
#include "masking/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define SETTLING G_TIME_SPAN_SECOND
/* For a file that may be whole, but ends as an unfinished one would. */
#define DOUBTFUL_SETTLING (5 * G_TIME_SPAN_SECOND)
#define START_PAUSE (50 * G_TIME_SPAN_MILLISECOND)
#define WORD_ENDS "=;, \t\r\n"

struct HwReloader {
  HwMasking *masking;
  const char *path;
  gboolean starting;

  /* The last file whose patterns were taken as they stood. */
  char *settled;
  HwOutline outline;

  /* The file as it was last seen. */
  char *text;
  gint64 since;
  GPtrArray *wanted; /* NULL if there is nothing to wait for */
  gboolean has_settings;
  char *complaint;
};

/* Only for telling versions apart and for seeing how one ends, so UTF-16 just loses its zeros. */
static char *
read_text (const char *path, GError **error)
{
  char *bytes;
  gsize length, kept = 0;

  if (!g_file_get_contents (path, &bytes, &length, error))
    return NULL;
  for (gsize i = 0; i < length; i++)
    if (bytes[i] != '\0')
      bytes[kept++] = bytes[i];
  bytes[kept] = '\0';
  return bytes;
}

/* Linux grants a read lease only on a file that nobody has open for writing. */
static gboolean
is_being_written (const char *path)
{
  int descriptor = g_open (path, O_RDONLY | O_CLOEXEC, 0);
  gboolean busy;

  if (descriptor < 0)
    return FALSE;
  /* A writer that comes now causes a signal, and this one is ignored. */
  busy = fcntl (descriptor, F_SETSIG, SIGURG) == 0 && fcntl (descriptor, F_SETLEASE, F_RDLCK) != 0
         && errno == EAGAIN;
  close (descriptor);
  return busy;
}

static gboolean
ends_line (const char *text)
{
  return g_str_has_suffix (text, "\n") || g_str_has_suffix (text, "\r");
}

static gboolean
is_blank (const char *text)
{
  return text[strspn (text, " \t\r\n")] == '\0';
}

/* Whether @text ends with the beginning of a word of @earlier. */
static gboolean
breaks_off (const char *text, const char *earlier)
{
  g_auto (GStrv) words = g_strsplit_set (earlier, WORD_ENDS, -1);
  const char *last = text + strlen (text);

  while (last > text && strchr (WORD_ENDS, last[-1]) == NULL)
    last--;
  if (*last == '\0' || g_strv_contains ((const char *const *) words, last))
    return FALSE;
  for (GStrv word = words; *word != NULL; word++)
    if (g_str_has_prefix (*word, last))
      return TRUE;
  return FALSE;
}

/* Why the file cannot be the one that the operator meant, or NULL. */
static const char *
find_flaw (const HwReloader *reloader)
{
  if (is_blank (reloader->text) && reloader->outline.has_settings)
    return _ ("it is empty; if that is meant, put a # comment in it");
  if (breaks_off (reloader->text, reloader->settled))
    return _ ("it seems to be cut short; if it is whole, end it with a line break");
  if (is_being_written (reloader->path))
    return _ ("a program is still writing it");
  return NULL;
}

static gboolean
is_doubtful (const HwReloader *reloader)
{
  const char *text = reloader->text;

  return is_blank (text) || (reloader->outline.ends_line && !ends_line (text))
         || g_regex_match_simple ("(^|\\n)\\s*\\[masking[^]]*]\\s*(columns\\s*=\\s*)?\\z", text,
                                  G_REGEX_RAW, 0);
}

static void
complain (HwReloader *reloader, const char *reason)
{
  if (g_strcmp0 (reloader->complaint, reason) == 0)
    return;
  g_free (reloader->complaint);
  reloader->complaint = g_strdup (reason);
  g_warning (_ ("the masks stay as they are, since howdah.conf cannot be used: %s"), reason);
}

static void
log_patterns (const HwReloader *reloader, const char *format, const GPtrArray *patterns)
{
  for (guint i = 0; !reloader->starting && i < patterns->len; i++) {
    const HwPattern *pattern = patterns->pdata[i];

    g_message (format, pattern->group, pattern->text);
  }
}

static void
remember (const HwReloader *reloader, const GPtrArray *patterns)
{
  g_autoptr (GError) error = NULL;

  if (!hw_memory_keep_patterns (reloader->masking->server, patterns, &error))
    g_warning (_ ("the masks could not be noted in the home: %s"), error->message);
}

static void
take_outline (HwReloader *reloader, HwOutline outline)
{
  g_autoptr (GError) error = NULL;

  reloader->outline = outline;
  if (!hw_memory_keep_outline (reloader->masking->server, outline, &error))
    g_warning (_ ("the masks could not be noted in the home: %s"), error->message);
}

static void
put_in_force (const HwReloader *reloader, GPtrArray *patterns)
{
  g_autoptr (GPtrArray) before = hw_masking_ref_patterns (reloader->masking);
  g_autoptr (GPtrArray) added = hw_patterns_subtract (patterns, before);
  g_autoptr (GPtrArray) removed = hw_patterns_subtract (before, patterns);

  if (added->len + removed->len == 0)
    return;
  hw_masking_put_patterns (reloader->masking, patterns);
  remember (reloader, patterns);
  log_patterns (reloader, _ ("the mask [%s] %s holds from now on"), added);
  log_patterns (reloader, _ ("the mask [%s] %s has ended"), removed);
}

static void
add_patterns (const HwReloader *reloader, const GPtrArray *patterns)
{
  g_autoptr (GPtrArray) before = hw_masking_ref_patterns (reloader->masking);
  g_autoptr (GPtrArray) both = hw_patterns_unite (patterns, before);

  put_in_force (reloader, both);
}

static gboolean
has_settings (const HwConfig *config)
{
  g_auto (GStrv) groups = g_key_file_get_groups (config->file, NULL);

  for (GStrv group = groups; *group != NULL; group++)
    if (!g_str_has_prefix (*group, "masking"))
      return TRUE;
  return FALSE;
}

/* It refuses whatever would stop a start, such as a group whose name is misspelt. */
static GPtrArray *
load_patterns (HwReloader *reloader, GError **error)
{
  g_autoptr (HwConfig) config = hw_config_load (reloader->path, error);

  if (config == NULL
      || !hw_declarations_check_config (reloader->masking->server->registry->declarations, config,
                                        error))
    return NULL;
  reloader->has_settings = has_settings (config);
  return hw_patterns_read (config, error);
}

static void
forget_text (HwReloader *reloader)
{
  g_clear_pointer (&reloader->text, g_free);
  g_clear_pointer (&reloader->wanted, g_ptr_array_unref);
}

static gint64
measure_age (const char *path)
{
  GStatBuf file;

  if (g_stat (path, &file) != 0)
    return 0;
  return MAX (0, g_get_real_time () - file.st_ctim.tv_sec * G_TIME_SPAN_SECOND
                     - file.st_ctim.tv_nsec / 1000);
}

/* Takes @text, which differs from what was seen before. */
static void
consider (HwReloader *reloader, char *text)
{
  g_autoptr (GError) error = NULL;

  forget_text (reloader);
  reloader->text = text;
  reloader->since =
      g_get_monotonic_time () - (reloader->starting ? measure_age (reloader->path) : 0);
  reloader->wanted = load_patterns (reloader, &error);
  if (reloader->wanted == NULL)
    complain (reloader, error->message);
  else
    add_patterns (reloader, reloader->wanted);
}

static gboolean
lacks_patterns (const HwReloader *reloader)
{
  g_autoptr (GPtrArray) in_force = hw_masking_ref_patterns (reloader->masking);
  g_autoptr (GPtrArray) lacking = hw_patterns_subtract (in_force, reloader->wanted);

  return lacking->len > 0;
}

/* The file may have been another for just the moment in which its patterns were read. */
static gboolean
still_wants_the_same (HwReloader *reloader)
{
  g_autoptr (GPtrArray) again = load_patterns (reloader, NULL);
  g_autoptr (GPtrArray) more =
      again != NULL ? hw_patterns_subtract (again, reloader->wanted) : NULL;

  return more != NULL && more->len == 0;
}

typedef enum {
  VERDICT_WHOLE,
  VERDICT_TOO_SOON,
  VERDICT_FLAWED
} Verdict;

static Verdict
judge_removal (HwReloader *reloader)
{
  const char *flaw = find_flaw (reloader);
  gboolean doubtful = is_doubtful (reloader);

  if (flaw != NULL) {
    complain (reloader, flaw);
    return VERDICT_FLAWED;
  }
  if (g_get_monotonic_time () - reloader->since >= (doubtful ? DOUBTFUL_SETTLING : SETTLING))
    return VERDICT_WHOLE;
  if (doubtful)
    complain (reloader, _ ("it may be unfinished, and is taken for whole only in a few seconds"));
  return VERDICT_TOO_SOON;
}

static void
settle (HwReloader *reloader)
{
  g_autoptr (GPtrArray) wanted = g_steal_pointer (&reloader->wanted);

  put_in_force (reloader, wanted);
  g_free (reloader->settled);
  reloader->settled = g_strdup (reloader->text);
  take_outline (reloader, (HwOutline){ reloader->has_settings, ends_line (reloader->text) });
  g_clear_pointer (&reloader->complaint, g_free);
}

static Verdict
check (HwReloader *reloader)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = read_text (reloader->path, &error);
  g_autoptr (GPtrArray) in_force = hw_masking_ref_patterns (reloader->masking);
  Verdict verdict;

  if (text == NULL) {
    forget_text (reloader);
    if (in_force->len > 0 || error->code != G_FILE_ERROR_NOENT)
      complain (reloader, error->message);
    return VERDICT_FLAWED;
  }
  if (g_strcmp0 (text, reloader->text) != 0)
    consider (reloader, g_steal_pointer (&text));
  if (reloader->wanted == NULL)
    return VERDICT_FLAWED;
  verdict = lacks_patterns (reloader) ? judge_removal (reloader) : VERDICT_WHOLE;
  if (verdict != VERDICT_WHOLE)
    return verdict;
  if (!still_wants_the_same (reloader)) {
    forget_text (reloader);
    return VERDICT_TOO_SOON;
  }
  settle (reloader);
  return VERDICT_WHOLE;
}

void
hw_reloader_check (HwReloader *reloader)
{
  check (reloader);
}

static char *
join_texts (const GPtrArray *patterns)
{
  GString *texts = g_string_new (NULL);

  for (guint i = 0; i < patterns->len; i++)
    g_string_append_printf (texts, "%s\n", ((const HwPattern *) patterns->pdata[i])->text);
  return g_string_free (texts, FALSE);
}

/* An empty file is not waited for, so that it holds up no command. The masks stay meanwhile. */
static void
await_verdict (HwReloader *reloader)
{
  gint64 deadline = g_get_monotonic_time () + DOUBTFUL_SETTLING + SETTLING;

  while (check (reloader) == VERDICT_TOO_SOON && g_get_monotonic_time () < deadline) {
    if (reloader->text != NULL && is_blank (reloader->text))
      return;
    g_usleep (START_PAUSE);
  }
}

static HwOutline
read_outline (const HwConfig *config)
{
  g_autofree char *text = read_text (config->path, NULL);

  return (HwOutline){ has_settings (config), text == NULL || ends_line (text) };
}

/* A process may start in the very moment in which the file is being saved. So it begins with the
 * patterns that the home last had, and lets go of them by the same rules as one that runs. */
static void
begin (HwReloader *reloader, const GPtrArray *configured, GPtrArray *remembered)
{
  g_autoptr (GPtrArray) lacking = hw_patterns_subtract (remembered, configured);

  reloader->settled = join_texts (lacking);
  reloader->starting = TRUE;
  hw_masking_put_patterns (reloader->masking, remembered);
  add_patterns (reloader, configured);
  if (lacking->len > 0)
    await_verdict (reloader);
  else
    take_outline (reloader, read_outline (reloader->masking->server->config));
  reloader->starting = FALSE;
}

HwReloader *
hw_reloader_new (HwMasking *masking, GError **error)
{
  const HwConfig *config = masking->server->config;
  g_autoptr (GPtrArray) configured = hw_patterns_read (config, error);
  g_autoptr (GPtrArray) remembered = NULL;
  HwReloader *reloader;

  if (configured == NULL)
    return NULL;
  reloader = g_new0 (HwReloader, 1);
  /* If it is damaged, each use of a project with masks is refused, and says so. */
  remembered =
      hw_memory_recall_patterns (masking->server, &reloader->outline, NULL) ?: hw_patterns_new ();
  reloader->masking = masking;
  reloader->path = config->path;
  begin (reloader, configured, remembered);
  return reloader;
}

void
hw_reloader_free (HwReloader *reloader)
{
  forget_text (reloader);
  g_free (reloader->settled);
  g_free (reloader->complaint);
  g_free (reloader);
}
