/* Connection URLs. They hold passwords, so no error here quotes one, or lets libpq do so. */
#include "internal.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PQconninfoOption, PQconninfoFree)

/* With a bare @ or / in the password, libpq takes part of it for the host or the database, and
 * would print that part when the connection fails. */
static gboolean
has_stray_delimiter (const char *url)
{
  const char *authority, *last_at, *query;

  if (!g_str_has_prefix (url, "postgres://") && !g_str_has_prefix (url, "postgresql://"))
    return FALSE;
  authority = strstr (url, "//") + 2;
  query = strchr (authority, '?');
  last_at = query != NULL && strchr (query, '=') != NULL
                ? memrchr (authority, '@', (gsize) (query - authority))
                : strrchr (authority, '@');
  return last_at != NULL && authority + strcspn (authority, "@/") < last_at;
}

static PQconninfoOption *
parse (const char *url, GError **error)
{
  PQconninfoOption *options = has_stray_delimiter (url) ? NULL : PQconninfoParse (url, NULL);

  if (options == NULL)
    hw_fail (error, "CONNECTION_URL_INVALID",
             "Use postgresql://USER:PASSWORD@HOST:PORT/DATABASE with libpq's options only, and "
             "percent-encode any @ / ? # % or space in the password.",
             "the connection URL cannot be read");
  return options;
}

gboolean
hw_url_check (const char *url, GError **error)
{
  g_autoptr (PQconninfoOption) options = parse (url, error);

  return options != NULL;
}

HwJson *
hw_url_describe (const char *url, GError **error)
{
  g_autoptr (PQconninfoOption) options = parse (url, error);
  HwJson *description = options != NULL ? hw_json_new_object () : NULL;

  for (const PQconninfoOption *option = options; option != NULL && option->keyword != NULL;
       option++)
    if (option->val != NULL && *option->val != '\0' && *option->dispchar == '\0'
        && g_utf8_validate (option->val, -1, NULL))
      hw_json_set_string (description, option->keyword, option->val);
  return description;
}

static void
move_part (GString *url, GTree *parts, const char *before, const char *keyword, const char *allowed)
{
  const char *value = g_tree_lookup (parts, keyword);

  if (value == NULL)
    return;
  g_string_append (url, before);
  g_string_append_uri_escaped (url, value, allowed, FALSE);
  g_tree_remove (parts, keyword);
}

static gboolean
append_option (gpointer keyword, gpointer value, gpointer data)
{
  GString *url = data;

  g_string_append_printf (url, "%c%s=", strchr (url->str, '?') != NULL ? '&' : '?',
                          (char *) keyword);
  g_string_append_uri_escaped (url, value, NULL, FALSE);
  return FALSE;
}

/* Other drivers read URLs too, so each part goes to its usual place where it can. */
static char *
format_url (GTree *parts)
{
  GString *url = g_string_new ("postgresql://");
  const char *host = g_tree_lookup (parts, "host");

  if (g_tree_lookup (parts, "user") != NULL) {
    move_part (url, parts, "", "user", NULL);
    move_part (url, parts, ":", "password", NULL);
    g_string_append_c (url, '@');
  }
  if (host != NULL && strpbrk (host, ",/:@") == NULL) {
    move_part (url, parts, "", "host", NULL);
    move_part (url, parts, ":", "port", NULL);
  }
  g_string_append_c (url, '/');
  move_part (url, parts, "", "dbname", NULL);
  g_tree_foreach (parts, append_option, url);
  return g_string_free (url, FALSE);
}

char *
hw_url_change (const char *base, GError **error, ...)
{
  g_autoptr (PQconninfoOption) options = parse (base != NULL ? base : "", error);
  g_autoptr (GTree) parts = g_tree_new ((GCompareFunc) strcmp);
  va_list changes;

  if (options == NULL)
    return NULL;
  for (const PQconninfoOption *option = options; option->keyword != NULL; option++)
    if (option->val != NULL)
      g_tree_insert (parts, option->keyword, option->val);

  va_start (changes, error);
  for (char *keyword = va_arg (changes, char *); keyword != NULL;
       keyword = va_arg (changes, char *)) {
    char *value = va_arg (changes, char *);

    if (value != NULL)
      g_tree_insert (parts, keyword, value);
  }
  va_end (changes);
  return format_url (parts);
}

char *
hw_url_split (const char *url, char **password, GError **error)
{
  g_autoptr (PQconninfoOption) options = parse (url, error);
  g_autoptr (GTree) parts = g_tree_new ((GCompareFunc) strcmp);

  *password = NULL;
  if (options == NULL)
    return NULL;
  for (const PQconninfoOption *option = options; option->keyword != NULL; option++)
    if (strcmp (option->keyword, "password") == 0)
      *password = g_strdup (option->val);
    else if (option->val != NULL && *option->dispchar != '*')
      g_tree_insert (parts, option->keyword, option->val);
  return format_url (parts);
}

static gboolean
stands_alone (const PQconninfoOption *options)
{
  static const char *const harmless[] = { "port",
                                          "user",
                                          "dbname",
                                          "sslmode",
                                          "sslsni",
                                          "options",
                                          "target_session_attrs",
                                          "channel_binding",
                                          "connect_timeout",
                                          "application_name",
                                          NULL };
  guint essentials = 0;

  for (const PQconninfoOption *option = options; option->keyword != NULL; option++) {
    if (option->val == NULL || g_strv_contains (harmless, option->keyword))
      continue;
    if (strcmp (option->keyword, "host") == 0
            ? !g_regex_match_simple ("^[^/@,]+(,[^/@,]+)*$", option->val, G_REGEX_RAW, 0)
            : strcmp (option->keyword, "password") != 0 || *option->val == '\0')
      return FALSE;
    essentials++;
  }
  return essentials == 2;
}

const char *
hw_call_get_url (HwCall *call, const char *name, GError **error)
{
  const char *url = hw_call_get_string (call, name);
  g_autoptr (PQconninfoOption) options = NULL;

  if (hw_call_get_remote_caller (call) == NULL)
    return url;
  options = parse (url, error);
  if (options == NULL)
    return NULL;
  if (stands_alone (options))
    return url;
  hw_fail_field (error, "CONNECTION_URL_INVALID", name,
                 "Use postgresql://USER:PASSWORD@HOST:PORT/DATABASE. A socket, a service or a "
                 "certificate file can be given only on the server's command line.",
                 "the URL needs a host and a password, and must name nothing of the server's own");
  return NULL;
}

gboolean
hw_url_ping (const char *url)
{
  const char *const keywords[] = { "connect_timeout", "dbname", NULL };
  const char *const values[] = { "2", url, NULL };

  return PQpingParams (keywords, values, TRUE) == PQPING_OK;
}
