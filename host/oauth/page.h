/* Pages, made from the templates in data/pages.
 *
 * {{name}} is that string of the values, always escaped. {{#name}}...{{/name}} is shown for each
 * item of an array, or once for true, a string or an object; {{^name}}...{{/name}} if none is. */
#pragma once

#include "oauth/visit.h"

/* Takes @values, and adds `base` to them. The page's forms may lead to another site only if
 * `leaves_site` is true. */
void hw_page_show (HwVisit *visit, guint status, const char *file, HwJson *values);
