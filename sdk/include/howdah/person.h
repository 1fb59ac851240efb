/* A person at a door of a plugin's own, such as a web page or a session bus. What they do goes
 * through the host's pipeline and under their role. The functions with a GCancellable block. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwPerson:
 *
 * Immutable, with the rights that the person had when it was made: keep none beyond its request.
 *
 * Since: 1.1
 */
typedef struct HwPerson HwPerson;

/* The header in which a page sends back the `request_token` of hw_person_describe(). */
#define HW_REQUEST_TOKEN_HEADER "Howdah-Request-Token"

/**
 * HW_CODE_SIGNED_OUT:
 *
 * Nobody is signed in at that browser.
 *
 * Since: 1.1
 */
#define HW_CODE_SIGNED_OUT "AUTH_REQUIRED"

/**
 * hw_plugin_set_front_page:
 * @path: a prefix that ends in a slash, under which the plugin has public routes
 *
 * People land there from `/` and once they have signed in, and their browsers then send it a
 * cookie that no other site can make them send. Only one loaded plugin may set it.
 *
 * Since: 1.1
 */
HW_API void hw_plugin_set_front_page (HwPlugin *plugin, const char *path);

/**
 * hw_request_find_person:
 *
 * For a route under the front page. Any method but GET needs %HW_REQUEST_TOKEN_HEADER. On a server
 * without authentication everyone is the owner.
 *
 * Returns: (transfer full) (nullable): who is signed in; the error is %HW_CODE_SIGNED_OUT if nobody
 * Since: 1.1
 */
HW_API HwPerson *hw_request_find_person (HwRequest *request, GError **error);

/**
 * hw_host_dup_local_person:
 *
 * Returns: (transfer full): the user who runs the host, and who is its owner
 * Since: 1.1
 */
HW_API HwPerson *hw_host_dup_local_person (HwHost *host);

/**
 * hw_person_dup_agent:
 *
 * Returns: (transfer full): a program that acts for @person; as over MCP, it gets no operator
 *   action and no command, and waits for human approval where the policy asks for it
 * Since: 1.1
 */
HW_API HwPerson *hw_person_dup_agent (const HwPerson *person);

/**
 * hw_person_free:
 * @person: (transfer full) (nullable): a person
 *
 * Since: 1.1
 */
HW_API void hw_person_free (HwPerson *person);

/**
 * hw_person_describe:
 *
 * Returns: (transfer full): as hw_call_describe_caller(), with the names of their `tools` and
 *   `commands`; in a browser, also the server's `base` URL, `request_token`, `signed_in`
 *   and `rate_limit`, which is 0 if there is none
 * Since: 1.1
 */
HW_API HwJson *hw_person_describe (const HwPerson *person);

/**
 * hw_person_list_tools:
 *
 * Returns: (transfer full): an array of what they may call, each as MCP's tools/list has it
 * Since: 1.1
 */
HW_API HwJson *hw_person_list_tools (const HwPerson *person);

/**
 * hw_person_call:
 * @arguments: (nullable): as over MCP, with `project_id` and `confirmation` among them
 *
 * It counts towards `rate_limit`, unless @person is from hw_host_dup_local_person().
 *
 * Returns: (transfer full) (nullable): the result of a tool or an operator action, or its proposal
 * Since: 1.1
 */
HW_API HwJson *hw_person_call (const HwPerson *person, const char *tool, const HwJson *arguments,
                               GCancellable *cancellable, GError **error);

/**
 * hw_person_run:
 * @command: one of their `commands`, such as "member add"
 * @arguments: (nullable): an array of strings
 * @options: (nullable): an object with a string for each option, and true for each flag
 *
 * Returns: (transfer full) (nullable): `{result, text?}`: what it prints with --json, and without
 * Since: 1.1
 */
HW_API HwJson *hw_person_run (const HwPerson *person, const char *command, const HwJson *arguments,
                              const HwJson *options, GCancellable *cancellable, GError **error);

/**
 * hw_person_list_operations:
 * @project_id: (nullable): NULL for every project within their reach
 *
 * Returns: (transfer full) (nullable): at most @limit operations of every kind; first those that
 *   have not ended, then the latest to end
 * Since: 1.1
 */
HW_API HwJson *hw_person_list_operations (const HwPerson *person, const char *project_id,
                                          guint limit, GCancellable *cancellable, GError **error);

/**
 * hw_person_sign_out:
 *
 * Ends the session of the browser in which hw_request_find_person() found them.
 *
 * Returns: whether it has ended
 * Since: 1.1
 */
HW_API gboolean hw_person_sign_out (const HwPerson *person, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPerson, hw_person_free)

G_END_DECLS
