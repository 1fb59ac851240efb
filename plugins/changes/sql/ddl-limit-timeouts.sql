-- Zero is no limit. The migration may have changed the search path, so every name is qualified.
SELECT pg_catalog.set_config(name, most::pg_catalog.text, true)
FROM (VALUES ('lock_timeout', $1::pg_catalog.int4), ('statement_timeout', $2::pg_catalog.int4)) AS bound (name, most),
LATERAL (SELECT extract(epoch FROM pg_catalog.current_setting(name)::pg_catalog.interval)
                OPERATOR(pg_catalog.*) 1000) AS setting (now)
WHERE now OPERATOR(pg_catalog.=) 0 OR now OPERATOR(pg_catalog.>) most
