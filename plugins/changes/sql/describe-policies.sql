-- The condition that the policies of table $1 put on the rows of command $2, as pg_policy has it, or
-- with $3 on the rows that the command writes. It is NULL if one of them uses the whole row or a
-- system column, which an overlay does not have. `inputs` has the numbers of its columns, and more.
SELECT condition, ARRAY(
         SELECT input[1] FROM pg_catalog.regexp_matches(trees, ':varattno (\d+)', 'g') AS input
       ) AS inputs
FROM (
  SELECT CASE WHEN pg_catalog.bool_or(tree::text ~ ':varattno [-0]') IS NOT TRUE THEN
           pg_catalog.format('(%s) AND %s',
             coalesce(pg_catalog.string_agg(condition, ' OR ') FILTER (WHERE polpermissive), 'false'),
             coalesce(pg_catalog.string_agg(condition, ' AND ') FILTER (WHERE NOT polpermissive), 'true'))
         END AS condition,
         pg_catalog.string_agg(tree::text, ' ') AS trees
  FROM pg_catalog.pg_policy,
       coalesce(CASE WHEN $3::boolean THEN polwithcheck END, polqual) AS tree,
       pg_catalog.format('(%s)', pg_catalog.pg_get_expr(tree, polrelid)) AS condition
  WHERE polrelid = $1::oid AND polcmd::text IN ('*', $2::text) AND tree IS NOT NULL
    AND EXISTS (
      SELECT FROM pg_catalog.unnest(polroles) AS role
      WHERE CASE WHEN role = 0 THEN true ELSE pg_catalog.pg_has_role(role, 'USAGE') END)
) AS policies
