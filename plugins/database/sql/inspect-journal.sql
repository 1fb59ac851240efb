SELECT EXISTS (
         SELECT FROM pg_catalog.pg_class
         WHERE relnamespace = n.oid AND relname = 'row_writes' AND has_table_privilege(oid, 'UPDATE')
       ) AS usable,
       -- A new table would join a publication of all tables, and stop subscribers that lack it.
       n.oid IS NULL AND EXISTS (SELECT FROM pg_catalog.pg_publication WHERE puballtables)
         AS would_publish
FROM (SELECT) AS one
LEFT JOIN pg_catalog.pg_namespace AS n ON n.nspname = 'howdah'
