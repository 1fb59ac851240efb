/* The log on standard error: a line of text, or of JSON, for each message. */
#pragma once

#include <howdah/howdah.h>

/* Takes over GLib's messages of Howdah's domain. It is for the command; an application that holds
 * the host as a library keeps its own handler. */
void hw_log_install (void);
void hw_log_use_json (gboolean json);
/* This thread's messages carry @request_id from now on, or none for NULL. It is not copied. */
void hw_log_set_request (const char *request_id);
void hw_log_event (const char *name, const HwJson *fields);
