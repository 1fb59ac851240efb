SELECT EXISTS (
         SELECT FROM pg_catalog.pg_class AS c
         JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
         WHERE nspname = 'howdah' AND relname = 'row_writes' AND has_table_privilege(c.oid, 'UPDATE')
       ) AS usable
