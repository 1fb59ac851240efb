/* Carries a handler's questions to the client, in either era. */
#pragma once

#include "doors/mcp/request.h"

HwQuestion hw_questions_read_capabilities (const HwJson *capabilities);

/* A modern client gets them as a result, and sends the request again. Safe on any thread. */
GString *hw_questions_render (HwRpcRequest *request);
GString *hw_questions_render_incapable (const HwRpcRequest *request);

/* Whether a question could be sent to a legacy client, and its answer be told from others. */
gboolean hw_questions_can_reach (const HwRpcRequest *request);
/* A legacy client gets them as requests. @resume is called once the invocation has its answers or
 * an error. */
void hw_questions_ask (HwRpcRequest *request, HwJobFunc resume);
void hw_questions_take_answer (HwMcp *mcp, const char *session, const HwJson *response);
