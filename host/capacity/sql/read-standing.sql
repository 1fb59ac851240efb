-- One row, even for a project that has bought nothing.
SELECT subscription.*,
       (SELECT sum(units) FROM howdah.holdings WHERE project_id = $1 AND resource = 'context')
         AS context,
       (SELECT sum(units) FROM howdah.holdings WHERE project_id = $1 AND resource = 'graph')
         AS graph
FROM (SELECT) AS one
LEFT JOIN howdah.subscriptions AS subscription ON project_id = $1
