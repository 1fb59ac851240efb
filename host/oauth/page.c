/* Fills in a template, and sends it under a policy that allows its style and nothing else. */
#include "oauth/page.h"
#include "host-resources.h"
#include "private/resource-private.h"

#include <sodium.h>

typedef struct Scope {
  const HwJson *values;
  const struct Scope *outer;
} Scope;

static const char *
get_file (const char *file)
{
  return hw_resource_get_text (host_get_resource (), "/org/howdah/host/pages", file);
}

static const HwJson *
look_up (const Scope *scope, const char *name)
{
  while (scope != NULL && hw_json_get (scope->values, name) == NULL)
    scope = scope->outer;
  return scope != NULL ? hw_json_get (scope->values, name) : NULL;
}

static guint
count_showings (const HwJson *value)
{
  if (hw_json_kind (value) == HW_JSON_ARRAY)
    return hw_json_length (value);
  return hw_json_kind (value) == HW_JSON_BOOLEAN ? hw_json_as_boolean (value) : value != NULL;
}

static void
fill (GString *page, const char *text, const char *end, const Scope *scope)
{
  for (const char *tag; (tag = g_strstr_len (text, end - text, "{{")) != NULL;) {
    gboolean is_section = tag[2] == '#' || tag[2] == '^';
    const char *start = tag + 2 + is_section, *inner = strstr (start, "}}") + 2;
    g_autofree char *name = g_strndup (start, (gsize) (inner - 2 - start));
    g_autofree char *closing = g_strconcat ("{{/", name, "}}", NULL);
    const char *inner_end = is_section ? strstr (inner, closing) : NULL;
    const HwJson *value = look_up (scope, name);
    g_autofree char *escaped = g_markup_escape_text (hw_json_as_string (value) ?: "", -1);

    g_string_append_len (page, text, tag - text);
    if (!is_section)
      g_string_append (page, escaped);
    else if (tag[2] == '^' && count_showings (value) == 0)
      fill (page, inner, inner_end, scope);
    for (guint i = 0; tag[2] == '#' && i < count_showings (value); i++)
      fill (
          page, inner, inner_end,
          &(Scope){ hw_json_kind (value) == HW_JSON_ARRAY ? hw_json_at (value, i) : value, scope });
    text = is_section ? inner_end + strlen (closing) : inner;
  }
  g_string_append_len (page, text, end - text);
}

/* Browsers hold every redirect after a form against form-action, the client's own included. */
static char *
dup_policy (const char *style, gboolean leaves_site)
{
  guchar hash[crypto_hash_sha256_BYTES];
  g_autofree char *encoded = NULL;

  crypto_hash_sha256 (hash, (const guchar *) style, strlen (style));
  encoded = g_base64_encode (hash, sizeof hash);
  return g_strdup_printf (
      "default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; frame-ancestors 'none'%s",
      encoded, leaves_site ? "" : "; form-action 'self'");
}

void
hw_page_show (HwVisit *visit, guint status, const char *file, HwJson *values)
{
  g_autoptr (HwJson) owned = values;
  const char *style = get_file ("style.css"), *template = get_file (file);
  g_autofree char *policy = dup_policy (style, hw_json_get_boolean (values, "leaves_site"));

  hw_json_set_string (values, "base", visit->base);
  visit->status = status;
  g_string_append_printf (visit->body, "%s<style>%s</style>\n", get_file ("head.html"), style);
  fill (visit->body, template, template + strlen (template), &(Scope){ values, NULL });
  hw_exchange_set_header (visit->exchange, "Content-Type", "text/html; charset=utf-8");
  hw_exchange_set_header (visit->exchange, "Content-Security-Policy", policy);
  hw_exchange_set_header (visit->exchange, "X-Frame-Options", "DENY");
  /* With no-referrer, a form's Origin would be null. */
  hw_exchange_set_header (visit->exchange, "Referrer-Policy", "same-origin");
}
