/* Makes and revokes bearer tokens. The store holds only their hashes. */
#include "admin.h"

#include <howdah/rights.h>

/* Lets secret scanners recognise one. */
#define TOKEN_PREFIX "howdah_"
#define TOKEN_LENGTH 52
#define LOCAL_MAKER "local"

/* Joins the scopes with commas, which none of them holds. */
static char *
parse_scopes (HwPlugin *plugin, const char *list, GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  const HwRightsInterface *rights = hw_host_get_interface (host, HW_RIGHTS_INTERFACE, 1);
  g_autoptr (HwJson) known = rights->list_scopes (host);
  g_autoptr (HwJson) scopes = hw_json_new_array ();
  g_autofree char *separated = g_strdelimit (g_strdup (list), " \t", ',');
  g_autoptr (HwJson) words = hw_split_items (separated);

  for (guint i = 0; i < hw_json_length (words); i++) {
    const char *word = hw_json_string_at (words, i);
    g_autofree char *scope =
        g_strconcat (g_str_has_prefix (word, "mcp:") ? "" : "mcp:", word, NULL);

    if (!hw_json_contains (known, scope)) {
      g_autofree char *listing = hw_json_join (known, ", ");

      hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("there is no scope \"%s\""), scope);
      hw_error_set_hint (error, _ ("Use those of an enabled plugin, or: %s."), listing);
      return NULL;
    }
    hw_json_append_string (scopes, scope);
  }
  return hw_json_join (scopes, ",");
}

static HwJson *
insert (HwPlugin *plugin, const char *id, const char *token, const TokenRights *rights,
        gboolean derived, GError **error)
{
  g_autofree char *hash = hw_hash_text (token);
  g_autofree char *scopes = NULL;
  g_autoptr (HwResult) added = NULL;

  if (rights->scopes != NULL) {
    scopes = parse_scopes (plugin, rights->scopes, error);
    if (scopes == NULL)
      return NULL;
  }
  added = hw_host_write_store (
      hw_plugin_get_host (plugin), NULL, hw_plugin_get_sql (plugin, "add-token.sql"),
      HW_PARAMETERS (id, hash, rights->name ?: id, rights->role, scopes, rights->project_id,
                     rights->read_only ? "t" : "f", derived ? "t" : "f", rights->member_id,
                     rights->maker_id ?: LOCAL_MAKER, rights->service ? "t" : "f"),
      error);
  if (added == NULL)
    return NULL;
  hw_host_audit (hw_plugin_get_host (plugin), &(HwAuditRecord){ .action = "token create",
                                                                .subject = id,
                                                                .project_id = rights->project_id });
  return hw_result_get_object (added, 0);
}

HwJson *
tokens_create (HwPlugin *plugin, const TokenRights *rights, GError **error)
{
  g_autofree char *id = hw_random_text ("t", ID_LENGTH);
  g_autofree char *token = hw_random_text (TOKEN_PREFIX, TOKEN_LENGTH);
  HwJson *created = insert (plugin, id, token, rights, FALSE, error);

  if (created == NULL)
    return NULL;
  hw_json_set_string (created, "token", token);
  return created;
}

/* Whoever can derive it holds the key file, and so has every database password already. */
static char *
derive_token (HwPlugin *plugin, const char *id, GError **error)
{
  g_autofree char *signature =
      hw_host_sign (hw_plugin_get_host (plugin), HW_SIGNING_KEY_TOKENS, id, error);

  if (signature == NULL)
    return NULL;
  return g_strdup_printf (TOKEN_PREFIX "%.*s", TOKEN_LENGTH, signature);
}

static char *
create_starter (HwPlugin *plugin, GError **error)
{
  static const TokenRights rights = { .name = "setup", .role = "developer" };
  g_autofree char *id = hw_random_text ("t", ID_LENGTH);
  g_autofree char *token = derive_token (plugin, id, error);
  g_autoptr (HwJson) created = NULL;

  if (token == NULL)
    return NULL;
  created = insert (plugin, id, token, &rights, TRUE, error);
  if (created == NULL)
    return NULL;
  return g_steal_pointer (&token);
}

char *
tokens_dup_starter (HwPlugin *plugin, GError **error)
{
  g_autoptr (HwJson) existing = store_list (
      plugin,
      "SELECT id FROM howdah.tokens WHERE derived AND revoked_at IS NULL ORDER BY created_at",
      HW_NO_PARAMETERS, error);

  if (existing == NULL)
    return NULL;
  if (hw_json_length (existing) == 0)
    return create_starter (plugin, error);
  return derive_token (plugin, hw_json_get_string (hw_json_at (existing, 0), "id"), error);
}

static gboolean
fail_no_token (GError **error)
{
  return hw_fail (error, "TOKEN_NOT_FOUND", _ ("`howdah token list` shows the ids."),
                  _ ("no token has that id"));
}

gboolean
tokens_revoke (HwPlugin *plugin, const char *id, GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  const HwRightsInterface *rights = hw_host_get_interface (host, HW_RIGHTS_INTERFACE, 1);
  g_autoptr (HwResult) revoked = NULL;

  if (!hw_host_has_store (host))
    return fail_no_token (error);
  revoked = hw_host_write_store (
      host, NULL,
      "UPDATE howdah.tokens SET revoked_at = coalesce (revoked_at, now ()) WHERE id = $1",
      HW_PARAMETERS (id), error);
  rights->forget_cached (host, FALSE);
  if (revoked == NULL)
    return FALSE;
  if (hw_result_count_affected (revoked) == 0)
    return fail_no_token (error);
  hw_host_audit (host, &(HwAuditRecord){ .action = "token revoke", .subject = id });
  rights->forget_cached (host, TRUE);
  return TRUE;
}
