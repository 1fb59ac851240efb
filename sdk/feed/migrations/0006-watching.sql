-- Putting triggers on a table, mending them, and taking them off.

-- Statement triggers are the cheaper, but they miss what a subscription applies and what is written
-- to another member of the family. Where they serve, a row trigger stands by for replica sessions.
CREATE FUNCTION howdah.feed_triggers(relation oid)
RETURNS TABLE (member oid, suffix text, event text, clauses text, enabled "char")
LANGUAGE sql STABLE AS $$
  WITH root AS (
    SELECT relkind = 'p' AS partitioned,
           relkind = 'p'
             OR EXISTS (SELECT FROM pg_inherits WHERE relation IN (inhrelid, inhparent))
             OR EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = relation) AS by_row
    FROM pg_class WHERE oid = relation
  )
  SELECT relation, 'truncate', 'TRUNCATE', '', 'A'::"char"
  UNION ALL
  -- PostgreSQL itself copies a row trigger to partitions.
  SELECT member, 'row', 'INSERT OR UPDATE OR DELETE', 'FOR EACH ROW',
         CASE WHEN by_row THEN 'A' ELSE 'R' END::"char"
  FROM root, unnest(howdah.feed_family(relation)) AS member
  WHERE member = relation OR NOT partitioned
  UNION ALL
  SELECT relation, lower(event), event, 'REFERENCING ' || tables, 'O'
  FROM root, (VALUES ('INSERT', 'NEW TABLE changed_rows'),
                     ('UPDATE', 'OLD TABLE old_rows NEW TABLE new_rows'),
                     ('DELETE', 'OLD TABLE changed_rows')) AS statement (event, tables)
  WHERE NOT by_row
$$;

-- The statements that bring a watch's triggers closer to that list; none if they match it.
CREATE FUNCTION howdah.feed_repairs(id bigint, relation oid, capture oid) RETURNS text[]
LANGUAGE sql STABLE AS $$
  WITH wanted AS (
    SELECT *, format('howdah_feed_%s_%s', to_hex(id), suffix) AS name
    FROM howdah.feed_triggers(relation)
  ), present AS (
    SELECT tgrelid AS member, tgname::text AS name, tgenabled, tgparentid <> 0 AS copied
    FROM pg_trigger WHERE tgfoid = capture
  )
  SELECT ARRAY(
    SELECT format('DROP TRIGGER %I ON %s', name, member::regclass)
    FROM present LEFT JOIN wanted USING (member, name) WHERE enabled IS NULL AND NOT copied
  ) || ARRAY(
    SELECT format('CREATE OR REPLACE TRIGGER %I AFTER %s ON %s %s EXECUTE FUNCTION %s', name, event,
                  member::regclass, clauses, capture::regprocedure)
    FROM wanted LEFT JOIN present USING (member, name) WHERE tgenabled IS NULL
  ) || ARRAY(
    SELECT format('ALTER TABLE %s ENABLE %s TRIGGER %I', member::regclass,
                  CASE coalesce(enabled, 'A') WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END,
                  name)
    FROM present LEFT JOIN wanted USING (member, name)
    WHERE tgenabled <> coalesce(enabled, 'A')
      AND (enabled IS NOT NULL OR copied AND member = ANY (howdah.feed_family(relation)))
  )
$$;

-- The watch's epoch if it is in place as asked for, or else the reason why it must be made anew.
CREATE FUNCTION howdah.feed_find(name text, relation oid, key text[], columns text[],
                                 retained integer, OUT id bigint, OUT plain boolean,
                                 OUT epoch uuid, OUT reason text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  found_watch record;
  known howdah.feed_watches;
BEGIN
  id := howdah.feed_id(name);
  plain := howdah.feed_key_is_plain(relation, key);
  SELECT watches, xmin INTO found_watch FROM howdah.feed_watches AS watches WHERE watch = id;
  known := found_watch.watches;
  reason := coalesce(howdah.feed_drift(known, found_watch.xmin), CASE
    WHEN known.relation <> relation OR known.columns IS DISTINCT FROM columns
         OR known.definition <> howdah.feed_definition(id, relation, key, columns, retained)
      THEN 'redefined'
    WHEN EXISTS (SELECT FROM howdah.feed_log
                 WHERE watch = id AND trouble = 'capture_failed'
                   AND NOT pg_visible_in_snapshot(xid, known.begun))
      THEN 'capture_failed'
  END);
  epoch := CASE WHEN reason IS NULL THEN known.epoch END;
END $$;

-- "columns" includes the key. Returns what feed_find() then would.
CREATE FUNCTION howdah.feed_watch(name text, relation oid, key text[], columns text[],
                                  retained integer, OUT id bigint, OUT plain boolean,
                                  OUT epoch uuid)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  reason text;
  wanted text;
  capture oid;
  fingerprint text[];
  repairs text[];
  repair text;
BEGIN
  -- Not the lock of the sweeps, which a writer may hold for long.
  PERFORM pg_advisory_xact_lock(-howdah.feed_id(name));
  SELECT * INTO id, plain, epoch, reason FROM howdah.feed_find(name, relation, key, columns, retained);
  IF reason IS NULL THEN
    RETURN;
  ELSIF reason IN ('log_lost', 'restored') THEN
    PERFORM howdah.feed_clear(id);
  END IF;

  wanted := howdah.feed_definition(id, relation, key, columns, retained);
  PERFORM FROM howdah.feed_watches AS known WHERE watch = id AND known.definition = wanted;
  IF NOT FOUND OR reason IN ('restored', 'triggers_changed') THEN
    -- Outlast the writers that logged by another definition, or by none.
    EXECUTE format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE', relation::regclass);
  END IF;
  -- Even if it is the same: this makes sessions forget plans that were made for other types.
  EXECUTE wanted;
  capture := format('howdah.feed_%s()', to_hex(id))::regprocedure;
  EXECUTE format('COMMENT ON FUNCTION %s IS %L', capture::regprocedure, name);

  -- One statement takes the fingerprint and finds nothing to repair, so no DDL slips in between.
  FOR round IN 1 .. 8 LOOP
    SELECT howdah.feed_fingerprint(relation, capture, columns),
           howdah.feed_repairs(id, relation, capture)
    INTO fingerprint, repairs;
    EXIT WHEN repairs = '{}';
    FOREACH repair IN ARRAY repairs LOOP
      EXECUTE repair;
    END LOOP;
  END LOOP;
  IF repairs <> '{}' THEN
    RAISE lock_not_available USING MESSAGE = 'the table keeps changing';
  END IF;

  DELETE FROM howdah.feed_watches WHERE watch = id;
  INSERT INTO howdah.feed_watches AS known
    (watch, name, relation, capture, columns, definition, fingerprint, reason)
  VALUES (id, name, relation, capture, columns, wanted, fingerprint, reason)
  RETURNING known.epoch INTO epoch;
END $$;

CREATE FUNCTION howdah.feed_unwatch(name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  id bigint := howdah.feed_id(name);
BEGIN
  PERFORM pg_advisory_xact_lock(-id);
  -- The bulk goes before the table is locked, and what writers added meanwhile goes after.
  PERFORM howdah.feed_clear(id);
  EXECUTE format('DROP FUNCTION IF EXISTS howdah.feed_%s() CASCADE', to_hex(id));
  PERFORM howdah.feed_clear(id);
  DELETE FROM howdah.feed_watches WHERE watch = id;
END $$;
