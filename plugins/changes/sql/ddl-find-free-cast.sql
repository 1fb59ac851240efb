-- A row if values of the type $1 are values of $2, bit for bit.
SELECT FROM pg_catalog.pg_cast
WHERE castsource = $1::oid AND casttarget = $2::oid
  AND (castmethod = 'b'
       OR ARRAY[castsource, casttarget] <@ ARRAY['timestamp', 'timestamptz']::regtype[]::oid[]
          AND castsource <> casttarget
          AND current_setting('TimeZone') ~* '^(Etc/)?(UTC|GMT|UCT|Zulu|Universal)[-+]?0?$')
