-- The type with the OID $1, or the one named $3 in the schema $2, or with $4 its array. An array's
-- base_name is that of its elements.
WITH RECURSIVE wanted AS (
  SELECT CASE WHEN $4::boolean THEN typarray ELSE t.oid END AS oid
  FROM pg_catalog.pg_type AS t
  JOIN pg_catalog.pg_namespace AS n ON n.oid = typnamespace
  WHERE (t.oid = $1::oid OR typname = $3::name) AND nspname = coalesce($2::name, nspname)
), chain (oid, modifier, constrained) AS (
  SELECT oid, -1, false FROM wanted
  UNION ALL
  SELECT typbasetype, greatest(modifier, typtypmod),
         constrained OR typnotnull OR EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE contypid = t.oid)
  FROM chain JOIN pg_catalog.pg_type AS t USING (oid)
  WHERE typtype = 'd'
)
SELECT wanted.oid, format_type(wanted.oid, NULL) AS label, base.oid AS base,
       coalesce(element.typname, base.typname) AS base_name, modifier AS base_modifier, constrained,
       element.oid IS NOT NULL AS is_array
FROM wanted, chain
JOIN pg_catalog.pg_type AS base ON base.oid = chain.oid AND base.typtype <> 'd'
LEFT JOIN pg_catalog.pg_type AS element ON element.oid = base.typelem AND element.typarray = base.oid
