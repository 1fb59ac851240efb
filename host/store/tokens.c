/* Makes and revokes bearer tokens. */
#include "store/tokens.h"
#include "loader/registry.h"
#include "pipeline/audit.h"
#include "store/directory.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

/* Lets secret scanners recognise one. */
#define TOKEN_PREFIX "howdah_"
#define TOKEN_LENGTH 52
#define ID_LENGTH 11

static gboolean
is_known_scope (const HwRegistry *registry, const char *scope)
{
  for (guint i = 0; i < registry->tools->len; i++)
    if (hw_tool_uses_scope (registry->tools->pdata[i], scope))
      return TRUE;
  return g_strv_contains (hw_contract_scopes, scope);
}

/* Joined by commas, which no scope holds. */
static char *
join_scopes (HwServer *server, const char *const *scopes, GError **error)
{
  g_autoptr (GString) joined = g_string_new (NULL);

  for (; *scopes != NULL; scopes++) {
    g_autofree char *scope =
        g_strconcat (g_str_has_prefix (*scopes, "mcp:") ? "" : "mcp:", *scopes, NULL);

    if (!is_known_scope (server->registry, scope)) {
      g_autofree char *known = g_strjoinv (", ", (GStrv) hw_contract_scopes);

      hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("there is no scope \"%s\""), scope);
      hw_error_set_hint (error, _ ("Use those of an enabled plugin, or: %s."), known);
      return NULL;
    }
    g_string_append_printf (joined, "%s%s", joined->len > 0 ? "," : "", scope);
  }
  return g_string_free (g_steal_pointer (&joined), FALSE);
}

static HwJson *
insert (HwServer *server, const char *id, const char *token, const HwTokenRights *rights,
        gboolean derived, GError **error)
{
  g_autofree char *hash = hw_hash_text (token);
  g_autofree char *scopes = NULL;
  g_autoptr (HwResult) result = NULL;

  if (rights->scopes != NULL && (scopes = join_scopes (server, rights->scopes, error)) == NULL)
    return NULL;
  result = hw_store_write (
      server->store, NULL,
      "INSERT INTO howdah.tokens (id, hash, name, role, scopes, project_id, read_only, derived,"
      " member_id, made_by, service)"
      " VALUES ($1, $2, $3, $4, string_to_array ($5, ','), $6, $7, $8, $9, $10, $11)"
      " RETURNING id, name, role, scopes, project_id, read_only, member_id, service",
      HW_PARAMETERS (id, hash, rights->name != NULL ? rights->name : id, rights->role, scopes,
                     rights->project_id, rights->read_only ? "t" : "f", derived ? "t" : "f",
                     rights->member_id, rights->maker_id ?: HW_LOCAL_CALLER,
                     rights->service ? "t" : "f"),
      error);
  if (result == NULL)
    return NULL;
  hw_audit_note_command (server, "token create", rights->project_id, id);
  return hw_result_get_object (result, 0);
}

HwJson *
hw_tokens_create (HwServer *server, const HwTokenRights *rights, GError **error)
{
  g_autofree char *id = hw_random_text ("t", ID_LENGTH);
  g_autofree char *token = hw_random_text (TOKEN_PREFIX, TOKEN_LENGTH);
  HwJson *created = insert (server, id, token, rights, FALSE, error);

  if (created != NULL)
    hw_json_set_string (created, "token", token);
  return created;
}

/* Whoever can derive it holds the key file, and so has every database password already. */
char *
hw_tokens_dup_starter (HwServer *server, GError **error)
{
  static const HwTokenRights rights = { .name = "setup", .role = "developer" };
  g_autoptr (HwJson) existing = hw_store_list (
      server->store,
      "SELECT id FROM howdah.tokens WHERE derived AND revoked_at IS NULL ORDER BY created_at",
      HW_NO_PARAMETERS, error);
  const char *known_id = hw_json_get_string (hw_json_at (existing, 0), "id");
  g_autofree char *id = known_id != NULL ? g_strdup (known_id) : hw_random_text ("t", ID_LENGTH);
  g_autofree char *signature =
      existing != NULL ? hw_secrets_sign (server->secrets, HW_KEY_TOKENS, id, error) : NULL;
  g_autofree char *token = NULL;
  g_autoptr (HwJson) created = NULL;

  if (signature == NULL)
    return NULL;
  token = g_strdup_printf (TOKEN_PREFIX "%.*s", TOKEN_LENGTH, signature);
  if (known_id == NULL && (created = insert (server, id, token, &rights, TRUE, error)) == NULL)
    return NULL;
  return g_steal_pointer (&token);
}

gboolean
hw_tokens_revoke (HwServer *server, const char *id, GError **error)
{
  g_autoptr (HwResult) result = NULL;

  if (hw_store_exists (server->store)
      && (result = hw_store_write (
              server->store, NULL,
              "UPDATE howdah.tokens SET revoked_at = coalesce (revoked_at, now ()) WHERE id = $1",
              HW_PARAMETERS (id), error))
             == NULL)
    return FALSE;
  if (result == NULL || hw_result_count_affected (result) == 0)
    return hw_fail (error, "TOKEN_NOT_FOUND", _ ("`howdah token list` shows the ids."),
                    _ ("no token has that id"));
  hw_directory_forget (server->directory);
  hw_audit_note_command (server, "token revoke", NULL, id);
  return TRUE;
}
