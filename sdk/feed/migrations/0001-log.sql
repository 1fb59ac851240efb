-- The feed's tables are unlogged. So they cost a writer no WAL and join no publication, and they
-- are empty after a crash, a failover or a recovery: just when transactions that a consumer has
-- seen may be gone, and their ids given out again.

-- No sequence orders the entries, since nextval() would change the writer's lastval().
CREATE UNLOGGED TABLE howdah.feed_log (
  watch bigint NOT NULL,
  xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
  stamp timestamptz NOT NULL DEFAULT clock_timestamp(),
  keys text[],
  -- In place of keys: why they are not known.
  trouble text
);
CREATE INDEX feed_log_order ON howdah.feed_log (watch, xid, stamp);
CREATE INDEX feed_log_trouble ON howdah.feed_log (watch, xid) WHERE trouble IS NOT NULL;

-- Only Howdah writes this. Each repair begins a new epoch, which ends all earlier positions.
CREATE UNLOGGED TABLE howdah.feed_watches (
  watch bigint PRIMARY KEY,
  name text NOT NULL,
  relation oid NOT NULL,
  capture oid NOT NULL,
  -- The key's columns among them; NULL for all.
  columns text[],
  definition text NOT NULL,
  fingerprint text[] NOT NULL,
  epoch uuid NOT NULL DEFAULT gen_random_uuid(),
  reason text NOT NULL,
  begun pg_snapshot NOT NULL DEFAULT pg_current_snapshot(),
  -- Differs from the row's xmin once the row has been through a dump.
  begun_by xid NOT NULL DEFAULT pg_current_xact_id()::xid
);

-- All that "since" sees has been read. In the middle of a large change, so has what "upto" sees,
-- as far as the first "taken" keys at (xid, stamp).
CREATE TYPE howdah.feed_position AS (
  watch bigint,
  epoch uuid,
  since pg_snapshot,
  upto pg_snapshot,
  xid xid8,
  stamp timestamptz,
  taken integer
);

CREATE FUNCTION howdah.feed_id(name text) RETURNS bigint
LANGUAGE sql STABLE
RETURN ('x' || left(encode(sha256(convert_to(name, 'UTF8')), 'hex'), 15))::bit(60)::bigint;

-- pg_current_snapshot() may count the caller's own transaction as finished, which would hide
-- what that transaction goes on to write.
CREATE FUNCTION howdah.feed_snapshot() RETURNS pg_snapshot
LANGUAGE plpgsql STABLE AS $$
DECLARE
  snapshot pg_snapshot := pg_current_snapshot();
  own xid8 := pg_current_xact_id_if_assigned();
BEGIN
  IF own IS NULL OR own >= pg_snapshot_xmax(snapshot) THEN
    RETURN snapshot;
  END IF;
  RETURN (SELECT format('%s:%s:%s', least(own, pg_snapshot_xmin(snapshot)),
                        pg_snapshot_xmax(snapshot), string_agg(xid::text, ',' ORDER BY xid))
          FROM (SELECT pg_snapshot_xip(snapshot) UNION ALL SELECT own) AS running (xid));
END $$;

-- The transactions that ended between two snapshots, from (from_xid, from_stamp) on, as ranges of
-- the log's index in order. No range holds an entry of any other transaction, however large.
CREATE FUNCTION howdah.feed_spans(since pg_snapshot, upto pg_snapshot, from_xid xid8,
                                  from_stamp timestamptz)
RETURNS TABLE (xid xid8, stamp timestamptz, beyond xid8)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  running xid8;
BEGIN
  FOREACH running IN ARRAY ARRAY(SELECT pg_snapshot_xip(since)) LOOP
    CONTINUE WHEN running < from_xid OR NOT pg_visible_in_snapshot(running, upto);
    xid := running;
    stamp := CASE WHEN xid = from_xid THEN from_stamp ELSE '-infinity' END;
    beyond := (running::text::bigint + 1)::text;
    RETURN NEXT;
  END LOOP;

  xid := greatest(pg_snapshot_xmax(since), from_xid);
  FOREACH beyond IN ARRAY ARRAY(SELECT pg_snapshot_xip(upto)) || pg_snapshot_xmax(upto) LOOP
    stamp := CASE WHEN xid = from_xid THEN from_stamp ELSE '-infinity' END;
    IF xid < beyond THEN
      RETURN NEXT;
    END IF;
    xid := greatest(xid, (beyond::text::bigint + 1)::text::xid8);
  END LOOP;
END $$;
