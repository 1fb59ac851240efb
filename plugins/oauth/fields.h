/* The parameters of a query or a form. */
#pragma once

#include <howdah/howdah.h>

/* Decoded names and values, in turn. */
typedef GPtrArray Fields;

Fields *fields_new (void);
/* Only a name that ends in [] may be there twice. */
gboolean fields_parse (Fields *fields, const char *text, gssize length, GError **error);
/* NULL if the field is absent or empty. */
const char *fields_get (const Fields *fields, const char *name);
gboolean fields_have (const Fields *fields, const char *name, const char *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fields, g_ptr_array_unref)
