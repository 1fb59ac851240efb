DELETE FROM howdah.sign_ins WHERE hash = $1 RETURNING member_id
