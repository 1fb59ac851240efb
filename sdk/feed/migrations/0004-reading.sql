-- All of these are STABLE, so that one call sees one snapshot at any isolation level.

-- Why the log cannot bring a position up to date, or NULL.
CREATE FUNCTION howdah.feed_obstacle(place howdah.feed_position) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  found_watch record;
  reason text;
BEGIN
  IF num_nulls(place.watch, place.epoch, place.since) > 0
     OR num_nulls(place.upto, place.xid, place.stamp, place.taken) NOT IN (0, 4) THEN
    RETURN 'position_unknown';
  END IF;
  SELECT known, known.xmin, sweep.pruned, sweep.upto INTO found_watch
  FROM howdah.feed_watches AS known LEFT JOIN howdah.feed_sweeps AS sweep USING (watch)
  WHERE known.watch = place.watch;

  reason := howdah.feed_drift(found_watch.known, found_watch.xmin);
  IF reason IS NOT NULL THEN
    RETURN reason;
  ELSIF (found_watch.known).epoch <> place.epoch THEN
    RETURN (found_watch.known).reason;
  ELSIF pg_snapshot_xmax(coalesce(place.upto, place.since))
        > pg_snapshot_xmax(pg_current_snapshot()) THEN
    RETURN 'restored';
  ELSIF found_watch.pruned >= pg_snapshot_xmax(place.since) THEN
    RETURN 'fell_behind';
  ELSIF found_watch.pruned >= pg_snapshot_xmin(place.since) THEN
    PERFORM FROM pg_snapshot_xip(place.since) AS running
    WHERE running <= found_watch.pruned AND pg_visible_in_snapshot(running, found_watch.upto);
    IF FOUND THEN
      RETURN 'fell_behind';
    END IF;
  END IF;

  RETURN (SELECT trouble FROM howdah.feed_log
          WHERE watch = place.watch AND trouble IS NOT NULL AND xid >= pg_snapshot_xmin(place.since)
            AND NOT pg_visible_in_snapshot(xid, place.since)
          LIMIT 1);
END $$;

-- A row for each of up to "room" keys, then one without a key: the reason for a rescan, or else
-- the next position and whether there is more.
CREATE FUNCTION howdah.feed_read(place howdah.feed_position, room bigint)
RETURNS TABLE (key text, reason text, next_place howdah.feed_position, more boolean)
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
  latest pg_snapshot := howdah.feed_snapshot();
  delivered integer := place.taken;
  span record;
  entry record;
BEGIN
  reason := howdah.feed_obstacle(place);
  IF reason IS NOT NULL THEN
    RETURN NEXT;
    RETURN;
  END IF;

  -- Twice at most: the rest of a change that was begun, then what has ended since.
  <<reading>>
  LOOP
    place.upto := coalesce(place.upto, latest);
    FOR span IN SELECT * FROM howdah.feed_spans(place.since, place.upto, place.xid, place.stamp) LOOP
      FOR entry IN
        SELECT xid, stamp, keys FROM howdah.feed_log
        WHERE watch = place.watch AND (xid, stamp) >= (span.xid, span.stamp) AND xid < span.beyond
          AND trouble IS NULL
        ORDER BY xid, stamp
      LOOP
        -- Entries that share a stamp count as one.
        IF (entry.xid, entry.stamp) IS DISTINCT FROM (place.xid, place.stamp) THEN
          place.xid := entry.xid;
          place.stamp := entry.stamp;
          place.taken := 0;
          delivered := 0;
        END IF;
        FOREACH key IN ARRAY entry.keys[delivered + 1:] LOOP
          EXIT reading WHEN room = 0;
          RETURN NEXT;
          room := room - 1;
          place.taken := place.taken + 1;
        END LOOP;
        delivered := greatest(delivered - cardinality(entry.keys), 0);
      END LOOP;
    END LOOP;
    place := ROW(place.watch, place.epoch, place.upto, NULL, NULL, NULL, NULL);
    EXIT WHEN place.since::text = latest::text;
  END LOOP;

  key := NULL;
  next_place := place;
  more := place.upto IS NOT NULL;
  RETURN NEXT;
END $$;
