-- One row, even for a project that has bought nothing. `held` has the sum of each unit.
SELECT subscription.*,
       (SELECT coalesce(json_object_agg(resource, units), '{}')
        FROM (SELECT resource, sum(units) AS units FROM howdah.holdings
              WHERE project_id = $1 GROUP BY resource) AS sums) AS held
FROM (SELECT) AS one
LEFT JOIN howdah.subscriptions AS subscription ON project_id = $1
