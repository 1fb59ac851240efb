-- The projects whose storage may have a limit, by server, and those whose month is over. $1 is the
-- default plan's storage.
SELECT id, CASE WHEN NOT lapsed THEN storage_mib ELSE $1::bigint END AS limit_mib,
       paid_until <= now() AS due
FROM howdah.live_projects
LEFT JOIN howdah.subscriptions ON project_id = id
WHERE status <> 'deleting' AND (profile IS NOT NULL OR paid_until <= now())
ORDER BY profile, position
