/* What prompts, resources and tools with `"rendering": "content"` answer with: a list of blocks, of
 * at most 1 MiB in all. Each function returns its block, which takes MCP's `annotations`; in a
 * prompt, a `role` of "assistant" makes it the model's turn. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_call_add_text:
 *
 * Returns: (transfer none): the block
 * Since: 1.1
 */
HW_API HwJson *hw_call_add_text (HwCall *call, const char *text);

/**
 * hw_call_add_media:
 * @mime_type: of an image or a sound; in a resource, of anything
 *
 * Returns: (transfer none): the block
 * Since: 1.1
 */
HW_API HwJson *hw_call_add_media (HwCall *call, const char *mime_type, gconstpointer data,
                                  gsize length);

/**
 * hw_call_add_document:
 *
 * Embeds a resource that is text.
 *
 * Returns: (transfer none): the block
 * Since: 1.1
 */
HW_API HwJson *hw_call_add_document (HwCall *call, const char *uri, const char *mime_type,
                                     const char *text);

/**
 * hw_call_add_link:
 *
 * Points to a resource.
 *
 * Returns: (transfer none): the block
 * Since: 1.1
 */
HW_API HwJson *hw_call_add_link (HwCall *call, const char *uri, const char *name);

/**
 * hw_call_add_choice:
 * @title: (nullable): a name for people
 * @...: pairs of an argument's name and its value, ending in NULL
 *
 * For a manifest's `choices` handler, which gives the arguments that make sense together. The host
 * lists a template's resources and completes arguments from them. The handler's own arguments are
 * what has been typed so far; it may use them to leave out what cannot match.
 *
 * Since: 1.1
 */
HW_API void hw_call_add_choice (HwCall *call, const char *title, ...) G_GNUC_NULL_TERMINATED;

G_END_DECLS
