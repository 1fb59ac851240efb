-- What became of transaction $1, or NULL if nobody can tell. If $2, the server has restarted since,
-- and may have forgotten the id. One that it has not reached, or has given to us, was lost.
SELECT CASE
  WHEN NOT $2::boolean THEN pg_catalog.pg_xact_status($1::xid8)
  WHEN $1::xid8 >= pg_catalog.pg_current_xact_id_if_assigned() THEN 'aborted'
  WHEN EXISTS (SELECT FROM pg_catalog.pg_locks WHERE transactionid = $1::xid8::xid)
    THEN 'in progress'
  WHEN $1::xid8 >= pg_catalog.pg_snapshot_xmax(pg_catalog.pg_current_snapshot()) THEN 'aborted'
  ELSE nullif(pg_catalog.pg_xact_status($1::xid8), 'committed')
END
