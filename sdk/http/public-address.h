/* Tells the internet's addresses from those of this machine and its networks. */
#pragma once

#include <gio/gio.h>

gboolean hw_is_public_address (GInetAddress *address);
