-- The columns of the table $1, each with the type that lies under its domains.
WITH RECURSIVE layers (attnum, type, defaulted) AS (
  SELECT attnum, atttypid, atthasdef OR attidentity <> ''
  FROM pg_catalog.pg_attribute
  WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped
  UNION ALL
  SELECT attnum, typbasetype, defaulted OR typdefault IS NOT NULL
  FROM layers JOIN pg_catalog.pg_type ON oid = type
  WHERE typtype = 'd'
)
SELECT attname AS name, typcategory AS category,
       CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname ELSE '' END AS base_type,
       attgenerated <> '' AS generated,
       -- A trigger or a rule may fill in what is missing.
       attnotnull AND NOT defaulted AND NOT has_rules AND NOT EXISTS (
         SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = attrelid AND NOT tgisinternal) AS required,
       has_rules,
       coalesce(CASE WHEN type = 'pg_catalog.money'::regtype
                     THEN substring(1.5::money::text FROM '1([.,])5') END, '.') AS point,
       pg_catalog.pg_get_serial_sequence($1, attname) AS sequence
FROM layers
JOIN pg_catalog.pg_type ON oid = type AND typtype <> 'd'
JOIN pg_catalog.pg_attribute USING (attnum)
CROSS JOIN (
  SELECT EXISTS (SELECT FROM pg_catalog.pg_rewrite
                 WHERE ev_class = $1::text::regclass AND ev_type = '3' AND ev_enabled <> 'D') AS has_rules
) AS rules
WHERE attrelid = $1::text::regclass
ORDER BY attnum
