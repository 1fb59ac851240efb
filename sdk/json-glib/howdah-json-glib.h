/* Howdah for the GLib desktop: asynchronous calls, and values as JsonNode and GVariant. Build with
 * `pkg-config howdah-json-glib`.
 *
 * A number in a result becomes a 64-bit integer or a double if json-glib keeps its value, as it
 * does for 42 and 0.25. Any other, such as 19.99 or 18446744073709551616, becomes a string of its
 * digits, which the tools accept in a column of any numeric type.
 *
 * json-glib's own parser and generator change what they carry. Read text with hw_json_node_parse(),
 * and write it with hw_json_node_to_string(). */
#pragma once

#include <howdah/howdah.h>
#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/**
 * hw_person_call_async:
 * @person: who calls; keep it and its server until @callback has run
 * @tool: the name of a tool or an operator action
 * @arguments: (nullable) (transfer none): an object, which is read before this function returns
 * @cancellable: (nullable): cancels the call, and the statement that it is running
 * @callback: (scope async): called on the thread-default main context when the call has ended
 * @data: passed to @callback
 *
 * Runs hw_person_call() on another thread. The arguments must pass hw_json_from_node().
 *
 * Since: 1.2
 */
HW_API void hw_person_call_async (const HwPerson *person, const char *tool, JsonNode *arguments,
                                  GCancellable *cancellable, GAsyncReadyCallback callback,
                                  gpointer data);

/**
 * hw_person_call_finish:
 * @result: what the callback was given
 * @error: %G_IO_ERROR_CANCELLED if the call was stopped, and otherwise one of %HW_ERROR
 *
 * A call that had finished before it was cancelled still gives its result, so that a committed
 * write is never reported as cancelled.
 *
 * Returns: (transfer full) (nullable): the tool's result, or its proposal
 * Since: 1.2
 */
HW_API JsonNode *hw_person_call_finish (GAsyncResult *result, GError **error);

/**
 * hw_person_list_tools_async:
 * @person: who would call; keep it and its server until @callback has run
 * @cancellable: (nullable): cancels the listing
 * @callback: (scope async): called on the thread-default main context when the list is ready
 * @data: passed to @callback
 *
 * Runs hw_person_list_tools() on another thread.
 *
 * Since: 1.2
 */
HW_API void hw_person_list_tools_async (const HwPerson *person, GCancellable *cancellable,
                                        GAsyncReadyCallback callback, gpointer data);

/**
 * hw_person_list_tools_finish:
 * @result: what the callback was given
 * @error: %G_IO_ERROR_CANCELLED if the listing was cancelled
 *
 * Returns: (transfer full) (nullable): an array of tools, each as MCP's tools/list has it
 * Since: 1.2
 */
HW_API JsonNode *hw_person_list_tools_finish (GAsyncResult *result, GError **error);

/**
 * hw_json_node_parse:
 * @text: one JSON document
 * @length: the length of @text in bytes, or -1 if it ends in NUL
 * @error: %HW_CODE_VALIDATION if hw_json_parse() or hw_json_check_bounds() refuses @text
 *
 * Reads the text of arguments strictly. Use it in place of json_from_string(). A fraction such as
 * 19.99 becomes a double here, which reaches the tool as 19.99.
 *
 * Returns: (transfer full) (nullable): the document
 * Since: 1.2
 */
HW_API JsonNode *hw_json_node_parse (const char *text, gssize length, GError **error);

/**
 * hw_json_node_to_string:
 * @node: any value
 * @style: how to lay the text out
 * @error: as for hw_json_from_node()
 *
 * Writes valid JSON, with the fewest digits that identify each double. Use it in place of
 * json_to_string().
 *
 * Returns: (transfer full) (nullable): the text of @node
 * Since: 1.2
 */
HW_API char *hw_json_node_to_string (JsonNode *node, HwJsonStyle style, GError **error);

/**
 * hw_json_from_node:
 * @node: any value
 * @error: %HW_CODE_VALIDATION if @node has invalid UTF-8, NaN or an infinity, contains itself, or
 *   breaks the bounds of hw_json_check_bounds()
 *
 * Returns: (transfer full) (nullable): the same value
 * Since: 1.2
 */
HW_API HwJson *hw_json_from_node (JsonNode *node, GError **error);

/**
 * hw_json_to_node:
 * @value: (nullable): any value
 * @error: %HW_CODE_VALUE if @value has U+0000, which a #JsonNode cannot hold
 *
 * Returns: (transfer full) (nullable): the same value
 * Since: 1.2
 */
HW_API JsonNode *hw_json_to_node (const HwJson *value, GError **error);

/**
 * hw_json_from_variant:
 * @variant: (transfer none): any value
 * @error: as for hw_json_from_node(), and also for a key that is repeated or no string, a file
 *   descriptor, and a signature that is not empty
 *
 * A dictionary becomes an object, and any other array or a tuple becomes an array. Integers of
 * every width keep their value. The empty signature and an empty maybe become null.
 *
 * Returns: (transfer full) (nullable): the same value
 * Since: 1.2
 */
HW_API HwJson *hw_json_from_variant (GVariant *variant, GError **error);

/**
 * hw_json_to_variant:
 * @value: (nullable): any value
 * @error: %HW_CODE_VALUE if @value has U+0000, or is nested deeper than the 20 levels that a D-Bus
 *   message can carry
 *
 * An object becomes `a{sv}`, an array `av`, and a scalar `b`, `x`, `d` or `s`. D-Bus has no null,
 * so that becomes the empty signature, of type `g`.
 *
 * Returns: (transfer full) (nullable): the same value, which is not floating
 * Since: 1.2
 */
HW_API GVariant *hw_json_to_variant (const HwJson *value, GError **error);

G_END_DECLS
