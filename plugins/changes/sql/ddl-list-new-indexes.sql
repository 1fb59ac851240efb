-- What a concurrent build has made since the note $1 of ddl-note-indexes.sql. REINDEX marks its own.
SELECT format('%I.%I', nspname, relname) AS name, indisvalid AS valid,
       EXISTS (SELECT FROM pg_catalog.pg_locks
               WHERE relation = indrelid AND mode = 'ShareUpdateExclusiveLock' AND granted
                 AND pid IN (SELECT pid FROM pg_catalog.pg_stat_progress_create_index)) AS building
FROM pg_catalog.pg_index
JOIN pg_catalog.pg_class AS c ON c.oid = indexrelid
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE relkind = 'i' AND NOT ($1::jsonb -> 'before') ? relname::text
  AND CASE WHEN $1 ->> 'table' IS NULL THEN NOT indisvalid AND relname ~ '_cc(new|old)\d*$'
           ELSE indrelid = to_regclass($1 ->> 'table') AND relname = coalesce($1 ->> 'index', relname) END
  AND pg_has_role(relowner, 'USAGE') AND has_schema_privilege(n.oid, 'USAGE')
