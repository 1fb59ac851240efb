/* The ABI version, the export macro and the SDK's opaque types. */
#pragma once

#include <gio/gio.h>

/* A host loads a plugin of the same major version whose minor version is no newer than its own. */
#define HW_ABI_MAJOR 1
#define HW_ABI_MINOR 2

#define HW_API __attribute__ ((visibility ("default")))

typedef struct HwCall HwCall;
typedef struct HwColumn HwColumn;
typedef struct HwCommand HwCommand;
typedef struct HwConnection HwConnection;
typedef struct HwHost HwHost;
typedef struct HwJson HwJson;
typedef struct HwPage HwPage;
typedef struct HwPlugin HwPlugin;
typedef struct HwProject HwProject;
typedef struct HwQuery HwQuery;
typedef struct HwRequest HwRequest;
typedef struct HwResult HwResult;
typedef struct HwSchema HwSchema;
typedef struct HwStream HwStream;
typedef struct HwTable HwTable;
