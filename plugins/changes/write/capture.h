/* Makes the record of a change. */
#pragma once

#include "../forecast/forecast.h"
#include "../undo/offspring.h"

/* Call it for a step's own effect, before its forecast. */
void capture_prepare (Session *session, Effect *effect);
/* Adds an entry for each effect of an update or a delete, whose rows have been found but not yet
 * written. The fingerprints are those that the overlay foresees. */
gboolean capture_effects (const Forecast *forecast, GPtrArray *entries, GError **error);
/* Adds an entry for an insert, and returns it. Its text is what the insert returns for *row_sql. */
RecordEntry *capture_insert (const Forecast *forecast, GPtrArray *entries, const char **row_sql);
/* Adds entries for the rows that triggers have made to refer to those of @inserted, since no undo
 * could leave them. Sets *obstacle if it could not remove them either. */
gboolean capture_offspring (const Forecast *forecast, const Offspring *offspring,
                            RecordEntry *inserted, GPtrArray *entries, const char **obstacle,
                            GError **error);
/* After the last write, reads the fingerprints that the overlay may have got wrong. Sets *obstacle
 * if a row cannot be found. */
gboolean capture_finish (Session *session, const GPtrArray *entries, gboolean fired_triggers,
                         const char **obstacle, GError **error);
