/* The interface "sign-in", through which a plugin tells the host who is calling. One loaded plugin
 * may offer it. The plugin only names a member; the host reads that member's rights itself. Without
 * such a plugin, the server takes only the bearer tokens that are in its store. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_SIGN_IN_INTERFACE "sign-in"

/**
 * HwIdentity:
 * @member_id: (nullable): the id of the member, or NULL if the request proves nobody
 * @session: (nullable): for a browser, a secret that stands for its session. The host derives the
 *   page's request token from it, and hands it back in order to sign out.
 * @expires_at: for a bearer token, when it stops counting, as g_get_real_time() counts
 *
 * Who is behind a request. The plugin gets it zeroed, and the host frees its strings with g_free().
 * Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct {
  char *member_id;
  char *session;
  gint64 expires_at;
} HwIdentity;

/**
 * HwMcpQuery:
 * @project_id: (nullable): the one project that the connection is fixed to
 * @read_only: whether the connection may only read
 * @features: (nullable): the features that the connection is limited to, or NULL for all
 * @canonical: one spelling for all the queries that ask for the same access; it may be empty
 *
 * What the query of an MCP URL asks for. Declare it as `g_auto (HwMcpQuery) query = { 0 }`. This
 * structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  char *project_id;
  gboolean read_only;
  GStrv features;
  char *canonical;
} HwMcpQuery;

/**
 * hw_mcp_query_clear:
 * @query: a query
 *
 * Frees what @query holds.
 *
 * Since: 1.2
 */
static inline void
hw_mcp_query_clear (HwMcpQuery *query)
{
  g_free (query->project_id);
  g_strfreev (query->features);
  g_free (query->canonical);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwMcpQuery, hw_mcp_query_clear)

/**
 * HwSignInTool:
 * @name: the tool's name
 * @feature: the name of its plugin
 * @writes: whether a read-only connection lacks it
 * @scopes: an array of every scope that its manifest names
 *
 * A tool that MCP offers, for a page that asks for consent. This structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  const char *name;
  const char *feature;
  gboolean writes;
  const HwJson *scopes;
} HwSignInTool;

typedef struct HwSignInServer HwSignInServer;

/**
 * HwSignInServer:
 * @base_url: the server's usual URL, without a slash at its end
 * @mcp_path: the path of the MCP endpoint below that
 * @front_page: (nullable): what a plugin gave to hw_plugin_set_front_page()
 * @features: an array of the names of the loaded features
 * @scopes: an array of the scopes that the tools use
 * @tools: the tools, up to one whose name is NULL
 * @parse_query: reads the query of an MCP URL, which may be NULL, exactly as the server would
 *
 * What a plugin learns of the server that it signs people in to. It never changes, so any thread
 * may use it. Later versions add members at the end.
 *
 * Since: 1.2
 */
struct HwSignInServer {
  const char *base_url;
  const char *mcp_path;
  const char *front_page;
  const HwJson *features;
  const HwJson *scopes;
  const HwSignInTool *tools;
  gboolean (*parse_query) (const HwSignInServer *self, const char *text, HwMcpQuery *query,
                           GError **error);
};

/**
 * HwSignInRoute:
 * @methods: the methods that it takes, as an Allow header lists them
 * @queue: routes with the same name here share one limit on the workers that they take up
 *
 * A path that belongs to signing in. Anyone may request it, no other plugin's route can take it,
 * and its request keeps the Authorization header. A server without authentication does not serve
 * it. This structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  const char *methods;
  const char *queue;
} HwSignInRoute;

typedef struct HwSignInInterface HwSignInInterface;

/**
 * HwSignInInterface:
 * @browser_hint: a sentence that tells a person how to sign in
 * @client_hint: a sentence that tells a client with no token how to get one
 * @start: runs before the first request. @server is valid until the last has been answered. If it
 *   fails, the server does not start.
 * @find_route: returns the route of a path that is still percent-encoded, or NULL
 * @dup_challenge: returns what to add to `Bearer realm="howdah"` in the WWW-Authenticate header
 *   when the MCP endpoint refuses a request. It gets the server's URL as that client knows it, the
 *   request's query or NULL, and the scopes that the client must ask for or NULL for all.
 * @serve: answers a request for what @find_route returned, as an #HwRouteFunc does
 * @identify_browser: fills in who is signed in, for a request to a route under the front page
 * @sign_out: ends a session that @identify_browser gave
 * @identify_token: (nullable): verifies a bearer token that Howdah did not issue, on each request,
 *   and fills in its member and its expiry
 *
 * The first three functions run on the host's main context and must not block. The others run on a
 * worker. The two that identify fail only if they cannot tell; they leave the identity empty for
 * someone unknown. Later versions add members at the end.
 *
 * Since: 1.2
 */
struct HwSignInInterface {
  const char *browser_hint;
  const char *client_hint;

  gboolean (*start) (const HwSignInInterface *self, const HwSignInServer *server, GError **error);
  const HwSignInRoute *(*find_route) (const HwSignInInterface *self, const char *path);
  char *(*dup_challenge) (const HwSignInInterface *self, const char *base_url, const char *query,
                          const char *scopes);

  gboolean (*serve) (const HwSignInInterface *self, const HwSignInRoute *route, HwRequest *request,
                     GError **error);
  gboolean (*identify_browser) (const HwSignInInterface *self, HwRequest *request,
                                HwIdentity *identity, GError **error);
  gboolean (*sign_out) (const HwSignInInterface *self, const char *session, GError **error);
  gboolean (*identify_token) (const HwSignInInterface *self, const char *token,
                              HwIdentity *identity, GError **error);
};

G_END_DECLS
