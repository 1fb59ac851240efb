-- A number that changes when one of the tables $1 gains or loses a column, a trigger or a rule.
-- Foreign keys have triggers at both ends.
SELECT sum(part) AS shape
FROM (
  SELECT relnatts::int8 FROM pg_catalog.pg_class WHERE oid = ANY ($1::oid[])
  UNION ALL
  SELECT oid::int8 * pg_catalog.ascii(tgenabled::text) FROM pg_catalog.pg_trigger WHERE tgrelid = ANY ($1)
  UNION ALL
  SELECT oid::int8 * pg_catalog.ascii(ev_enabled::text) FROM pg_catalog.pg_rewrite WHERE ev_class = ANY ($1)
) AS parts (part)
