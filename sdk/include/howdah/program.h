/* Runs another program: with no shell, no inherited descriptor, and no variable but those that are
 * set here. It gets a process group of its own, of which nothing outlives the run. */
#pragma once

#include <howdah/types.h>
#include <sys/types.h>

G_BEGIN_DECLS

/**
 * HwProgram:
 *
 * A program to run once, and afterwards how it ended.
 *
 * Since: 1.1
 */
typedef struct HwProgram HwProgram;

/**
 * HwProgramStream:
 *
 * Since: 1.1
 */
typedef enum {
  HW_PROGRAM_OUTPUT,
  HW_PROGRAM_ERRORS,
} HwProgramStream;

/**
 * hw_program_new:
 * @name: a path, or a name to look for on the PATH that hw_program_set_variable() gives
 *
 * Returns: (transfer full): a program that has not run yet
 * Since: 1.1
 */
HW_API HwProgram *hw_program_new (const char *name);

/**
 * hw_program_free:
 * @program: (transfer full) (nullable): a program
 *
 * Since: 1.1
 */
HW_API void hw_program_free (HwProgram *program);

/**
 * hw_program_add:
 * @...: arguments, ending in NULL
 *
 * Since: 1.1
 */
HW_API void hw_program_add (HwProgram *program, ...) G_GNUC_NULL_TERMINATED;

/**
 * hw_program_set_variable:
 * @value: (nullable): NULL sets nothing
 *
 * Since: 1.1
 */
HW_API void hw_program_set_variable (HwProgram *program, const char *name, const char *value);

/**
 * hw_program_set_folder:
 *
 * Since: 1.1
 */
HW_API void hw_program_set_folder (HwProgram *program, const char *folder);

/**
 * hw_program_set_input:
 * @text: (nullable): all that it gets to read
 *
 * Since: 1.1
 */
HW_API void hw_program_set_input (HwProgram *program, const char *text);

/**
 * hw_program_set_account:
 *
 * Only root can run it as another account. The program then cannot gain privileges, for example
 * through a setuid file, unless you call hw_program_allow_privileges().
 *
 * Since: 1.1
 */
HW_API void hw_program_set_account (HwProgram *program, uid_t user, gid_t group);

/**
 * hw_program_allow_privileges:
 *
 * Lets a program that runs as another account gain privileges, as it could if that account had
 * started it. Use it only for a program that you trust, such as one of PostgreSQL's own.
 *
 * Since: 1.2
 */
HW_API void hw_program_allow_privileges (HwProgram *program);

/**
 * hw_program_keep:
 * @bytes: how much of each stream is kept; by default a mebibyte
 * @end: whether that is its end, and not its beginning
 *
 * Since: 1.1
 */
HW_API void hw_program_keep (HwProgram *program, gsize bytes, gboolean end);

/**
 * hw_program_run:
 * @deadline: when it is killed, as g_get_monotonic_time() counts
 *
 * Returns: FALSE if it could not be started or was cancelled; how it ended is no failure
 * Since: 1.1
 */
HW_API gboolean hw_program_run (HwProgram *program, gint64 deadline, GCancellable *cancellable,
                                GError **error);

/**
 * hw_program_get_status:
 *
 * Returns: its exit status, or -1 if it was killed
 * Since: 1.1
 */
HW_API int hw_program_get_status (const HwProgram *program);

/**
 * hw_program_has_timed_out:
 *
 * Returns: whether it was killed at the deadline
 * Since: 1.1
 */
HW_API gboolean hw_program_has_timed_out (const HwProgram *program);

/**
 * hw_program_dup_text:
 * @cut: (out) (optional): whether it wrote more than was kept
 *
 * Returns: (transfer full): what it wrote, made valid UTF-8
 * Since: 1.1
 */
HW_API char *hw_program_dup_text (const HwProgram *program, HwProgramStream stream, gboolean *cut);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwProgram, hw_program_free)

G_END_DECLS
