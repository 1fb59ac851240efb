-- The triggers and rules that the event $2, a bit of tgtype, sets off on the table $1. Those of
-- Howdah's change feed only take notes.
WITH RECURSIVE family (oid) AS (
  SELECT $1::oid
  UNION
  SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = family.oid
), code (name) AS (
  SELECT 'the trigger ' || quote_ident(tgname) FROM pg_catalog.pg_trigger
  WHERE tgrelid IN (TABLE family) AND tgtype & $2::smallint <> 0 AND tgenabled IN ('O', 'A')
    AND NOT tgisinternal AND NOT starts_with(tgname, 'howdah_feed_')
  UNION
  SELECT 'the rule ' || quote_ident(rulename) FROM pg_catalog.pg_rewrite
  WHERE ev_class = $1 AND ev_type <> '1' AND ev_enabled IN ('O', 'A')
)
SELECT string_agg(name, ' and ' ORDER BY name) AS names FROM code HAVING count(*) > 0
