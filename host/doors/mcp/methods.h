/* MCP's methods. Each takes the request, and sees to its reply. */
#pragma once

#include "doors/mcp/request.h"

/* listings.c */
void hw_method_discover (HwRpcRequest *request, const HwPeer *peer);
void hw_method_initialize (HwRpcRequest *request, const HwPeer *peer);
void hw_method_list_tools (HwRpcRequest *request, const HwPeer *peer);
void hw_method_list_prompts (HwRpcRequest *request, const HwPeer *peer);
void hw_method_list_resources (HwRpcRequest *request, const HwPeer *peer);
void hw_method_list_templates (HwRpcRequest *request, const HwPeer *peer);

/* calls.c */
void hw_method_call_tool (HwRpcRequest *request, const HwPeer *peer);
void hw_method_get_prompt (HwRpcRequest *request, const HwPeer *peer);
void hw_method_read_resource (HwRpcRequest *request, const HwPeer *peer);

/* completion.c */
void hw_method_complete (HwRpcRequest *request, const HwPeer *peer);
/* Runs the offer's `choices` on @arguments, which it takes. It blocks. */
HwJson *hw_completion_list_choices (const HwRpcRequest *request, const HwTool *offer,
                                    HwJson *arguments, GError **error);

/* subscriptions.c */
void hw_method_listen (HwRpcRequest *request, const HwPeer *peer);
void hw_method_subscribe (HwRpcRequest *request, const HwPeer *peer);
void hw_method_unsubscribe (HwRpcRequest *request, const HwPeer *peer);
void hw_method_set_log_level (HwRpcRequest *request, const HwPeer *peer);
