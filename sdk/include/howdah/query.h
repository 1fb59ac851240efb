/* Builds SQL in which users' text stays text. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * hw_query_new:
 * @format: (nullable): see hw_query_append()
 *
 * Returns: (transfer full): a query
 * Since: 1.0
 */
HW_API HwQuery *hw_query_new (const char *format, ...);

/**
 * hw_query_free:
 * @query: (transfer full) (nullable): a query
 *
 * Since: 1.0
 */
HW_API void hw_query_free (HwQuery *query);

/**
 * hw_query_append:
 * @format: SQL of the plugin's own, with directives
 *
 * `%I` quotes an identifier. `%V` binds a value (text, or NULL) as the next parameter. `%L` quotes
 * a literal, for the utility statements that take no parameters. `%S` inserts SQL that the plugin
 * or PostgreSQL wrote, never a user. `%d` inserts an int, and `%%` a percent sign.
 *
 * Since: 1.0
 */
HW_API void hw_query_append (HwQuery *query, const char *format, ...);

/**
 * hw_query_get_sql:
 *
 * Returns: (transfer none): the SQL so far
 * Since: 1.0
 */
HW_API const char *hw_query_get_sql (const HwQuery *query);

/**
 * hw_quote_identifier:
 *
 * Returns: (transfer full): @name in double quotes, as SQL reads it
 * Since: 1.0
 */
HW_API char *hw_quote_identifier (const char *name);

#define HW_DIGITS_SIZE 24
/* A number as the text of a parameter, which lasts until the end of the enclosing block. */
#define HW_DIGITS(number) hw_format_digits ((char[HW_DIGITS_SIZE]){ 0 }, number)

/**
 * hw_format_digits:
 * @buffer: of %HW_DIGITS_SIZE bytes
 *
 * Returns: (transfer none): @buffer, with @number in it
 * Since: 1.1
 */
HW_API const char *hw_format_digits (char *buffer, gint64 number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwQuery, hw_query_free)

G_END_DECLS
