-- What stands in the way of watching table $1 by the key $2, under the name $3. It needs nothing of
-- Howdah's in the database, so that a refusal leaves nothing there.
WITH RECURSIVE family (member) AS (
  SELECT $1::text::regclass::oid
  UNION
  SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = member
)
SELECT $1::text::regclass::oid AS relation,
       bool_and(relkind IN ('r', 'p') AND relpersistence <> 't' AND oid >= 16384)
         AND NOT starts_with($1::text, '"howdah"."feed_') AS supported,
       bool_and(pg_catalog.pg_has_role(relowner, 'USAGE')) AS owned,
       EXISTS (
         SELECT FROM pg_catalog.pg_attribute
         WHERE attrelid = $1::text::regclass AND attname = ANY ($2::text[]) AND attgenerated = 'v'
       ) AS virtual_key,
       -- Mending would replace a user's trigger that has the name of one of the watch's. Those have
       -- the number that howdah.feed_id() gives.
       (SELECT min(tgname::text)
        FROM family
        JOIN pg_catalog.pg_trigger ON tgrelid = member
        JOIN pg_catalog.pg_proc AS function ON function.oid = tgfoid
        WHERE pronamespace IS DISTINCT FROM pg_catalog.to_regnamespace('howdah')
          AND starts_with(tgname, format('howdah_feed_%s_', ltrim(left(encode(sha256(convert_to($3, 'UTF8')), 'hex'), 15), '0')))
       ) AS rival
FROM family
JOIN pg_catalog.pg_class ON oid = member
