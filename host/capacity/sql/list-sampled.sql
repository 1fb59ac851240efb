-- The projects whose storage may have a limit, by server, and those whose month is over.
SELECT project.*, subscription.storage_mib, subscription.lapsed,
       subscription.paid_until <= now() AS due
FROM howdah.live_projects AS project
LEFT JOIN howdah.subscriptions AS subscription ON project_id = id
WHERE status <> 'deleting' AND (profile IS NOT NULL OR paid_until <= now())
ORDER BY profile, position
