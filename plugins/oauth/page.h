/* Pages, made from the templates in the folder `pages`.
 *
 * {{name}} is that string of the values, always escaped. {{#name}}...{{/name}} is shown for each
 * item of an array, or once for true, a string or an object; {{^name}}...{{/name}} if none is. */
#pragma once

#include "request.h"

/* Adds `base` to @values. The page's forms may lead to another site only if `leaves_site` is
 * true. */
void page_show (Request *request, Status status, const char *file, HwJson *values);
