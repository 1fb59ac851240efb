/* PostgreSQL's programs on this machine. */
#pragma once

#include "app/server.h"

typedef struct {
  char *bindir;
  guint major;
  char *pgvector; /* its version, or NULL if there is none that is new enough */
} HwInstallation;

/* The best one of version @major, or of any from 15 on for 0. pgvector counts before newness. */
HwInstallation *hw_installation_find (HwServer *server, guint major, GError **error);
/* As hw_host_list_installations() and hw_host_install_postgres(). */
HwJson *hw_installation_list (HwServer *server);
HwJson *hw_installation_ensure (HwServer *server, guint major, GError **error);
/* How to get PostgreSQL with pgvector, for a hint. */
const char *hw_installation_get_advice (void);
void hw_installation_free (HwInstallation *installation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwInstallation, hw_installation_free)
