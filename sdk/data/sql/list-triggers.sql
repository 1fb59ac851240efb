-- The rules of table $1, and the triggers of it and of the tables below it, that fire on any of the
-- HwWriteEvents $2. Those are the bits of tgtype, less its first two.
WITH RECURSIVE family AS (
  SELECT $1::text::regclass::oid AS oid
  UNION
  SELECT inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = family.oid
)
SELECT 'trigger' AS kind, tgname AS name
FROM family
JOIN pg_catalog.pg_trigger ON tgrelid = family.oid
JOIN pg_catalog.pg_proc AS p ON p.oid = tgfoid
JOIN pg_catalog.pg_namespace AS n ON n.oid = p.pronamespace
WHERE NOT tgisinternal AND tgenabled IN ('O', 'A') AND (tgtype >> 2) & $2::int <> 0
  AND n.nspname <> 'howdah'
UNION
SELECT 'rule', rulename
FROM pg_catalog.pg_rewrite
WHERE ev_class = $1::text::regclass AND ev_enabled IN ('O', 'A')
  AND CASE ev_type WHEN '3' THEN 1 WHEN '4' THEN 2 WHEN '2' THEN 4 END & $2::int <> 0
ORDER BY kind DESC, name
