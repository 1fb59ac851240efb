-- Much can change a table's rows without firing a trigger. Event triggers are a superuser's, so
-- each read compares the catalog with a fingerprint. That holds the xmin of catalog rows, which
-- also gives away a change that has since been undone.

-- A table, and its partitions or children at every depth.
CREATE FUNCTION howdah.feed_family(relation oid) RETURNS oid[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  family oid[] := '{}';
  generation oid[] := ARRAY[relation];
BEGIN
  WHILE generation <> '{}' LOOP
    family := family || generation;
    generation := ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = ANY (generation));
  END LOOP;
  RETURN family;
END $$;

-- One part for each reason in feed_drift(), or NULL if the table is gone.
CREATE FUNCTION howdah.feed_fingerprint(relation oid, capture oid, columns text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  family oid[];
  root record;
  files text := '';
BEGIN
  SELECT relname, relnamespace, relowner, relhassubclass, relrowsecurity, relforcerowsecurity
  INTO root FROM pg_class WHERE oid = relation;
  IF NOT FOUND THEN
    RETURN NULL;
  END IF;
  family := CASE WHEN root.relhassubclass THEN howdah.feed_family(relation) ELSE ARRAY[relation] END;
  IF cardinality(family) > 1 THEN
    -- No trigger of the parent's fires when a partition is truncated, but it gets a new file.
    files := ARRAY(SELECT relfilenode FROM pg_class WHERE oid = ANY (family[2:]) ORDER BY oid);
  END IF;

  RETURN ARRAY[
    format('%s.%s', (SELECT nspname FROM pg_namespace WHERE oid = root.relnamespace), root.relname),
    ARRAY(SELECT ROW(inhrelid, xmin) FROM pg_inherits
          WHERE inhrelid = ANY (family) ORDER BY inhrelid, inhseqno)::text,
    -- Renaming an enum's label changes values too.
    ARRAY(SELECT ROW(attnum, xmin, CASE WHEN atttypid >= 16384 THEN howdah.feed_labels(atttypid) END)
          FROM pg_attribute
          WHERE attrelid = relation AND attnum > 0 AND (columns IS NULL OR attname = ANY (columns))
          ORDER BY attnum)::text,
    files,
    ARRAY(SELECT ROW(oid, xmin) FROM pg_trigger
          WHERE tgrelid = ANY (family) AND tgfoid = capture ORDER BY oid)::text
      || (SELECT xmin::text FROM pg_proc WHERE oid = capture),
    CASE WHEN root.relrowsecurity THEN
      ROW(root.relowner, root.relforcerowsecurity)::text
        || ARRAY(SELECT xmin FROM pg_policy WHERE polrelid = relation ORDER BY oid)::text
    END];
END $$;

-- What decides the text of a user's type: its labels or fields, and those of the types within it.
CREATE FUNCTION howdah.feed_labels(type_id oid) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  type record;
BEGIN
  SELECT typtype, typrelid, greatest(typbasetype, typelem) AS inner_id
  INTO type FROM pg_type WHERE oid = type_id;
  RETURN CASE
    WHEN type.typtype = 'e' THEN
      ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = type_id ORDER BY oid)::text
    WHEN type.typtype = 'c' THEN
      ARRAY(SELECT ROW(attnum, howdah.feed_labels(atttypid)) FROM pg_attribute
            WHERE attrelid = type.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)::text
    WHEN type.inner_id >= 16384 THEN howdah.feed_labels(type.inner_id)
  END;
END $$;

-- Why a watch can no longer be trusted, or NULL.
CREATE FUNCTION howdah.feed_drift(known howdah.feed_watches, written_by xid) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  reasons text[] := '{table_renamed, partitions_changed, columns_changed, truncated,
                      triggers_changed, policies_changed}';
  fingerprint text[];
BEGIN
  IF known.watch IS NULL THEN
    RETURN 'log_lost';
  ELSIF known.begun_by <> written_by THEN
    RETURN 'restored';
  END IF;
  fingerprint := howdah.feed_fingerprint(known.relation, known.capture, known.columns);
  IF fingerprint IS NULL THEN
    RETURN 'table_dropped';
  END IF;
  FOR part IN 1 .. cardinality(reasons) LOOP
    IF fingerprint[part] IS DISTINCT FROM known.fingerprint[part] THEN
      RETURN reasons[part];
    END IF;
  END LOOP;
  RETURN NULL;
END $$;
