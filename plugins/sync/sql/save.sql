-- Changes the members of $2 in a sync's record, if those of $3 still are as given.
UPDATE howdah.syncs AS sync
SET (secret, source, desired_state, generation, wanted, begun, copied, mirror, chores, copy_slots, progress, failure,
     accepted, made, copies_known, withheld, restored)
  = (SELECT secret, source, desired_state, generation, wanted, begun, copied, mirror, chores, copy_slots, progress, failure,
            accepted, made, copies_known, withheld, restored
     FROM jsonb_populate_record(sync, $2))
WHERE project_id = $1 AND to_jsonb(sync) || $3::jsonb = to_jsonb(sync)
RETURNING '[1]'
