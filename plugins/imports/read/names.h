/* From headers to the names of columns. */
#pragma once

#include <glib.h>

#define MAX_NAME_BYTES 63

/* "Unit Price (€)" gives unit_price, and "Größe" grosse. Returns "" if nothing is left. */
char *names_from_header (const char *header);
/* Returns a name for the header of the column @index that is not yet among @taken. */
char *names_make_unique (const char *header, guint index, const GPtrArray *taken);
/* What a header and a column must share to be the same: "Customer ID", customer_id, customerId. */
char *names_dup_match_key (const char *text);
