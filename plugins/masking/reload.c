/* Follows the masks of howdah.conf while it changes.
 *
 * A new pattern holds at once. A missing one is another matter, since a file that is being saved
 * lacks patterns too: it ends only when the file looks whole and has stayed as it is for a while.
 * The file is read again rather than watched, which works however it is replaced or mounted. */
#include "masking.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define SETTLING G_TIME_SPAN_SECOND
/* For a file that may be whole, but ends as an unfinished one would. */
#define DOUBTFUL_SETTLING (5 * G_TIME_SPAN_SECOND)
#define START_PAUSE (50 * G_TIME_SPAN_MILLISECOND)
#define WORD_ENDS "=;, \t\r\n"

struct Reloader {
  Masking *masking;
  const char *path;
  gboolean starting;

  /* The last file whose patterns were taken as they stood. */
  char *settled;
  FileTraits traits;

  /* The file as it was last seen. */
  char *text;
  gint64 since;
  GPtrArray *wanted; /* NULL if there is nothing to wait for */
  gboolean has_settings;
  char *last_warning;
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
find_flaw (const Reloader *reloader)
{
  if (is_blank (reloader->text) && reloader->traits.has_settings)
    return _ ("it is empty; if that is meant, put a # comment in it");
  if (breaks_off (reloader->text, reloader->settled))
    return _ ("it seems to be cut short; if it is whole, end it with a line break");
  if (is_being_written (reloader->path))
    return _ ("a program is still writing it");
  return NULL;
}

static gboolean
is_doubtful (const Reloader *reloader)
{
  const char *text = reloader->text;

  return is_blank (text) || (reloader->traits.ends_line && !ends_line (text))
         || g_regex_match_simple ("(^|\\n)\\s*\\[masking[^]]*]\\s*(columns\\s*=\\s*)?\\z", text,
                                  G_REGEX_RAW, 0);
}

static void
warn_once (Reloader *reloader, const char *reason)
{
  if (g_strcmp0 (reloader->last_warning, reason) == 0)
    return;
  g_free (reloader->last_warning);
  reloader->last_warning = g_strdup (reason);
  g_warning (_ ("the masks stay as they are, since howdah.conf cannot be used: %s"), reason);
}

static void
log_patterns (const Reloader *reloader, const char *format, const GPtrArray *patterns)
{
  for (guint i = 0; !reloader->starting && i < patterns->len; i++) {
    const Pattern *pattern = patterns->pdata[i];

    g_message (format, pattern->group, pattern->text);
  }
}

static void
save_patterns (const Reloader *reloader, const GPtrArray *patterns)
{
  g_autoptr (GError) error = NULL;

  if (!storage_save_patterns (reloader->masking, patterns, &error))
    g_warning (_ ("the masks could not be noted in the home: %s"), error->message);
}

static void
save_traits (Reloader *reloader, FileTraits traits)
{
  g_autoptr (GError) error = NULL;

  reloader->traits = traits;
  if (!storage_save_traits (reloader->masking, traits, &error))
    g_warning (_ ("the masks could not be noted in the home: %s"), error->message);
}

static void
put_in_force (const Reloader *reloader, GPtrArray *patterns)
{
  g_autoptr (GPtrArray) before = masking_ref_patterns (reloader->masking);
  g_autoptr (GPtrArray) added = patterns_subtract (patterns, before);
  g_autoptr (GPtrArray) removed = patterns_subtract (before, patterns);

  if (added->len + removed->len == 0)
    return;
  masking_put_patterns (reloader->masking, patterns);
  save_patterns (reloader, patterns);
  log_patterns (reloader, _ ("the mask [%s] %s holds from now on"), added);
  log_patterns (reloader, _ ("the mask [%s] %s has ended"), removed);
}

static void
add_patterns (const Reloader *reloader, const GPtrArray *patterns)
{
  g_autoptr (GPtrArray) before = masking_ref_patterns (reloader->masking);
  g_autoptr (GPtrArray) both = patterns_unite (patterns, before);

  put_in_force (reloader, both);
}

static gboolean
has_settings (const HwConfiguration *configuration)
{
  g_auto (GStrv) groups =
      g_key_file_get_groups (hw_configuration_get_key_file (configuration), NULL);

  for (GStrv group = groups; *group != NULL; group++)
    if (!g_str_has_prefix (*group, "masking"))
      return TRUE;
  return FALSE;
}

/* It refuses whatever would stop a start, such as a group whose name is misspelt. */
static GPtrArray *
load_patterns (Reloader *reloader, GError **error)
{
  g_autoptr (HwConfiguration) configuration =
      hw_configuration_read (reloader->masking->host, error);

  if (configuration == NULL)
    return NULL;
  reloader->has_settings = has_settings (configuration);
  return patterns_read (configuration, error);
}

static void
forget_text (Reloader *reloader)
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
load_new_text (Reloader *reloader, char *text)
{
  g_autoptr (GError) error = NULL;

  forget_text (reloader);
  reloader->text = text;
  reloader->since =
      g_get_monotonic_time () - (reloader->starting ? measure_age (reloader->path) : 0);
  reloader->wanted = load_patterns (reloader, &error);
  if (reloader->wanted == NULL)
    warn_once (reloader, error->message);
  else
    add_patterns (reloader, reloader->wanted);
}

static gboolean
lacks_patterns (const Reloader *reloader)
{
  g_autoptr (GPtrArray) in_force = masking_ref_patterns (reloader->masking);
  g_autoptr (GPtrArray) lacking = patterns_subtract (in_force, reloader->wanted);

  return lacking->len > 0;
}

/* The file may have been another for just the moment in which its patterns were read. */
static gboolean
rereads_the_same (Reloader *reloader)
{
  g_autoptr (GPtrArray) again = load_patterns (reloader, NULL);
  g_autoptr (GPtrArray) more = again != NULL ? patterns_subtract (again, reloader->wanted) : NULL;

  return more != NULL && more->len == 0;
}

typedef enum {
  FILE_WHOLE,
  FILE_UNSETTLED,
  FILE_FLAWED
} FileState;

static FileState
check_removal (Reloader *reloader)
{
  const char *flaw = find_flaw (reloader);
  gboolean doubtful = is_doubtful (reloader);

  if (flaw != NULL) {
    warn_once (reloader, flaw);
    return FILE_FLAWED;
  }
  if (g_get_monotonic_time () - reloader->since >= (doubtful ? DOUBTFUL_SETTLING : SETTLING))
    return FILE_WHOLE;
  if (doubtful)
    warn_once (reloader, _ ("it may be unfinished, and is taken for whole only in a few seconds"));
  return FILE_UNSETTLED;
}

static void
settle (Reloader *reloader)
{
  g_autoptr (GPtrArray) wanted = g_steal_pointer (&reloader->wanted);

  put_in_force (reloader, wanted);
  g_free (reloader->settled);
  reloader->settled = g_strdup (reloader->text);
  save_traits (reloader, (FileTraits){ reloader->has_settings, ends_line (reloader->text) });
  g_clear_pointer (&reloader->last_warning, g_free);
}

static FileState
check (Reloader *reloader)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = read_text (reloader->path, &error);
  g_autoptr (GPtrArray) in_force = masking_ref_patterns (reloader->masking);
  FileState state;

  if (text == NULL) {
    forget_text (reloader);
    if (in_force->len > 0 || error->code != G_FILE_ERROR_NOENT)
      warn_once (reloader, error->message);
    return FILE_FLAWED;
  }
  if (g_strcmp0 (text, reloader->text) != 0)
    load_new_text (reloader, g_steal_pointer (&text));
  if (reloader->wanted == NULL)
    return FILE_FLAWED;
  state = lacks_patterns (reloader) ? check_removal (reloader) : FILE_WHOLE;
  if (state != FILE_WHOLE)
    return state;
  if (!rereads_the_same (reloader)) {
    forget_text (reloader);
    return FILE_UNSETTLED;
  }
  settle (reloader);
  return FILE_WHOLE;
}

void
reloader_check (Reloader *reloader)
{
  check (reloader);
}

static char *
join_texts (const GPtrArray *patterns)
{
  GString *texts = g_string_new (NULL);

  for (guint i = 0; i < patterns->len; i++)
    g_string_append_printf (texts, "%s\n", ((const Pattern *) patterns->pdata[i])->text);
  return g_string_free (texts, FALSE);
}

/* An empty file is not waited for, so that it holds up no command. The masks stay meanwhile. */
static void
wait_until_settled (Reloader *reloader)
{
  gint64 deadline = g_get_monotonic_time () + DOUBTFUL_SETTLING + SETTLING;

  while (check (reloader) == FILE_UNSETTLED && g_get_monotonic_time () < deadline) {
    if (reloader->text != NULL && is_blank (reloader->text))
      return;
    g_usleep (START_PAUSE);
  }
}

static FileTraits
read_traits (const HwConfiguration *configuration)
{
  g_autofree char *text = read_text (hw_configuration_get_path (configuration), NULL);

  return (FileTraits){ has_settings (configuration), text == NULL || ends_line (text) };
}

/* A process may start in the very moment in which the file is being saved. So it begins with the
 * patterns that the home last had, and lets go of them by the same rules as one that runs. */
static void
begin (Reloader *reloader, const GPtrArray *configured, GPtrArray *stored)
{
  g_autoptr (GPtrArray) lacking = patterns_subtract (stored, configured);

  reloader->settled = join_texts (lacking);
  reloader->starting = TRUE;
  masking_put_patterns (reloader->masking, stored);
  add_patterns (reloader, configured);
  if (lacking->len > 0)
    wait_until_settled (reloader);
  else
    save_traits (reloader, read_traits (hw_host_get_configuration (reloader->masking->host)));
  reloader->starting = FALSE;
}

Reloader *
reloader_new (Masking *masking, GError **error)
{
  const HwConfiguration *configuration = hw_host_get_configuration (masking->host);
  g_autoptr (GPtrArray) configured = patterns_read (configuration, error);
  g_autoptr (GPtrArray) stored = NULL;
  Reloader *reloader;

  if (configured == NULL)
    return NULL;
  reloader = g_new0 (Reloader, 1);
  /* If it is damaged, each use of a project with masks is refused, and says so. */
  stored = storage_load_patterns (masking, &reloader->traits, NULL) ?: patterns_new ();
  reloader->masking = masking;
  reloader->path = hw_configuration_get_path (configuration);
  begin (reloader, configured, stored);
  return reloader;
}

void
reloader_free (Reloader *reloader)
{
  forget_text (reloader);
  g_free (reloader->settled);
  g_free (reloader->last_warning);
  g_free (reloader);
}
