/* The Howdah SDK: what most plugins use.
 *
 * Include these specialised headers by their own names: admin.h, billing.h, clients.h, daemon.h,
 * inventory.h, lifecycle.h, managed.h, masking.h, rights.h and sign-in.h.
 *
 * Conventions, unless a function says otherwise:
 *  - Arguments are borrowed for the length of the call.
 *  - Text is UTF-8.
 *  - A function with a GError returns FALSE or NULL exactly when it sets the error.
 *  - An object belongs to one thread at a time. HwHost, HwPlugin, HwPool and HwStream, and the
 * immutable HwProject, HwSchema and HwTable, may be used from any thread.
 */
#pragma once

#include <howdah/background.h>
#include <howdah/call.h>
#include <howdah/capacity.h>
#include <howdah/command.h>
#include <howdah/connection.h>
#include <howdah/content.h>
#include <howdah/context.h>
#include <howdah/copy.h>
#include <howdah/cursor.h>
#include <howdah/dialogue.h>
#include <howdah/error.h>
#include <howdah/feed.h>
#include <howdah/filter.h>
#include <howdah/graph.h>
#include <howdah/health.h>
#include <howdah/home.h>
#include <howdah/host.h>
#include <howdah/http.h>
#include <howdah/json.h>
#include <howdah/mask.h>
#include <howdah/operation.h>
#include <howdah/page.h>
#include <howdah/person.h>
#include <howdah/plugin.h>
#include <howdah/pool.h>
#include <howdah/profile.h>
#include <howdah/program.h>
#include <howdah/project.h>
#include <howdah/proposal.h>
#include <howdah/publication.h>
#include <howdah/query.h>
#include <howdah/ranking.h>
#include <howdah/request.h>
#include <howdah/result.h>
#include <howdah/sandbox.h>
#include <howdah/schema.h>
#include <howdah/script.h>
#include <howdah/settings.h>
#include <howdah/sync.h>
#include <howdah/table.h>
#include <howdah/transaction.h>
#include <howdah/url.h>
#include <howdah/value.h>
#include <howdah/writing.h>
