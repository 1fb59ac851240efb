/* One HTTP request to a plugin's route. It is valid until the route's function returns. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_request_get_plugin:
 *
 * Returns: (transfer none): the plugin that added the route
 * Since: 1.0
 */
HW_API HwPlugin *hw_request_get_plugin (HwRequest *request);

/**
 * hw_request_get_method:
 * @request: a request
 *
 * Returns: (transfer none): the method, such as "GET"
 * Since: 1.2
 */
HW_API const char *hw_request_get_method (HwRequest *request);

/**
 * hw_request_get_base_url:
 * @request: a request
 *
 * Use it for links and redirects. It is right behind a proxy and through a forwarded port too.
 *
 * Returns: (transfer none): the server's URL as this client knows it, without a slash at its end
 * Since: 1.2
 */
HW_API const char *hw_request_get_base_url (HwRequest *request);

/**
 * hw_request_get_query:
 * @request: a request
 *
 * Returns: (transfer none) (nullable): what follows the question mark, still percent-encoded
 * Since: 1.2
 */
HW_API const char *hw_request_get_query (HwRequest *request);

/**
 * hw_request_get_path:
 *
 * Returns: (transfer none): the decoded path
 * Since: 1.0
 */
HW_API const char *hw_request_get_path (HwRequest *request);

/**
 * hw_request_get_parameter:
 *
 * Returns: (transfer none) (nullable): a decoded query parameter
 * Since: 1.0
 */
HW_API const char *hw_request_get_parameter (HwRequest *request, const char *name);

/**
 * hw_request_get_header:
 *
 * Returns: (transfer none) (nullable): a request header, with its repeats joined by commas
 * Since: 1.0
 */
HW_API const char *hw_request_get_header (HwRequest *request, const char *name);

/**
 * hw_request_get_body:
 *
 * Returns: (transfer none): the body, of at most 4 MiB
 * Since: 1.0
 */
HW_API GBytes *hw_request_get_body (HwRequest *request);

/**
 * hw_request_get_cancellable:
 *
 * Returns: (transfer none): cancelled when the client leaves or the host stops
 * Since: 1.0
 */
HW_API GCancellable *hw_request_get_cancellable (HwRequest *request);

/**
 * hw_request_get_caller:
 *
 * Returns: (transfer none) (nullable): as hw_call_describe_caller(), or NULL on a public route
 * Since: 1.0
 */
HW_API const HwJson *hw_request_get_caller (HwRequest *request);

/**
 * hw_request_list_projects:
 *
 * Like hw_call_list_projects(), on a route that is not public.
 *
 * Returns: (transfer full) (element-type HwProject) (nullable): at most @limit projects
 * Since: 1.1
 */
HW_API GPtrArray *hw_request_list_projects (HwRequest *request, const char *after, guint limit,
                                            GError **error);

/**
 * hw_request_add_header:
 *
 * Adds a response header. Control characters in @value become spaces.
 *
 * Since: 1.0
 */
HW_API void hw_request_add_header (HwRequest *request, const char *name, const char *value);

/**
 * hw_request_respond:
 * @content_type: (nullable): since 1.2, NULL for a response with no content
 * @length: the length of @body in bytes, or -1 if it ends in NUL
 *
 * Sets the response, which is sent when the route's function returns.
 *
 * Since: 1.0
 */
HW_API void hw_request_respond (HwRequest *request, guint status, const char *content_type,
                                const char *body, gssize length);

/**
 * hw_request_open_stream:
 *
 * Begins a response that outlives the route's function, and holds no worker while it waits.
 * Sending starts when the function returns.
 *
 * Returns: (transfer full): the stream
 * Since: 1.0
 */
HW_API HwStream *hw_request_open_stream (HwRequest *request, const char *content_type);

/**
 * hw_stream_write:
 * @length: the length of @data in bytes, or -1 if it ends in NUL
 *
 * Never blocks. A client that falls 4 MiB behind is disconnected.
 *
 * Returns: FALSE once the client is gone or the host stops
 * Since: 1.0
 */
HW_API gboolean hw_stream_write (HwStream *stream, const char *data, gssize length);

/**
 * hw_stream_close:
 * @stream: (transfer full) (nullable): a stream
 *
 * Ends the response after what was written.
 *
 * Since: 1.0
 */
HW_API void hw_stream_close (HwStream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwStream, hw_stream_close)

G_END_DECLS
