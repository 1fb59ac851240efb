-- In the project: ends what earlier claims than $2 on the operation $1 still have under way.
SELECT pg_catalog.pg_terminate_backend(pid, 5000)
FROM pg_catalog.pg_stat_activity
WHERE usename = session_user AND state <> 'idle'
  AND substring(application_name FROM '^howdah ' || $1 || ' (\d{1,9})$')::integer < $2
