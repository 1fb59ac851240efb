-- Time that went by unpaid, or with no host running, is not charged afterwards.
UPDATE howdah.subscriptions
SET paid_cents = monthly_cents, lapsed = false,
    paid_until = interval '1 month'
      + CASE WHEN lapsed OR paid_until < now() - interval '1 day' THEN now() ELSE paid_until END
WHERE project_id = $1
