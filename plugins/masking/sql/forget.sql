-- The keys of $1 are origins, and those of $2 are names of groups.
WITH sightings AS (
  DELETE FROM howdah.mask_sightings WHERE origin IN (SELECT json_object_keys($1))
)
DELETE FROM howdah.mask_groups WHERE name IN (SELECT json_object_keys($2))
