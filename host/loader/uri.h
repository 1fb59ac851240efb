/* URI templates, of the simplest level of RFC 6570: {name} stands for the rest of a segment. */
#pragma once

#include <howdah/json.h>

/* The names of the variables, as an array. */
HwJson *hw_uri_list_variables (const char *template);
/* The variables' decoded values as an object, or NULL if @uri is another. */
HwJson *hw_uri_match (const char *template, const char *uri);
char *hw_uri_expand (const char *template, const HwJson *values);
