/* What the file NAME.plugin beside a plugin says, which is read without opening the plugin. */
#pragma once

#include "base/config.h"

/* What this process is about to do. */
typedef struct {
  const char *command; /* its first word; NULL in a program that embeds the host */
  gboolean lists_commands;
  gboolean may_listen;
  gboolean skips_broken_sql; /* a mistake in a plugin in SQL is only reported */
  gboolean reaches_projects; /* a loaded feature has a tool that works on projects */
} HwOccasion;

typedef struct HwDeclarations HwDeclarations;

/* Reads the files of all the plugins that could be loaded. */
HwDeclarations *hw_declarations_read (GError **error);
void hw_declarations_free (HwDeclarations *declarations);
/* Whether @name is a support plugin: one that is no feature, and is loaded when it is needed. */
gboolean hw_declarations_is_support (const HwDeclarations *declarations, const char *name);
/* The support plugins that @occasion calls for, less those of [server] without, and the feature
 * whose command it is. */
GStrv hw_declarations_list_needed (const HwDeclarations *declarations, const HwConfig *config,
                                   const HwOccasion *occasion);
/* The support plugins that load with the plugin @name, less those of [server] without. */
GStrv hw_declarations_list_companions (const HwDeclarations *declarations, const HwConfig *config,
                                       const char *name);
/* Those of them that every process loads. */
GStrv hw_declarations_list_always (const HwDeclarations *declarations, const HwConfig *config);
/* Fails on a group of howdah.conf that nothing would read, and on a wrong name in `without`. */
gboolean hw_declarations_check_config (const HwDeclarations *declarations, const HwConfig *config,
                                       GError **error);
/* The support plugin that has the commands that begin with @word, or NULL. */
const char *hw_declarations_find_command (const HwDeclarations *declarations, const char *word);
/* See HwInventoryInterface. */
HwJson *hw_declarations_describe (const HwDeclarations *declarations, const char *word);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDeclarations, hw_declarations_free)
