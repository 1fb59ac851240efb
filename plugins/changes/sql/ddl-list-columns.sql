SELECT attname AS name, atttypid AS type, atttypmod AS modifier,
       format_type(atttypid, atttypmod) AS type_label, attnotnull AS not_null,
       EXISTS (SELECT FROM pg_catalog.pg_constraint
               WHERE conrelid = attrelid AND contype = 'c' AND convalidated AND attnum = ANY (conkey))
       OR EXISTS (SELECT FROM pg_catalog.pg_index
                  JOIN pg_catalog.pg_depend ON classid = 'pg_class'::regclass AND objid = indexrelid
                  WHERE indrelid = attrelid AND (indexprs IS NOT NULL OR indpred IS NOT NULL)
                    AND refobjid = attrelid AND refobjsubid = attnum) AS checked,
       EXISTS (SELECT FROM pg_catalog.pg_index
               WHERE indrelid = attrelid AND attnum = ANY (indkey)) AS indexed
FROM pg_catalog.pg_attribute
WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
