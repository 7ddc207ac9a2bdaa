-- Random schemas, rows and pipelines, against the selection rules stated one row at a time.
CREATE SCHEMA model;
SET search_path = model;
SET client_min_messages = warning;
SELECT setseed(0.8);

-- A key is told by a foreign key of the target or of the source, or by add_reference. Keys with one
-- `col` share a column, and each row uses one of them.
CREATE UNLOGGED TABLE tables (t int, has_criteria bool, reached bool, referenced_only bool, keyless bool, clashes bool);
CREATE UNLOGGED TABLE keys (k serial, child int, parent int, col int, told_by text, required bool DEFAULT false);
CREATE UNLOGGED TABLE rows (t int, id int, wanted bool, present bool, taken bool, standing text);
CREATE UNLOGGED TABLE links (k int, id int, parent_id int);
CREATE UNLOGGED TABLE found (t int, code text, k int, parent_code text);

-- Keys lead to lower tables, to the table itself and, only from the root, anywhere.
CREATE PROCEDURE invent(root int) LANGUAGE plpgsql AS $$
BEGIN
    TRUNCATE tables, keys, rows, links, found;
    INSERT INTO keys (child, parent, told_by)
    SELECT c, p, (ARRAY['target', 'source', 'call', 'condition', 'condition'])[1 + floor(random() * 5)]
    FROM generate_series(1, 6) c, generate_series(1, 6) p, generate_series(1, 2)
    WHERE (p <= c OR c = root) AND random() + 0 * c * p < 0.25;
    DELETE FROM keys a USING keys b
    WHERE (a.child, a.parent, a.told_by) = (b.child, b.parent, 'condition') AND b.told_by = a.told_by AND a.k > b.k;
    UPDATE keys SET col = CASE told_by WHEN 'condition' THEN 0 ELSE k END,
                    required = told_by <> 'condition' AND parent < child AND random() < 0.4;
    FOR n IN 1..6 LOOP
        INSERT INTO tables SELECT n, n = root OR random() < 0.3, r, NOT r AND random() < 0.6, random() < 0.4, random() < 0.04
        FROM (SELECT n = root OR EXISTS (SELECT FROM keys JOIN tables ON t = parent WHERE child = n AND reached)) x (r);
    END LOOP;
    INSERT INTO rows SELECT t, id, random() < 0.7 OR NOT has_criteria, random() < 0.2 AND NOT keyless AND NOT clashes, false
    FROM tables, generate_series(1, 12) id;
    INSERT INTO links
    SELECT DISTINCT ON (child, col, id) k, id,
           CASE WHEN required THEN 1 + floor(random() * 12) WHEN random() < 0.7 THEN 1 + floor(random() * 13) END
    FROM keys, generate_series(1, 12) id ORDER BY child, col, id, random();
END $$;

CREATE PROCEDURE apply_rules(root int) LANGUAGE plpgsql AS $$
DECLARE
    r record;
    above text[];
BEGIN
    FOR r IN SELECT * FROM rows JOIN tables USING (t) ORDER BY t LOOP
        above := ARRAY(
            SELECT coalesce((SELECT standing FROM rows p WHERE (p.t, p.id) = (parent, parent_id)), 'missing')
            FROM keys JOIN links USING (k) JOIN tables ON t = parent
            WHERE child = r.t AND id = r.id AND parent_id IS NOT NULL AND parent < child AND reached);
        UPDATE rows SET standing = CASE WHEN NOT wanted THEN 'refused'
                                        WHEN r.referenced_only THEN 'nobody''s'
                                        WHEN r.t = root OR NOT r.reached THEN 'chosen'
                                        WHEN above <@ '{nobody''s}' THEN 'nobody''s'
                                        WHEN above <@ '{nobody''s,chosen}' THEN 'chosen'
                                        WHEN 'chosen' = ANY (above) THEN 'held back'
                                        ELSE 'another''s' END
        WHERE (t, id) = (r.t, r.id);
    END LOOP;
    UPDATE rows SET taken = standing = 'chosen';
    LOOP
        UPDATE rows p SET taken = true FROM tables
        WHERE tables.t = p.t AND NOT taken
          AND EXISTS (SELECT FROM keys JOIN links l USING (k) JOIN rows c ON (c.t, c.id) = (child, l.id)
                      WHERE c.taken AND (parent, parent_id) = (p.t, p.id)
                        AND (p.standing = 'nobody''s' OR (required AND reached AND (p.wanted OR p.t = root))));
        EXIT WHEN NOT FOUND;
    END LOOP;
END $$;

-- Each target has two rows of its own, with ids that the source has too. Where a table clashes,
-- an index keeps its first two source rows out.
CREATE PROCEDURE set_up(root int) LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    CREATE SCHEMA here;
    CREATE SCHEMA there;
    CALL hierroll.create_pipeline('random', 'here', 'there');
    FOR r IN TABLE tables LOOP
        EXECUTE format($f$CREATE TABLE here.t%1$s AS SELECT id, concat('row ', id)::varchar(9) AS code, wanted, 0 AS kind FROM rows WHERE t = %1$s;
                          CREATE TABLE there.t%1$s (id serial PRIMARY KEY, code varchar(9) %2$s, wanted bool, kind int);
                          INSERT INTO there.t%1$s (code) VALUES ('own 1'), ('own 2');
                          INSERT INTO there.t%1$s (code) SELECT 'row ' || id FROM rows WHERE t = %1$s AND present$f$,
                       r.t, CASE WHEN NOT r.keyless THEN 'UNIQUE' END);
        IF r.clashes THEN
            EXECUTE format($f$CREATE UNIQUE INDEX ON there.t%s (replace(code, 'own', 'row'))$f$, r.t);
        END IF;
        IF random() < 0.5 OR EXISTS (SELECT FROM keys WHERE parent = r.t AND told_by = 'source') THEN
            EXECUTE format('ALTER TABLE here.t%s ADD PRIMARY KEY (id), ADD UNIQUE (code)', r.t);
        END IF;
    END LOOP;
    FOR r IN TABLE keys LOOP
        EXECUTE format('ALTER TABLE here.t%1$s ADD IF NOT EXISTS k%2$s int; ALTER TABLE there.t%1$s ADD IF NOT EXISTS k%2$s int %4$s;
                        UPDATE here.t%1$s t SET k%2$s = parent_id, kind = %5$s FROM links l WHERE l.k = %3$s AND l.id = t.id',
                       r.child, r.col, r.k, CASE WHEN r.required THEN 'NOT NULL DEFAULT 1' END,
                       CASE r.col WHEN 0 THEN r.k::text ELSE 'kind' END);
    END LOOP;
    FOR r IN TABLE keys LOOP
        IF r.told_by IN ('target', 'source') THEN
            EXECUTE format('ALTER TABLE %1$s.t%2$s ADD FOREIGN KEY (k%3$s) REFERENCES %1$s.t%4$s NOT VALID',
                           CASE r.told_by WHEN 'target' THEN 'there' ELSE 'here' END, r.child, r.col, r.parent);
        ELSE
            CALL hierroll.add_reference('random', 't' || r.child, 'k' || r.col, 't' || r.parent,
                                        condition => CASE r.col WHEN 0 THEN 'kind = ' || r.k END);
        END IF;
    END LOOP;
    FOR r IN SELECT * FROM tables WHERE has_criteria OR NOT reached OR random() < 0.5 ORDER BY random() LOOP
        CALL hierroll.add_object('random', 't' || r.t, CASE WHEN NOT r.keyless THEN 'code' END,
                                 criteria => CASE WHEN r.has_criteria THEN 'wanted' END,
                                 cascade_criteria => r.t = root, with_children => r.t = root, referenced_only => r.referenced_only);
    END LOOP;
    CALL hierroll.build_pipeline('random');
END $$;

CREATE PROCEDURE read_target() LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    FOR r IN TABLE tables LOOP
        EXECUTE format('INSERT INTO found SELECT %1$s, code FROM there.t%1$s', r.t);
    END LOOP;
    FOR r IN TABLE keys LOOP
        EXECUTE format('INSERT INTO found SELECT %1$s, c.code, %2$s, p.code FROM there.t%1$s c LEFT JOIN there.t%3$s p ON p.id = c.k%4$s
                        WHERE c.k%4$s IS NOT NULL AND (c.kind = %2$s OR (%4$s > 0 AND c.kind IS NOT NULL))', r.child, r.k, r.parent, r.col);
    END LOOP;
END $$;

CREATE VIEW taken_links AS
SELECT c.t, c.id, k, parent_id, required, coalesce(p.taken OR p.present, false) AS resolved
FROM rows c JOIN keys ON child = c.t JOIN links l USING (k, id) LEFT JOIN rows p ON (p.t, p.id) = (parent, parent_id)
WHERE c.taken AND parent_id IS NOT NULL;
CREATE VIEW expected AS
SELECT t, 'row ' || id AS code, NULL::int AS k, NULL AS parent_code FROM rows WHERE taken OR present
UNION ALL SELECT t, 'own ' || n, NULL, NULL FROM tables, generate_series(1, 2) n
UNION ALL SELECT t, 'row ' || id, k, 'row ' || parent_id FROM taken_links WHERE resolved;
CREATE VIEW expected_counts AS
SELECT 't' || t AS name, count(*) FILTER (WHERE taken AND NOT present) AS inserted, count(*) FILTER (WHERE taken AND present) AS updated,
       0::bigint AS unchanged, (SELECT count(*) FROM taken_links l WHERE l.t = rows.t AND NOT resolved) AS unresolved,
       count(*) FILTER (WHERE standing = 'held back' AND NOT taken) AS held_back
FROM rows GROUP BY t;
CREATE VIEW predicted AS
SELECT object, source_rows, coalesce(sum(substring(problem FROM '^missing parent .* for (\d+)')::int), 0) AS unresolved,
       coalesce(sum(substring(problem FROM '^(\d+) source rows? held back')::int), 0) AS held_back,
       count(*) FILTER (WHERE problem !~ 'left NULL$|held back|cascade to nothing') AS errors
FROM hierroll.validate_pipeline('random') GROUP BY 1, 2;

-- Each trial is undone, so only its findings come out. A run must fail just where the rules, and validation, say so.
CREATE FUNCTION trial(root int, OUT wrong_rows bigint, OUT wrong_counts bigint, OUT wrong_validations bigint, OUT rewritten bigint,
                      OUT links bigint, OUT brought bigint, OUT loops bigint, OUT refused bool) LANGUAGE plpgsql AS $$
DECLARE
    must_fail bool;
BEGIN
    CALL invent(root);
    CALL apply_rules(root);
    CALL set_up(root);
    must_fail := EXISTS (SELECT FROM taken_links WHERE required AND NOT resolved)
                 OR EXISTS (SELECT FROM rows JOIN tables USING (t) WHERE clashes AND taken AND id <= 2);
    SELECT count(*) FILTER (WHERE (source_rows, p.unresolved, p.held_back) IS DISTINCT FROM (inserted + updated, e.unresolved, e.held_back))
           + ((sum(errors) > 0) <> must_fail)::int
    INTO wrong_validations FROM predicted p FULL JOIN expected_counts e ON name = object;
    CALL hierroll.run_pipeline('random');
    CALL read_target();
    wrong_rows := must_fail::int + count(*) FROM ((TABLE found EXCEPT ALL TABLE expected) UNION ALL (TABLE expected EXCEPT ALL TABLE found)) d;
    wrong_counts := count(*) FROM (SELECT name, inserted, updated, unchanged, unresolved FROM expected_counts EXCEPT
                                   SELECT name, inserted, updated, unchanged, unresolved FROM hierroll.executables WHERE pipeline = 'random') d;
    CALL hierroll.run_pipeline('random');
    rewritten := rows_written FROM hierroll.runs WHERE name = 'random' ORDER BY run DESC LIMIT 1;
    links := count(*) FROM taken_links WHERE resolved;
    brought := count(*) FROM rows JOIN tables USING (t) WHERE taken AND reached AND standing <> 'chosen';
    loops := count(*) FROM keys JOIN tables ON t = parent WHERE parent > child AND reached;
    RAISE SQLSTATE 'UNDO1';
EXCEPTION
    WHEN SQLSTATE 'UNDO1' THEN
    WHEN foreign_key_violation OR unique_violation THEN
        refused := true;
        wrong_rows := (NOT must_fail)::int;
END $$;

SELECT sum(wrong_rows) AS wrong_rows, sum(wrong_counts) AS wrong_counts, sum(wrong_validations) AS wrong_validations,
       sum(rewritten) AS rewritten, sum(links) > 300 AND sum(brought) > 10 AND sum(loops) > 3 AND bool_or(refused) AS varied
FROM generate_series(1, 30) n, trial(1 + n % 3);

DROP SCHEMA model CASCADE;
