/* JSON-RPC's messages, and the rescue of an id from a message that cannot be read. */
#pragma once

#include "wire/incoming.h"

#include <howdah/howdah.h>

typedef enum {
  HW_RPC_PARSE_ERROR = -32700,
  HW_RPC_INVALID_REQUEST = -32600,
  HW_RPC_METHOD_NOT_FOUND = -32601,
  HW_RPC_INVALID_PARAMS = -32602,
  HW_RPC_INTERNAL_ERROR = -32603,
  HW_RPC_LEGACY_NO_RESOURCE = -32002,
  HW_RPC_HEADER_MISMATCH = -32020,
  HW_RPC_MISSING_CAPABILITY = -32021,
  HW_RPC_UNSUPPORTED_VERSION = -32022,
  HW_RPC_RATE_LIMITED = 429, /* our own */
} HwRpcCode;

gboolean hw_rpc_is_id (const HwJson *id);
/* Takes @data, which may be NULL. An @id that is none is left out. */
GString *hw_rpc_error (const HwJson *id, HwRpcCode code, HwJson *data, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
/* The error's message and hint, with the contract's envelope as data. */
GString *hw_rpc_error_from (const HwJson *id, HwRpcCode code, const GError *error);
/* A request, or with a NULL @id a notification. Takes @params. */
GString *hw_rpc_message (const char *id, const char *method, HwJson *params);
/* Everything up to the result, which the caller appends and closes with a brace. */
GString *hw_rpc_begin_result (const HwJson *id, gsize expected_size);

/* Without its id a client cannot match our error to its call, and waits for its timeout. This
 * looks for the id in a whole message of any size or nesting, a piece at a time. Zero it first. */
typedef struct {
  guint depth;
  gboolean in_string, escaped;
  char member[160]; /* the outermost member being passed over, without white space */
  guint length;
  char id[160];
} HwIdScanner;

void hw_id_scanner_feed (HwIdScanner *scanner, const char *text, gsize length);
HwJson *hw_id_scanner_finish (const HwIdScanner *scanner);
/* The parse error for @text, with its id if that can be found. */
GString *hw_rpc_parse_error (const char *text, gsize length, const GError *error);
/* The contract's error for a message over HW_MAX_MESSAGE_BYTES. */
gboolean hw_fail_oversized (GError **error);
