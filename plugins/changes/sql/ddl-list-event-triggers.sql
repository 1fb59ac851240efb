SELECT string_agg(quote_ident(evtname), ', ' ORDER BY evtname) AS names
FROM pg_catalog.pg_event_trigger
WHERE evtenabled IN ('O', 'A') AND evtevent <> 'login'
HAVING count(*) > 0
