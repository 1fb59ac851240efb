/* Errors that tell an agent what went wrong and what to do next. They are GErrors with a
 * contract code, a hint and details. A message is one lower-case clause; a hint is a sentence.
 * Howdah's own words never repeat a rejected value or a secret. Every function here accepts a NULL
 * @error. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_ERROR (hw_error_quark ())

/**
 * HW_CODE_AMBIGUOUS:
 *
 * The link broke during a commit, so nobody knows whether the change was made.
 *
 * Since: 1.0
 */
#define HW_CODE_AMBIGUOUS "OUTCOME_AMBIGUOUS"

/**
 * HW_CODE_CANCELLED:
 *
 * The client gave up, or the host is stopping.
 *
 * Since: 1.0
 */
#define HW_CODE_CANCELLED "REQUEST_CANCELLED"

/**
 * HW_CODE_CURSOR:
 *
 * The cursor is malformed, or belongs to another listing.
 *
 * Since: 1.0
 */
#define HW_CODE_CURSOR "CURSOR_INVALID"

/**
 * HW_CODE_DATABASE:
 *
 * PostgreSQL refused a statement. hw_error_has_sqlstate() tells why.
 *
 * Since: 1.0
 */
#define HW_CODE_DATABASE "DATABASE_ERROR"

/**
 * HW_CODE_INTERNAL:
 *
 * Howdah or a plugin is at fault, and the caller can do nothing about it.
 *
 * Since: 1.0
 */
#define HW_CODE_INTERNAL "MCP_INTERNAL_ERROR"

/**
 * HW_CODE_PRIVILEGED_LOGIN:
 *
 * The login can reach beyond its database, and the operator has not allowed that.
 *
 * Since: 1.2
 */
#define HW_CODE_PRIVILEGED_LOGIN "PRIVILEGED_LOGIN"

/**
 * HW_CODE_RESOURCE_NOT_FOUND:
 *
 * No resource has that URI.
 *
 * Since: 1.1
 */
#define HW_CODE_RESOURCE_NOT_FOUND "RESOURCE_NOT_FOUND"

/**
 * HW_CODE_TABLE_CHANGED:
 *
 * The table's columns are no longer as they were described.
 *
 * Since: 1.0
 */
#define HW_CODE_TABLE_CHANGED "TABLE_CHANGED"

/**
 * HW_CODE_TABLE_NOT_FOUND:
 *
 * No table or view has exactly that name.
 *
 * Since: 1.0
 */
#define HW_CODE_TABLE_NOT_FOUND "TABLE_NOT_FOUND"

/**
 * HW_CODE_TIMEOUT:
 *
 * A statement ran into a time limit.
 *
 * Since: 1.0
 */
#define HW_CODE_TIMEOUT "STATEMENT_TIMEOUT"

/**
 * HW_CODE_UNAVAILABLE:
 *
 * Something that the call needs, such as its database, cannot be reached. The same call may
 * succeed later.
 *
 * Since: 1.0
 */
#define HW_CODE_UNAVAILABLE "DEPENDENCY_UNAVAILABLE"

/**
 * HW_CODE_VALIDATION:
 *
 * An argument or a setting is not valid.
 *
 * Since: 1.0
 */
#define HW_CODE_VALIDATION "MCP_VALIDATION_ERROR"

/**
 * HW_CODE_VALUE:
 *
 * A value does not suit its column.
 *
 * Since: 1.0
 */
#define HW_CODE_VALUE "VALUE_INVALID"

/**
 * hw_error_quark:
 *
 * Returns: the domain of Howdah's errors
 * Since: 1.0
 */
HW_API GQuark hw_error_quark (void);

/**
 * hw_fail:
 * @code: such as "ROW_TARGET_NOT_FOUND"
 * @hint: (nullable): the next step
 *
 * Returns: FALSE, so that a handler can return it
 * Since: 1.0
 */
HW_API gboolean hw_fail (GError **error, const char *code, const char *hint, const char *format,
                         ...) G_GNUC_PRINTF (4, 5);

/**
 * hw_fail_field:
 * @field: the dotted path of the argument at fault, with `*` for a key that the caller chose
 *
 * Like hw_fail(), and sets `details.field`.
 *
 * Returns: FALSE
 * Since: 1.0
 */
HW_API gboolean hw_fail_field (GError **error, const char *code, const char *field,
                               const char *hint, const char *format, ...) G_GNUC_PRINTF (5, 6);

/**
 * hw_error_set_code:
 *
 * Gives an error from a lower layer the code that the tool's contract has for it.
 *
 * Since: 1.0
 */
HW_API void hw_error_set_code (GError **error, const char *code);

/**
 * hw_error_set_variant:
 *
 * Names the contract's variant of the code.
 *
 * Since: 1.0
 */
HW_API void hw_error_set_variant (GError **error, const char *variant);

/**
 * hw_error_set_hint:
 *
 * Replaces the hint.
 *
 * Since: 1.0
 */
HW_API void hw_error_set_hint (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/**
 * hw_error_set_retryable:
 *
 * Says whether the same call may succeed later. Only %HW_CODE_UNAVAILABLE starts out so.
 *
 * Since: 1.0
 */
HW_API void hw_error_set_retryable (GError **error, gboolean retryable);

/**
 * hw_error_set_detail:
 * @value: (transfer full): the detail
 *
 * Since: 1.0
 */
HW_API void hw_error_set_detail (GError **error, const char *key, HwJson *value);

/**
 * hw_error_get_code:
 *
 * Returns: (transfer none): the code; %HW_CODE_INTERNAL for an error of another domain
 * Since: 1.0
 */
HW_API const char *hw_error_get_code (const GError *error);

/**
 * hw_error_is:
 *
 * Returns: whether @error is set and has @code
 * Since: 1.0
 */
HW_API gboolean hw_error_is (const GError *error, const char *code);

/**
 * hw_error_get_hint:
 *
 * Returns: (transfer none) (nullable): the next step
 * Since: 1.0
 */
HW_API const char *hw_error_get_hint (const GError *error);

/**
 * hw_error_get_details:
 *
 * An error from PostgreSQL has `sqlstate`, and `constraint` and `column` where they are known.
 * It has PostgreSQL's `detail` and `hint` unless they could show a masked value, and its `position`
 * after hw_error_locate().
 *
 * Returns: (transfer none) (nullable): the details
 * Since: 1.0
 */
HW_API const HwJson *hw_error_get_details (const GError *error);

/**
 * hw_error_has_sqlstate:
 * @prefix: a whole SQLSTATE, or its class such as "23"
 *
 * Returns: whether PostgreSQL raised @error with such a state
 * Since: 1.0
 */
HW_API gboolean hw_error_has_sqlstate (const GError *error, const char *prefix);

/**
 * hw_error_to_json:
 *
 * Returns: (transfer full): `{code, message, retryable, variant?, details?, hint}`
 * Since: 1.0
 */
HW_API HwJson *hw_error_to_json (const GError *error);

G_END_DECLS
