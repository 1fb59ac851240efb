-- The last error of a worker of the subscription $1, without the value that it may quote. PostgreSQL
-- tells that only to its log, which a superuser can read where it is a file.
WITH lines AS (
  SELECT number, part[1] AS process, part[2] AS level, part[3] AS message
  FROM coalesce(pg_current_logfile('stderr'), '/proc/self/fd/2') AS path, pg_stat_file(path),
       string_to_table(encode(CASE WHEN size > 0 THEN pg_read_binary_file(path, greatest(size - 131072, 0), 131072) END,
                              'escape'), E'\n') WITH ORDINALITY AS log (line, number),
       regexp_match(line, '\[(\d+)\] [^:]*(LOG|ERROR):  (.*)') AS part
)
SELECT jsonb_strip_nulls(jsonb_build_object(
         'table_name', convert_from(decode(substring(start.message FROM ', table "(.*)" has started$'), 'escape'), 'UTF8'),
         'message', regexp_replace(convert_from(decode(failure.message, 'escape'), 'UTF8'),
                                   '((?<!columns?): |value )".*', '\1...')))::text
FROM lines AS start JOIN lines AS failure USING (process)
WHERE failure.level = 'ERROR' AND failure.number > start.number
  AND start.message ~ ('^logical replication .* for subscription "' || $1 || '".* has started$')
ORDER BY failure.number DESC LIMIT 1
