DELETE FROM howdah.sign_ins WHERE member_id = $1
