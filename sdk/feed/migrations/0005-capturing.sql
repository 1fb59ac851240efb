-- Each watch has a trigger function of its own, so that a writer runs only cached plans. Nothing
-- in the catalog ties it to a column, which leaves the owner free to drop or change any.

-- The text of a key, for types whose text depends on the session.
CREATE FUNCTION howdah.feed_key(key record) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE
SET search_path = pg_catalog, pg_temp SET DateStyle = 'ISO, YMD' SET IntervalStyle = postgres
SET TimeZone = 'UTC' SET extra_float_digits = 1 SET bytea_output = hex SET lc_monetary = 'C'
SET quote_all_identifiers = off AS $$
BEGIN
  RETURN key::text;
END $$;

CREATE FUNCTION howdah.feed_key_is_plain(relation oid, key text[]) RETURNS boolean
LANGUAGE sql STABLE AS $$
  SELECT bool_and(atttypid = ANY ('{int2, int4, int8, numeric, bool, uuid, text, varchar, bpchar}'
                                  ::regtype[]))
  FROM pg_attribute WHERE attrelid = relation AND attname = ANY (key)
$$;

CREATE FUNCTION howdah.feed_list(alias text, columns text[]) RETURNS text
LANGUAGE sql STABLE AS $$
  SELECT string_agg(format('%s.%I', alias, name), ', ' ORDER BY place)
  FROM unnest(columns) WITH ORDINALITY AS listed (name, place)
$$;

-- The function's body. Whatever may fail over a changed table runs in the inner block, and the
-- usual write to the log comes after it: a subtransaction that writes nothing takes no id.
--
-- Rows are compared by their bytes and turned to text by their types' output functions, so no
-- operator or cast of a user's runs with Howdah's rights. An update's rows are paired by their
-- order, since a join's cached plan would suit only one size of statement.
CREATE FUNCTION howdah.feed_body(id bigint, key text[], compared text[], retained integer)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  step integer := least(greatest(retained / 16, 1), 1024);
BEGIN
  RETURN format($body$
DECLARE
  keys text[] := '{}';
  key text;
  logged bigint := 0;
  trouble text;
  old_row record;
  new_row record;
  new_cursor refcursor;
BEGIN
  BEGIN
    IF TG_LEVEL = 'ROW' THEN
      IF TG_OP = 'INSERT' THEN
        keys := ARRAY[ROW(%2$s)::text];
      ELSIF TG_OP = 'DELETE' THEN
        keys := ARRAY[ROW(%3$s)::text];
      ELSIF NOT record_image_eq(%4$s) THEN
        key := ROW(%2$s)::text;
        keys := array_remove(ARRAY[ROW(%3$s)::text], key) || key;
      END IF;
    ELSIF TG_OP = 'UPDATE' THEN
      OPEN new_cursor NO SCROLL FOR SELECT %5$s FROM new_rows AS changed;
      FOR old_row IN SELECT %5$s FROM old_rows AS changed LOOP
        FETCH new_cursor INTO new_row;
        CONTINUE WHEN record_image_eq(old_row, new_row);
        keys := keys || ROW(%6$s)::text;
        IF NOT record_image_eq(ROW(%6$s), ROW(%7$s)) THEN
          keys := keys || ROW(%7$s)::text;
        END IF;
        %9$s
      END LOOP;
      CLOSE new_cursor;
    ELSIF TG_OP = 'TRUNCATE' THEN
      trouble := 'truncated';
    ELSE
      FOR key IN SELECT ROW(%8$s)::text FROM changed_rows AS changed LOOP
        keys := keys || key;
        %9$s
      END LOOP;
    END IF;
  EXCEPTION WHEN OTHERS THEN
    keys := '{}';
    trouble := 'capture_failed';
  END;

  IF trouble IS NULL AND logged = 0 AND keys = '{}' THEN
    RETURN NULL;
  END IF;
  INSERT INTO howdah.feed_log (watch, keys, trouble) VALUES (%1$s, keys, trouble);
  -- A tick for every %10$s keys on average. random() would disturb a writer that has set a seed.
  logged := logged + greatest(cardinality(keys), 1)
            + (hashfloat8(date_part('epoch', clock_timestamp())) & 2147483647) %% %10$s;
  IF logged >= %10$s THEN
    PERFORM howdah.feed_sweep(%1$s, logged / %10$s, %10$s, %11$s);
  END IF;
  RETURN NULL;
END
$body$,
    id,
    howdah.feed_list('NEW', key),
    howdah.feed_list('OLD', key),
    CASE WHEN compared IS NULL THEN 'OLD, NEW'
         ELSE format('ROW(%s), ROW(%s)', howdah.feed_list('OLD', compared),
                     howdah.feed_list('NEW', compared)) END,
    coalesce(howdah.feed_list('changed', compared), '*'),
    howdah.feed_list('old_row', key),
    howdah.feed_list('new_row', key),
    howdah.feed_list('changed', key),
    format($flush$IF cardinality(keys) >= 1000 THEN
          INSERT INTO howdah.feed_log (watch, keys) VALUES (%s, keys);
          logged := logged + cardinality(keys);
          keys := '{}';
        END IF;$flush$, id),
    step,
    retained / step);
END $$;

-- The statement that makes the function. EXECUTE stays with PUBLIC, because whoever adds a
-- partition needs it; without USAGE on the schema nobody can name the function.
CREATE FUNCTION howdah.feed_definition(id bigint, relation oid, key text[], columns text[],
                                       retained integer)
RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
  -- A virtual column has no value in a trigger, so any change of the row may be a change of it.
  IF EXISTS (SELECT FROM pg_attribute
             WHERE attrelid = relation AND attname = ANY (columns) AND attgenerated = 'v') THEN
    columns := NULL;
  END IF;
  RETURN format(
    'CREATE OR REPLACE FUNCTION howdah.feed_%s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER'
    ' SET search_path = pg_catalog, pg_temp SET jit = off %s AS %L',
    to_hex(id),
    -- Those of feed_key().
    CASE WHEN NOT howdah.feed_key_is_plain(relation, key) THEN
      $settings$SET DateStyle = 'ISO, YMD' SET IntervalStyle = postgres SET TimeZone = 'UTC'
                SET extra_float_digits = 1 SET bytea_output = hex SET lc_monetary = 'C'
                SET quote_all_identifiers = off$settings$
    END,
    howdah.feed_body(id, key, columns, retained));
END $$;
