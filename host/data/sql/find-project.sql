SELECT * FROM howdah.live_projects WHERE id = $1
