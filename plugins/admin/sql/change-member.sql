-- NULL leaves a value as it is. $5 gives every project, and an empty $2 takes the address away.
UPDATE howdah.members
SET email = nullif(coalesce($2, email), ''),
    role = coalesce($3, role),
    projects = CASE WHEN NOT $5 THEN coalesce(string_to_array($4, ' '), projects) END
WHERE id = $1
