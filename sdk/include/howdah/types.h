/* The ABI version, the export macro and the SDK's opaque types. */
#pragma once

#include <gio/gio.h>

/* A host loads a plugin of the same major version whose minor version is no newer than its own. */
#define HW_ABI_MAJOR 1
#define HW_ABI_MINOR 2

#define HW_API __attribute__ ((visibility ("default")))

/**
 * HwCall:
 *
 * One call of a tool, a prompt or a resource. It is valid until the handler returns. See call.h.
 *
 * Since: 1.0
 */
typedef struct HwCall HwCall;

/**
 * HwColumn:
 *
 * The description of a column, which lasts as long as that of its table. See table.h.
 *
 * Since: 1.0
 */
typedef struct HwColumn HwColumn;

/**
 * HwCommand:
 *
 * One run of a command. It is valid until the command's function returns. See command.h.
 *
 * Since: 1.0
 */
typedef struct HwCommand HwCommand;

/**
 * HwConnection:
 *
 * A connection to PostgreSQL, which one thread at a time may use. See connection.h.
 *
 * Since: 1.0
 */
typedef struct HwConnection HwConnection;

/**
 * HwHost:
 *
 * The Howdah that has loaded the plugin. It outlives the plugin, and any thread may use it. See
 * host.h.
 *
 * Since: 1.0
 */
typedef struct HwHost HwHost;

/**
 * HwJson:
 *
 * A JSON value, which owns its children. See json.h.
 *
 * Since: 1.0
 */
typedef struct HwJson HwJson;

/**
 * HwPage:
 *
 * A page of results that is being filled, up to a number of items and a size. See page.h.
 *
 * Since: 1.0
 */
typedef struct HwPage HwPage;

/**
 * HwPlugin:
 *
 * A loaded plugin, with its resources and its state. Any thread may use it. See plugin.h.
 *
 * Since: 1.0
 */
typedef struct HwPlugin HwPlugin;

/**
 * HwProject:
 *
 * A project as the store last described it. It is counted by references, and never changes. See
 * project.h.
 *
 * Since: 1.0
 */
typedef struct HwProject HwProject;

/**
 * HwQuery:
 *
 * A statement that is being built, with its bound values. See query.h.
 *
 * Since: 1.0
 */
typedef struct HwQuery HwQuery;

/**
 * HwRequest:
 *
 * One HTTP request to a plugin's route. It is valid until the route's function returns. See
 * request.h.
 *
 * Since: 1.0
 */
typedef struct HwRequest HwRequest;

/**
 * HwResult:
 *
 * The rows that a statement returned. See result.h.
 *
 * Since: 1.0
 */
typedef struct HwResult HwResult;

/**
 * HwSchema:
 *
 * A compiled JSON Schema. It never changes, so any thread may use it. See schema.h.
 *
 * Since: 1.0
 */
typedef struct HwSchema HwSchema;

/**
 * HwStream:
 *
 * An HTTP response that stays open. Any thread may write to it. See request.h.
 *
 * Since: 1.0
 */
typedef struct HwStream HwStream;

/**
 * HwTable:
 *
 * The description of a table or a view. It never changes, so any thread may use it. See table.h.
 *
 * Since: 1.0
 */
typedef struct HwTable HwTable;
