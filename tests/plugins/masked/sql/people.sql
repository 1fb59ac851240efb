SELECT id, email, upper(email) AS loud, upper(name) AS name FROM people ORDER BY id
