/* Errors with a contract code, a hint and details. */
#include "private/error-private.h"

#include <howdah/json.h>

typedef struct {
  char *code;
  char *variant;
  char *hint;
  HwJson *details;
  HwJson *held;
  gboolean retryable;
} HwErrorPrivate;

static void
hw_error_private_init (HwErrorPrivate *extension)
{
  *extension = (HwErrorPrivate){ 0 };
}

static void
hw_error_private_copy (const HwErrorPrivate *source, HwErrorPrivate *copy)
{
  copy->code = g_strdup (source->code);
  copy->variant = g_strdup (source->variant);
  copy->hint = g_strdup (source->hint);
  copy->details = source->details != NULL ? hw_json_copy (source->details) : NULL;
  copy->held = source->held != NULL ? hw_json_copy (source->held) : NULL;
  copy->retryable = source->retryable;
}

static void
hw_error_private_clear (HwErrorPrivate *extension)
{
  g_free (extension->code);
  g_free (extension->variant);
  g_free (extension->hint);
  hw_json_free (extension->details);
  hw_json_free (extension->held);
}

G_DEFINE_EXTENDED_ERROR (HwError, hw_error)

static const HwErrorPrivate *
read_extension (const GError *error)
{
  static const HwErrorPrivate none = { 0 };

  return error != NULL && error->domain == HW_ERROR ? hw_error_get_private (error) : &none;
}

/* An error of another domain becomes one of ours, so that it can carry a code and a hint. */
static HwErrorPrivate *
edit_extension (GError **error)
{
  if (error == NULL || *error == NULL)
    return NULL;
  if ((*error)->domain != HW_ERROR) {
    g_autoptr (GError) foreign = g_steal_pointer (error);

    hw_fail (error, hw_error_get_code (foreign), NULL, "%s", foreign->message);
  }
  return hw_error_get_private (*error);
}

static void
replace (char **text, char *replacement)
{
  g_free (*text);
  *text = replacement;
}

static void G_GNUC_PRINTF (4, 0) raise_error (GError **error, const char *code, const char *hint,
                                              const char *format, va_list arguments)
{
  GError *raised;
  HwErrorPrivate *extension;

  if (error == NULL)
    return;
  raised = g_error_new_valist (HW_ERROR, 0, format, arguments);
  extension = hw_error_get_private (raised);
  extension->code = g_strdup (code);
  extension->hint = g_strdup (hint);
  extension->retryable = g_strcmp0 (code, HW_CODE_UNAVAILABLE) == 0;
  g_propagate_error (error, raised);
}

gboolean
hw_fail (GError **error, const char *code, const char *hint, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  raise_error (error, code, hint, format, arguments);
  va_end (arguments);
  return FALSE;
}

gboolean
hw_fail_field (GError **error, const char *code, const char *field, const char *hint,
               const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  raise_error (error, code, hint, format, arguments);
  va_end (arguments);
  hw_error_set_detail (error, "field", hw_json_new_string (field));
  return FALSE;
}

void
hw_error_set_code (GError **error, const char *code)
{
  HwErrorPrivate *extension = edit_extension (error);

  if (extension != NULL)
    replace (&extension->code, g_strdup (code));
}

void
hw_error_set_variant (GError **error, const char *variant)
{
  HwErrorPrivate *extension = edit_extension (error);

  if (extension != NULL)
    replace (&extension->variant, g_strdup (variant));
}

void
hw_error_set_hint (GError **error, const char *format, ...)
{
  HwErrorPrivate *extension = edit_extension (error);
  va_list arguments;

  if (extension == NULL)
    return;
  va_start (arguments, format);
  replace (&extension->hint, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

void
hw_error_set_retryable (GError **error, gboolean retryable)
{
  HwErrorPrivate *extension = edit_extension (error);

  if (extension != NULL)
    extension->retryable = retryable;
}

static void
set_member (HwJson **object, const char *key, HwJson *value)
{
  if (object == NULL) {
    hw_json_free (value);
    return;
  }
  if (*object == NULL)
    *object = hw_json_new_object ();
  hw_json_set (*object, key, value);
}

void
hw_error_set_detail (GError **error, const char *key, HwJson *value)
{
  HwErrorPrivate *extension = edit_extension (error);

  set_member (extension != NULL ? &extension->details : NULL, key, value);
}

void
hw_error_remove_detail (GError **error, const char *key)
{
  HwErrorPrivate *extension = edit_extension (error);

  if (extension != NULL && extension->details != NULL)
    hw_json_free (hw_json_steal (extension->details, key));
}

void
hw_error_hold_detail (GError **error, const char *key, HwJson *value)
{
  HwErrorPrivate *extension = edit_extension (error);

  set_member (extension != NULL ? &extension->held : NULL, key, value);
}

const HwJson *
hw_error_release_details (GError **error)
{
  HwErrorPrivate *extension = edit_extension (error);
  const HwJson *held = extension != NULL ? extension->held : NULL;

  for (guint i = 0; i < hw_json_length (held); i++)
    set_member (&extension->details, hw_json_key_at (held, i), hw_json_copy (hw_json_at (held, i)));
  return held;
}

const char *
hw_error_get_code (const GError *error)
{
  const char *code = read_extension (error)->code;

  if (code != NULL)
    return code;
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? HW_CODE_CANCELLED
                                                                   : HW_CODE_INTERNAL;
}

gboolean
hw_error_is (const GError *error, const char *code)
{
  return error != NULL && strcmp (hw_error_get_code (error), code) == 0;
}

const char *
hw_error_get_variant (const GError *error)
{
  return read_extension (error)->variant;
}

const char *
hw_error_get_hint (const GError *error)
{
  return read_extension (error)->hint;
}

const HwJson *
hw_error_get_details (const GError *error)
{
  return read_extension (error)->details;
}

gboolean
hw_error_has_sqlstate (const GError *error, const char *prefix)
{
  const char *sqlstate = hw_json_get_string (hw_error_get_details (error), "sqlstate");

  return sqlstate != NULL && g_str_has_prefix (sqlstate, prefix);
}

HwJson *
hw_error_to_json (const GError *error)
{
  const HwErrorPrivate *extension = read_extension (error);
  HwJson *object = hw_json_new_object ();

  hw_json_set_string (object, "code", hw_error_get_code (error));
  hw_json_set_string (object, "message", error != NULL ? error->message : "no cause was given");
  hw_json_set_boolean (object, "retryable", extension->retryable);
  hw_json_set_string (object, "variant", extension->variant);
  if (extension->details != NULL)
    hw_json_set (object, "details", hw_json_copy (extension->details));
  hw_json_set_string (object, "hint",
                      extension->hint != NULL
                          ? extension->hint
                          : "If this persists, give the request_id to the server's operator.");
  return object;
}
