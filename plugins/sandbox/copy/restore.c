/* Restores a dump as a sandbox's own role, which may not do all that the dump's maker could.
 *
 * So the table of contents is sorted first. Extensions are installed beforehand, by the profile's
 * rules. Policies are for the sandbox's role, since the roles that they name are not here. Row
 * security comes last, or it would stop materialized views from being filled. */
#include "copy.h"

#define NAME "(?:\"(?:[^\"]|\"\")*\"|[^\\s\".,;]+)"

typedef enum {
  ENTRY_MAIN,
  ENTRY_EXTENSIONS,
  ENTRY_POLICIES,
  ENTRY_SKIPPED,
} EntryKind;

typedef struct {
  const Transfer *transfer;
  const Sandbox *sandbox;
  const RestorePlan *plan;
  GStrv entries;   /* the lines of the table of contents */
  HwJson *schemas; /* that were made for extensions */
  gboolean had_event_triggers;
  gboolean after_omitted; /* the entry before was left out; an object's comments follow it */
} Restore;

static void
clear_restore (Restore *restore)
{
  g_strfreev (restore->entries);
  hw_json_free (restore->schemas);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Restore, clear_restore)

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, 0, 0);
}

static gboolean
is_made_schema (const Restore *restore, const char *description)
{
  for (guint i = 0; i < hw_json_length (restore->schemas); i++) {
    g_autofree char *prefix =
        g_strconcat ("SCHEMA - ", hw_json_string_at (restore->schemas, i), " ", NULL);

    if (g_str_has_prefix (description, prefix))
      return TRUE;
  }
  return FALSE;
}

/* An entry reads "ID; CATALOG_OID OID KIND SCHEMA NAME OWNER", with a dash for no schema. */
static EntryKind
classify_entry (Restore *restore, const char *entry)
{
  g_auto (GStrv) words = g_strsplit (entry, " ", 4);
  g_autofree char *oids =
      g_strv_length (words) == 4 ? g_strjoin (" ", words[1], words[2], NULL) : NULL;
  const char *description = oids != NULL ? words[3] : NULL;

  if (!g_ascii_isdigit (*entry) || description == NULL)
    return ENTRY_SKIPPED;
  if (!g_str_has_prefix (description, "COMMENT "))
    restore->after_omitted = hw_json_contains (restore->plan->omitted, oids);
  if (restore->after_omitted || is_made_schema (restore, description))
    return ENTRY_SKIPPED;
  if (g_str_has_prefix (description, "EXTENSION "))
    return ENTRY_EXTENSIONS;
  if (g_str_has_prefix (description, "EVENT TRIGGER ")) {
    restore->had_event_triggers = TRUE;
    return ENTRY_SKIPPED;
  }
  if (g_str_has_prefix (description, "POLICY ") || g_str_has_prefix (description, "ROW SECURITY "))
    return ENTRY_POLICIES;
  if (!g_str_has_prefix (description, "COMMENT "))
    return ENTRY_MAIN;
  if (matches ("^COMMENT - (EXTENSION|EVENT TRIGGER|SCHEMA public) ", description))
    return ENTRY_SKIPPED;
  return matches ("^COMMENT .* POLICY .* ON ", description) ? ENTRY_POLICIES : ENTRY_MAIN;
}

/* Has @program restore only the entries of that kind. @filled gets whether there are any. */
static gboolean
select_entries (Restore *restore, EntryKind kind, HwProgram *program, const TemporaryFile *list,
                gboolean *filled, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  restore->after_omitted = FALSE;
  for (GStrv entry = restore->entries; *entry != NULL; entry++)
    if (classify_entry (restore, *entry) == kind)
      g_string_append_printf (text, "%.*s\n", (int) strcspn (*entry, ";"), *entry);
  *filled = text->len > 0;
  hw_program_add (program, "--use-list", list->path, NULL);
  return g_file_set_contents_full (list->path, text->str, (gssize) text->len,
                                   G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* Returns the statements of that kind, and does not run them. */
static HwJson *
read_statements (Restore *restore, EntryKind kind, GError **error)
{
  g_autoptr (TemporaryFile) list = temporary_file_new (restore->transfer->job->state, NULL, error);
  g_autoptr (HwProgram) program = new_restore (restore->transfer, NULL, NULL);
  g_autoptr (GRegex) psql_commands =
      g_regex_new ("^\\\\(un)?restrict \\w+$", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *output = NULL, *script = NULL;
  gboolean filled;

  hw_program_add (program, "--file=-", NULL);
  if (list == NULL || !select_entries (restore, kind, program, list, &filled, error))
    return NULL;
  if (filled && !run_program (restore->transfer, program, error))
    return NULL;
  output = hw_program_dup_text (program, HW_PROGRAM_OUTPUT, NULL);
  script = g_regex_replace_literal (psql_commands, output, -1, 0, "", 0, NULL);
  return hw_script_split (script);
}

static char *
unquote (const char *name)
{
  GString *text =
      *name == '"' ? g_string_new_len (name + 1, (gssize) strlen (name) - 2) : g_string_new (name);

  g_string_replace (text, "\"\"", "\"", 0);
  return g_string_free (text, FALSE);
}

static gboolean
make_schema (Restore *restore, const char *schema, GError **error)
{
  g_autoptr (HwConnection) connection = NULL;

  if (g_str_has_prefix (schema, "pg_") || hw_json_contains (restore->schemas, schema))
    return TRUE;
  hw_json_append_string (restore->schemas, schema);
  connection = sandbox_connect (restore->sandbox, restore->transfer->job->cancellable, error);
  if (connection == NULL)
    return FALSE;
  return hw_connection_execute_alone (connection, error, "CREATE SCHEMA %I", schema);
}

static gboolean
install_dumped_extensions (Restore *restore, GError **error)
{
  g_autoptr (HwJson) statements = read_statements (restore, ENTRY_EXTENSIONS, error);

  for (guint i = 0; i < hw_json_length (statements); i++) {
    g_auto (GStrv) parts =
        g_regex_split_simple ("^CREATE EXTENSION IF NOT EXISTS (" NAME ") WITH SCHEMA (" NAME ")$",
                              hw_json_string_at (statements, i), 0, 0);
    g_autofree char *name = g_strv_length (parts) > 2 ? unquote (parts[1]) : NULL;
    g_autofree char *schema = name != NULL ? unquote (parts[2]) : NULL;

    if (name == NULL || hw_json_contains (restore->plan->skipped_extensions, name))
      continue;
    /* Howdah puts pgvector into every project itself. */
    if (!make_schema (restore, schema, error)
        || !install_extension (restore->sandbox, name, schema,
                               restore->plan->from_project && strcmp (name, "vector") == 0,
                               restore->transfer->job->cancellable, error)) {
      if (restore->plan->skipped_extensions != NULL
          && g_ascii_islower (*hw_error_get_code (*error)))
        hw_error_set_hint (error, "The source has it. Name it in excludeSourceExtensions, or have "
                                  "the operator provide it.");
      return FALSE;
    }
  }
  return statements != NULL;
}

static gboolean
restore_policies (Restore *restore, GError **error)
{
  Job *job = restore->transfer->job;
  g_autoptr (HwJson) statements = read_statements (restore, ENTRY_POLICIES, error);
  g_autoptr (GRegex) roles = g_regex_new ("^(CREATE POLICY " NAME " ON " NAME "\\." NAME
                                          "(?: AS \\w+)?(?: FOR \\w+)? TO )" NAME "(?:, " NAME ")*",
                                          0, 0, NULL);
  g_autoptr (HwConnection) connection = NULL;
  /* A sandbox's names are of plain letters, digits and underscores, which need no escapes here. */
  g_autofree char *own_role = g_strdup_printf ("\\1\"%s\"", restore->sandbox->role);
  guint changed = 0;

  if (hw_json_length (statements) == 0)
    return statements != NULL;
  connection = sandbox_connect (restore->sandbox, job->cancellable, error);
  if (connection == NULL || !hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (statements); i++) {
    const char *dumped = hw_json_string_at (statements, i);
    g_autofree char *statement = g_regex_replace (roles, dumped, -1, 0, own_role, 0, NULL);

    changed += strcmp (statement, dumped) != 0;
    if (matches ("^(CREATE POLICY|COMMENT ON POLICY|ALTER TABLE) ", statement)
        && !hw_connection_execute (connection, error, "%S", statement))
      return FALSE;
  }
  if (changed > 0 && restore->plan->skipped_extensions != NULL)
    job_warn (job, "%u policy(ies) named roles of the source, and now name the sandbox's role.",
              changed);
  return hw_connection_commit (connection, error);
}

/* Without the options that choose sections, it restores all. */
static gboolean
restore_main (Restore *restore, const char *first_section, const char *second_section,
              GError **error)
{
  g_autoptr (TemporaryFile) list = temporary_file_new (restore->transfer->job->state, NULL, error);
  g_autofree char *url = list != NULL ? sandbox_dup_url (restore->sandbox, FALSE, error) : NULL;
  g_autoptr (HwProgram) program = url != NULL ? new_restore (restore->transfer, url, error) : NULL;
  gboolean filled;

  if (program == NULL)
    return FALSE;
  hw_program_add (program, "--single-transaction", first_section, second_section, NULL);
  if (!select_entries (restore, ENTRY_MAIN, program, list, &filled, error))
    return FALSE;
  if (!filled)
    return TRUE;
  return run_program (restore->transfer, program, error);
}

static gboolean
restore_schema_and_data (Restore *restore, GError **error)
{
  const RestorePlan *plan = restore->plan;

  if (plan->before_data == NULL)
    return restore_main (restore, NULL, NULL, error);
  if (!restore_main (restore, "--section=pre-data", NULL, error))
    return FALSE;
  if (!plan->before_data (plan->data, error))
    return FALSE;
  return restore_main (restore, "--section=data", "--section=post-data", error);
}

gboolean
restore_dump (const Transfer *transfer, const Sandbox *sandbox, const RestorePlan *plan,
              GError **error)
{
  g_auto (Restore) restore = { transfer, sandbox, plan, .schemas = hw_split_items ("public") };
  g_autoptr (HwProgram) listing = new_restore (transfer, NULL, NULL);
  g_autofree char *contents = NULL;

  hw_program_add (listing, "--list", NULL);
  if (!run_program (transfer, listing, error))
    return FALSE;
  contents = hw_program_dup_text (listing, HW_PROGRAM_OUTPUT, NULL);
  restore.entries = g_strsplit (contents, "\n", 0);
  if (!install_dumped_extensions (&restore, error)
      || !install_extensions (sandbox, plan->extensions, transfer->job->cancellable, error))
    return FALSE;
  if (restore.had_event_triggers)
    job_warn (transfer->job, "Event triggers were left out, since only a superuser can make them.");
  if (!restore_schema_and_data (&restore, error))
    return FALSE;
  return restore_policies (&restore, error);
}
