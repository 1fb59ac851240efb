-- For the project $1: this month's use, and what is set aside, of each allowance.
SELECT kind, period_start, period_end,
       (SELECT coalesce(sum(included), 0)::bigint FROM howdah.embedding_usage AS used
        WHERE project_id = $1 AND period = period_start AND used.kind = kinds.kind) AS used,
       (SELECT coalesce(sum(additional), 0)::bigint FROM howdah.embedding_usage AS used
        WHERE project_id = $1 AND period = period_start AND used.kind = kinds.kind) AS charged,
       open.*
FROM (VALUES ('generation'), ('query')) AS kinds (kind),
     date_trunc('month', now(), 'UTC') AS period_start,
     date_trunc('month', period_start + interval '32 days', 'UTC') AS period_end,
     LATERAL (SELECT coalesce(sum(included), 0)::bigint AS reserved,
                     coalesce(sum(additional), 0)::bigint AS reserved_credit
              FROM howdah.embedding_charges AS charge
              WHERE project_id = $1 AND NOT settled AND charge.kind = kinds.kind) AS open
ORDER BY kind
