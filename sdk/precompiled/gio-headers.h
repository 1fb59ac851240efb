/* Reading GIO's headers takes longer than compiling most files, so each target does it once. */
#include <gio/gio.h>
