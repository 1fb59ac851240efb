-- Whether this login and the role $1 begin their sessions with the same settings of the application's.
WITH setting AS (
  SELECT pg_catalog.pg_get_userbyid(setrole) AS role, item
  FROM pg_catalog.pg_db_role_setting, unnest(setconfig) AS item
  WHERE setrole <> 0 AND split_part(item, '=', 1) LIKE '%.%'
    AND setdatabase IN (0, (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database()))
)
SELECT ARRAY(SELECT item FROM setting WHERE role = current_user ORDER BY 1)
     = ARRAY(SELECT item FROM setting WHERE role = $1 ORDER BY 1) AS alike
