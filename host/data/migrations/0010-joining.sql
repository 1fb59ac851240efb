-- Somebody has joined the operation since its present run began, so it may not end without another.
ALTER TABLE howdah.operations ADD joined boolean NOT NULL DEFAULT false;
