#include "layout.h"

HwJson *
dup_end_columns (const HwJson *relationship, const char *end)
{
  g_autofree char *one = g_strconcat (end, "_column", NULL),
                  *several = g_strconcat (end, "_columns", NULL);
  HwJson *columns = hw_json_get (relationship, several) != NULL
                        ? hw_json_copy (hw_json_get (relationship, several))
                        : hw_json_new_array ();

  if (hw_json_get (relationship, one) != NULL)
    hw_json_append_string (columns, hw_json_get_string (relationship, one));
  return columns;
}

const HwJson *
find_registration (const HwJson *tables, const char *schema, const char *table)
{
  for (guint i = 0; i < hw_json_length (tables); i++)
    if (hw_json_has_string (hw_json_at (tables, i), "table", table)
        && hw_json_has_string (hw_json_at (tables, i), "schema", schema))
      return hw_json_at (tables, i);
  return NULL;
}

int
layout_find_table (const Layout *layout, const char *schema, const char *table)
{
  for (guint i = 0; i < layout->n_tables; i++)
    if (g_strcmp0 (layout->spaces[i].table, table) == 0
        && g_strcmp0 (layout->spaces[i].schema, schema) == 0)
      return (int) i;
  return -1;
}

static guint
add_space (Layout *layout)
{
  layout->spaces[layout->n_spaces].links = g_ptr_array_new ();
  layout->spaces[layout->n_spaces].steps = g_ptr_array_new ();
  return layout->n_spaces++;
}

static void
add_table (Layout *layout, const HwJson *registration, const HwJson *types)
{
  Space *space = &layout->spaces[add_space (layout)];
  g_autoptr (HwQuery) name = NULL;
  const char *type;

  space->registration = registration;
  space->types = types;
  space->id_columns = hw_json_get (registration, "id_columns");
  space->schema = hw_json_get_string (registration, "schema");
  space->table = hw_json_get_string (registration, "table");
  name = hw_query_new ("%I.%I", space->schema, space->table);
  space->sql = g_strdup (hw_query_get_sql (name));
  type = hw_json_get_string (hw_json_get (types, hw_json_string_at (space->id_columns, 0)), "sql");
  space->integers = hw_json_length (space->id_columns) == 1
                    && g_strv_contains (
                        (const char *const[]){ "smallint", "integer", "bigint", NULL }, type ?: "");
  layout->n_tables++;
}

static int
compare_tables (const void *first, const void *second)
{
  const Space *one = first, *other = second;

  return strcmp (one->schema, other->schema) ?: strcmp (one->table, other->table);
}

/* Takes @columns. */
static const Link *
add_link (Layout *layout, guint from, guint to, HwJson *columns)
{
  Link *link =
      g_memdup2 (&(Link){ layout->links->len, from, to, layout->spaces[from].links->len, columns },
                 sizeof (Link));

  g_ptr_array_add (layout->links, link);
  g_ptr_array_add (layout->spaces[from].links, link);
  return link;
}

static void
free_link (gpointer link)
{
  hw_json_free (((Link *) link)->columns);
  g_free (link);
}

static void
add_step (Layout *layout, guint from, const HwJson *relationship, Step step)
{
  step.number = layout->steps->len;
  step.relationship = step.number / 2; /* each has one step either way */
  step.label = hw_json_get_string (relationship, "label");
  g_ptr_array_add (layout->steps, g_memdup2 (&step, sizeof step));
  g_ptr_array_add (layout->spaces[from].steps, layout->steps->pdata[step.number]);
}

/* Returns @own in the order of the id, or NULL unless @theirs are the id's columns. */
static HwJson *
align (const HwJson *own, const HwJson *theirs, const HwJson *id_columns)
{
  g_autoptr (HwJson) aligned = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (id_columns); i++)
    for (guint j = 0; j < hw_json_length (theirs); j++)
      if (hw_json_equal (hw_json_at (id_columns, i), hw_json_at (theirs, j)))
        hw_json_append_string (aligned, hw_json_string_at (own, j));
  return hw_json_length (aligned) == hw_json_length (id_columns)
                 && hw_json_length (aligned) == hw_json_length (own)
             ? g_steal_pointer (&aligned)
             : NULL;
}

static void
add_relationship (Layout *layout, const HwJson *relationship)
{
  guint from = layout_find_table (layout, hw_json_get_string (relationship, "from_schema"),
                                  hw_json_get_string (relationship, "from_table"));
  guint to = layout_find_table (layout, hw_json_get_string (relationship, "to_schema"),
                                hw_json_get_string (relationship, "to_table"));
  g_autoptr (HwJson) own = dup_end_columns (relationship, "from"),
                     theirs = dup_end_columns (relationship, "to");
  HwJson *aligned = align (own, theirs, layout->spaces[to].id_columns);
  const Link *first = add_link (layout, from, aligned != NULL ? to : add_space (layout),
                                aligned ?: hw_json_copy (own));
  const Link *second =
      aligned != NULL ? NULL : add_link (layout, to, first->to, hw_json_copy (theirs));

  add_step (layout, from, relationship, (Step){ .forward = first, .backward = second, .to = to });
  add_step (layout, to, relationship,
            (Step){ .forward = second, .backward = first, .to = from, .reversed = TRUE });
}

static void
add_tenants (Layout *layout)
{
  guint tenants = add_space (layout);

  for (guint i = 0; i < layout->n_tables; i++) {
    const char *column = hw_json_get_string (layout->spaces[i].registration, "tenant_column");

    if (column != NULL) {
      layout->spaces[i].tenant = add_link (layout, i, tenants, hw_json_new_array ());
      hw_json_append_string (layout->spaces[i].tenant->columns, column);
    }
  }
}

static gboolean
has_table (const HwJson *tables, const HwJson *item, const char *schema_key, const char *table_key)
{
  const char *schema = hw_json_get_string (item, schema_key),
             *table = hw_json_get_string (item, table_key);

  return schema != NULL && table != NULL
         && (tables == NULL || find_registration (tables, schema, table) != NULL);
}

gboolean
layout_can_make (const HwJson *definition)
{
  const HwJson *configuration = hw_json_get (definition, "configuration");
  const HwJson *tables = hw_json_get (configuration, "registered_tables"),
               *relationships = hw_json_get (configuration, "registered_relationships");
  gboolean can = tables != NULL;

  for (guint i = 0; can && i < hw_json_length (tables); i++)
    can = has_table (NULL, hw_json_at (tables, i), "schema", "table")
          && hw_json_string_at (hw_json_get (hw_json_at (tables, i), "id_columns"), 0) != NULL;
  for (guint i = 0; can && i < hw_json_length (relationships); i++)
    can = has_table (tables, hw_json_at (relationships, i), "from_schema", "from_table")
          && has_table (tables, hw_json_at (relationships, i), "to_schema", "to_table");
  return can;
}

Layout *
layout_new (const HwJson *definition)
{
  Layout *layout = g_new0 (Layout, 1);
  HwJson *own = hw_json_copy (definition);
  const HwJson *configuration = hw_json_get (own, "configuration");
  const HwJson *tables = hw_json_get (configuration, "registered_tables"),
               *relationships = hw_json_get (configuration, "registered_relationships");

  layout->definition = own;
  layout->spaces =
      g_new0 (Space, (gsize) hw_json_length (tables) + 1 + hw_json_length (relationships));
  layout->links = g_ptr_array_new_with_free_func (free_link);
  layout->steps = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < hw_json_length (tables); i++)
    add_table (layout, hw_json_at (tables, i),
               hw_json_at (hw_json_get (layout->definition, "types"), i));
  qsort (layout->spaces, layout->n_tables, sizeof (Space), compare_tables);
  add_tenants (layout);
  for (guint i = 0; i < hw_json_length (relationships); i++)
    add_relationship (layout, hw_json_at (relationships, i));
  return layout;
}

void
layout_free (Layout *layout)
{
  for (Space *space = layout->spaces; space < layout->spaces + layout->n_spaces; space++) {
    g_free (space->sql);
    g_ptr_array_unref (space->links);
    g_ptr_array_unref (space->steps);
  }
  g_free (layout->spaces);
  g_ptr_array_unref (layout->links);
  g_ptr_array_unref (layout->steps);
  hw_json_free (layout->definition);
  g_free (layout);
}
