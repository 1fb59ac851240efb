/* The manual's Markdown as a tree. md4c reports what it finds to a stack of open elements. */
#include "console.h"

#include <md4c.h>

static HwJson *
open_element (GQueue *stack, const char *tag)
{
  HwJson *element = hw_json_append (g_queue_peek_tail (stack), hw_json_new_object ());

  hw_json_set_string (element, "tag", tag);
  g_queue_push_tail (stack, hw_json_set_array (element, "children"));
  return element;
}

static int
enter_block (MD_BLOCKTYPE type, void *detail, void *stack)
{
  static const char *const tags[] = {
    [MD_BLOCK_DOC] = "article", [MD_BLOCK_QUOTE] = "blockquote",
    [MD_BLOCK_UL] = "ul",       [MD_BLOCK_OL] = "ol",
    [MD_BLOCK_LI] = "li",       [MD_BLOCK_HR] = "hr",
    [MD_BLOCK_CODE] = "pre",    [MD_BLOCK_P] = "p",
    [MD_BLOCK_TABLE] = "table", [MD_BLOCK_THEAD] = "thead",
    [MD_BLOCK_TBODY] = "tbody", [MD_BLOCK_TR] = "tr",
    [MD_BLOCK_TH] = "th",       [MD_BLOCK_TD] = "td",
  };
  g_autofree char *heading =
      type == MD_BLOCK_H ? g_strdup_printf ("h%u", ((MD_BLOCK_H_DETAIL *) detail)->level) : NULL;

  open_element (stack, heading ?: (type < G_N_ELEMENTS (tags) ? tags[type] : NULL) ?: "div");
  return 0;
}

static int
enter_span (MD_SPANTYPE type, void *detail, void *stack)
{
  static const char *const tags[] = {
    [MD_SPAN_EM] = "em", [MD_SPAN_STRONG] = "strong", [MD_SPAN_A] = "a", [MD_SPAN_CODE] = "code"
  };
  HwJson *element =
      open_element (stack, (type < G_N_ELEMENTS (tags) ? tags[type] : NULL) ?: "span");

  if (type == MD_SPAN_A) {
    const MD_ATTRIBUTE *link = &((MD_SPAN_A_DETAIL *) detail)->href;
    g_autofree char *href = g_strndup (link->text, link->size);

    hw_json_set_string (element, "href", href);
  }
  return 0;
}

static int
leave_block (G_GNUC_UNUSED MD_BLOCKTYPE type, G_GNUC_UNUSED void *detail, void *stack)
{
  g_queue_pop_tail (stack);
  return 0;
}

static int
leave_span (G_GNUC_UNUSED MD_SPANTYPE type, G_GNUC_UNUSED void *detail, void *stack)
{
  g_queue_pop_tail (stack);
  return 0;
}

static int
add_text (G_GNUC_UNUSED MD_TEXTTYPE type, const char *text, MD_SIZE size, void *stack)
{
  g_autofree char *copy = g_strndup (text, size);

  hw_json_append_string (g_queue_peek_tail (stack), copy);
  return 0;
}

HwJson *
markdown_to_tree (const char *markdown)
{
  const MD_PARSER parser = { .flags = MD_FLAG_TABLES | MD_FLAG_NOHTML,
                             .enter_block = enter_block,
                             .leave_block = leave_block,
                             .enter_span = enter_span,
                             .leave_span = leave_span,
                             .text = add_text };
  g_autoptr (GQueue) stack = g_queue_new ();
  HwJson *top = hw_json_new_array ();

  g_queue_push_tail (stack, top);
  md_parse (markdown, (MD_SIZE) strlen (markdown), &parser, stack);
  return top;
}
