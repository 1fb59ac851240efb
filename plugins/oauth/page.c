/* Fills in a template, and sends it under a policy that allows its style and nothing else. */
#include "page.h"
#include "oauth-resources.h"

#include <sodium.h>

typedef struct Scope {
  const HwJson *values;
  const struct Scope *outer;
} Scope;

static void fill (GString *page, const char *text, const char *end, const Scope *scope);

/* A resource that is not compressed ends in NUL, and lasts as long as the plugin. */
static const char *
get_file (const char *file)
{
  g_autofree char *path = g_strconcat ("/org/howdah/plugins/oauth/pages/", file, NULL);
  g_autoptr (GBytes) bytes = g_resource_lookup_data (oauth_get_resource (), path, 0, NULL);

  return g_bytes_get_data (bytes, NULL);
}

static const HwJson *
look_up (const Scope *scope, const char *name)
{
  while (scope != NULL && hw_json_get (scope->values, name) == NULL)
    scope = scope->outer;
  return scope != NULL ? hw_json_get (scope->values, name) : NULL;
}

static guint
count_repeats (const HwJson *value)
{
  if (hw_json_kind (value) == HW_JSON_ARRAY)
    return hw_json_length (value);
  return hw_json_kind (value) == HW_JSON_BOOLEAN ? hw_json_as_boolean (value) : value != NULL;
}

static void
fill_section (GString *page, const char *text, const char *end, const HwJson *value,
              const Scope *outer)
{
  for (guint i = 0; i < count_repeats (value); i++) {
    Scope scope = { hw_json_kind (value) == HW_JSON_ARRAY ? hw_json_at (value, i) : value, outer };

    fill (page, text, end, &scope);
  }
}

/* Returns what follows the tag, or the section that it opens. */
static const char *
fill_tag (GString *page, const char *tag, const Scope *scope)
{
  gboolean is_section = tag[2] == '#' || tag[2] == '^';
  const char *name_start = tag + 2 + is_section;
  const char *name_end = strstr (name_start, "}}");
  const char *inner = name_end + 2;
  g_autofree char *name = g_strndup (name_start, (gsize) (name_end - name_start));
  g_autofree char *closing = g_strconcat ("{{/", name, "}}", NULL);
  const HwJson *value = look_up (scope, name);
  const char *inner_end;

  if (!is_section) {
    g_autofree char *escaped = g_markup_escape_text (hw_json_as_string (value) ?: "", -1);

    g_string_append (page, escaped);
    return inner;
  }
  inner_end = strstr (inner, closing);
  if (tag[2] == '#')
    fill_section (page, inner, inner_end, value, scope);
  else if (count_repeats (value) == 0)
    fill (page, inner, inner_end, scope);
  return inner_end + strlen (closing);
}

static void
fill (GString *page, const char *text, const char *end, const Scope *scope)
{
  while (text < end) {
    const char *tag = g_strstr_len (text, end - text, "{{") ?: end;

    g_string_append_len (page, text, tag - text);
    text = tag < end ? fill_tag (page, tag, scope) : end;
  }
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
page_show (Request *request, Status status, const char *file, HwJson *values)
{
  const char *style = get_file ("style.css");
  const char *template = get_file (file);
  g_autofree char *policy = dup_policy (style, hw_json_get_boolean (values, "leaves_site"));
  g_autoptr (GString) page = g_string_new (get_file ("head.html"));

  hw_json_set_string (values, "base", request->base);
  g_string_append_printf (page, "<style>%s</style>\n", style);
  fill (page, template, template + strlen (template), &(Scope){ values, NULL });

  hw_request_add_header (request->http, "Content-Security-Policy", policy);
  hw_request_add_header (request->http, "X-Frame-Options", "DENY");
  /* With no-referrer, a form's Origin would be null. */
  hw_request_add_header (request->http, "Referrer-Policy", "same-origin");
  hw_request_respond (request->http, status, "text/html; charset=utf-8", page->str,
                      (gssize) page->len);
}
