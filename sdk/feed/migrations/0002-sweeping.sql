-- Writers prune the log themselves, so that it stays bounded with no Howdah running. Every so many
-- keys one of them notes its snapshot as a tick, and deletes what a tick of long ago could see.

CREATE UNLOGGED TABLE howdah.feed_sweeps (
  watch bigint PRIMARY KEY,
  -- Oldest first.
  ticks pg_snapshot[] NOT NULL DEFAULT '{}',
  -- How far the deleting has come, as in a position. No xid means that it has reached "upto".
  since pg_snapshot NOT NULL DEFAULT '3:3:',
  upto pg_snapshot NOT NULL DEFAULT '3:3:',
  xid xid8,
  stamp timestamptz,
  -- The highest transaction that has lost an entry.
  pruned xid8
);

-- Deletes up to "room" entries. The planner must keep to the index, whatever the statistics say.
CREATE FUNCTION howdah.feed_delete(INOUT sweep howdah.feed_sweeps, room bigint)
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  span record;
  last record;
BEGIN
  FOR span IN SELECT * FROM howdah.feed_spans(sweep.since, sweep.upto, sweep.xid, sweep.stamp) LOOP
    WITH gone AS (
      DELETE FROM howdah.feed_log
      WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM howdah.feed_log
        WHERE watch = sweep.watch AND (xid, stamp) >= (span.xid, span.stamp) AND xid < span.beyond
        ORDER BY xid, stamp LIMIT room))
      RETURNING xid, stamp
    )
    SELECT xid, stamp, count(*) OVER () AS entries INTO last
    FROM gone ORDER BY xid DESC, stamp DESC LIMIT 1;
    CONTINUE WHEN NOT FOUND;

    sweep.pruned := greatest(sweep.pruned, last.xid);
    sweep.xid := last.xid;
    sweep.stamp := last.stamp;
    room := room - last.entries;
    IF room = 0 THEN
      RETURN;
    END IF;
  END LOOP;
  sweep.xid := NULL;
END $$;

-- Adds "fresh" ticks of "step" keys each, and keeps "kept" of them. It never waits and never fails:
-- what one writer leaves undone, the next does.
CREATE FUNCTION howdah.feed_sweep(id bigint, fresh bigint, step integer, kept integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  sweep howdah.feed_sweeps;
  overdue integer;
BEGIN
  IF NOT pg_try_advisory_xact_lock(id) THEN
    RETURN;
  END IF;
  -- A writer whose snapshot is older than the last tick fails here, so ticks only move forward.
  INSERT INTO howdah.feed_sweeps AS known (watch) VALUES (id)
  ON CONFLICT (watch) DO UPDATE SET xid = known.xid
  RETURNING * INTO sweep;

  sweep.ticks := sweep.ticks || array_fill(howdah.feed_snapshot(), ARRAY[least(fresh, kept)::int]);
  overdue := cardinality(sweep.ticks) - kept;
  IF overdue > 0 THEN
    IF sweep.xid IS NULL THEN
      sweep.since := sweep.upto;
      sweep.upto := sweep.ticks[overdue];
      sweep.ticks := sweep.ticks[overdue + 1:];
    END IF;
    -- A backlog is shared out among writers, in portions that grow until it is gone.
    sweep := howdah.feed_delete(sweep, 4::bigint * step * overdue);
  END IF;

  UPDATE howdah.feed_sweeps
  SET (ticks, since, upto, xid, stamp, pruned)
    = (sweep.ticks, sweep.since, sweep.upto, sweep.xid, sweep.stamp, sweep.pruned)
  WHERE watch = id;
EXCEPTION
  WHEN serialization_failure THEN
    NULL;
  WHEN OTHERS THEN
    RAISE LOG 'Howdah could not prune its change feed: %', SQLERRM;
END $$;

-- The lock turns writers away from sweeping, where they would wait for these rows.
CREATE FUNCTION howdah.feed_clear(id bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(id);
  DELETE FROM howdah.feed_log WHERE watch = id;
  DELETE FROM howdah.feed_sweeps WHERE watch = id;
END $$;
