-- The transactions, at least $3 ms old, that hold the tables of $1: an object with the mode that is
-- wanted for each, or an empty one for any table. Readers count if ACCESS EXCLUSIVE is wanted, or
-- with $2. $4 keeps only the `transactions` of an earlier answer. Their queries could hold values.
WITH holder AS (
  SELECT DISTINCT ON (virtualtransaction) virtualtransaction, l.pid, usename::text AS user,
         nullif(application_name, '') AS application, state, name AS table, mode, xact_start
  FROM pg_catalog.pg_locks AS l
  JOIN pg_catalog.pg_class AS c ON c.oid = relation AND relkind IN ('r', 'p', 'm', 'v', 'f')
  JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  LEFT JOIN pg_catalog.pg_stat_activity AS a ON a.pid = l.pid,
  format('%I.%I', nspname, relname) AS name
  WHERE database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
    AND granted AND l.pid IS DISTINCT FROM pg_backend_pid() AND nspname !~ '^pg_'
    -- Autovacuum, which has no user, gives way by itself.
    AND (a.pid IS NULL OR usesysid IS NOT NULL)
    AND ($1::jsonb = '{}' OR $1 ? name AND ($2::boolean OR $1 -> name = '8' OR mode <> 'AccessShareLock'
                                            AND ($1 -> name <> '4' OR mode <> 'RowShareLock')))
    AND coalesce(xact_start <= clock_timestamp() - $3::int * interval '1 ms', true)
    AND coalesce(virtualtransaction = ANY ($4::text[]), true)
  ORDER BY virtualtransaction, mode = 'AccessShareLock'
)
SELECT pid, holder.user, application, state, holder.table, mode,
       extract(epoch FROM clock_timestamp() - xact_start)::int AS seconds,
       format('%s is held by %s', holder.table,
              coalesce('process ' || pid || ' (' || concat_ws(', ', holder.user, application, state) || ')',
                       'a prepared transaction')) AS words,
       (array_agg(virtualtransaction) OVER ())::text AS transactions
FROM holder
ORDER BY xact_start, pid
