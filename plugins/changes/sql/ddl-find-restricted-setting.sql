-- A row unless anybody may change the setting $1.
SELECT FROM pg_catalog.pg_settings WHERE lower(name) = lower($1) AND context <> 'user'
