-- Random schemas, rows and pipelines, against the selection rules stated one row at a time.
CREATE SCHEMA model;
SET search_path = model;
SET client_min_messages = warning;
SELECT setseed(0.8);

CREATE UNLOGGED TABLE tables (t int, has_criteria bool, reached bool, referenced_only bool);
CREATE UNLOGGED TABLE keys (k serial, child int, parent int);
CREATE UNLOGGED TABLE rows (t int, id int, wanted bool, present bool, taken bool);
CREATE UNLOGGED TABLE links (k int, id int, parent_id int);
CREATE UNLOGGED TABLE found (t int, code text, k int, parent_code text);

-- Keys lead to lower tables, to the table itself and, only from the root, anywhere.
CREATE PROCEDURE invent(root int) LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM tables; DELETE FROM keys; DELETE FROM rows; DELETE FROM links; DELETE FROM found;
    INSERT INTO keys (child, parent)
    SELECT c, p FROM generate_series(1, 6) c, generate_series(1, 6) p, generate_series(1, 2)
    WHERE (p <= c OR c = root) AND random() + 0 * c * p < 0.2;
    FOR n IN 1..6 LOOP
        INSERT INTO tables SELECT n, n = root OR random() < 0.3, r, NOT r AND random() < 0.6
        FROM (SELECT n = root OR EXISTS (SELECT FROM keys JOIN tables ON t = parent WHERE child = n AND reached)) x (r);
    END LOOP;
    INSERT INTO rows SELECT t, id, random() < 0.75, random() < 0.2, false FROM tables, generate_series(1, 12) id;
    INSERT INTO links SELECT k, id, CASE WHEN random() < 0.7 THEN 1 + floor(random() * 13) END
    FROM keys, generate_series(1, 12) id;
END $$;

CREATE PROCEDURE apply_rules(root int) LANGUAGE plpgsql AS $$
DECLARE
    r record;
    leads_to_taken bool[];
BEGIN
    FOR r IN SELECT * FROM rows JOIN tables USING (t) WHERE NOT referenced_only ORDER BY t LOOP
        leads_to_taken := ARRAY(
            SELECT EXISTS (SELECT FROM rows p WHERE (p.t, p.id) = (parent, parent_id) AND p.taken)
            FROM keys JOIN links USING (k) JOIN tables ON t = parent
            WHERE child = r.t AND id = r.id AND parent_id IS NOT NULL AND parent < child AND reached);
        UPDATE rows SET taken = (wanted OR NOT r.has_criteria)
            AND (r.t = root OR NOT r.reached OR (true = ANY (leads_to_taken) AND true = ALL (leads_to_taken)))
        WHERE (t, id) = (r.t, r.id);
    END LOOP;
    LOOP
        UPDATE rows p SET taken = true FROM tables
        WHERE tables.t = p.t AND referenced_only AND NOT taken AND (wanted OR NOT has_criteria)
          AND EXISTS (SELECT FROM keys JOIN links l USING (k) JOIN rows c ON (c.t, c.id) = (child, l.id)
                      WHERE c.taken AND (parent, parent_id) = (p.t, p.id));
        EXIT WHEN NOT FOUND;
    END LOOP;
END $$;

CREATE PROCEDURE run_for_real(root int) LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    CREATE SCHEMA here;
    CREATE SCHEMA there;
    FOR r IN TABLE tables LOOP
        EXECUTE format($f$CREATE TABLE here.t%1$s AS SELECT id, 'row ' || id AS code, wanted FROM rows WHERE t = %1$s;
                          CREATE TABLE there.t%1$s (id serial PRIMARY KEY, code text UNIQUE, wanted bool);
                          INSERT INTO there.t%1$s (code) SELECT 'row ' || id FROM rows WHERE t = %1$s AND present$f$, r.t);
    END LOOP;
    FOR r IN TABLE keys LOOP
        EXECUTE format('ALTER TABLE here.t%1$s ADD k%2$s int; ALTER TABLE there.t%1$s ADD k%2$s int REFERENCES there.t%3$s;
                        UPDATE here.t%1$s t SET k%2$s = parent_id FROM links l WHERE l.k = %2$s AND l.id = t.id', r.child, r.k, r.parent);
    END LOOP;
    CALL hierroll.create_pipeline('random', 'here', 'there');
    FOR r IN SELECT * FROM tables ORDER BY random() LOOP
        CALL hierroll.add_object('random', 't' || r.t, 'code', criteria => CASE WHEN r.has_criteria THEN 'wanted' END,
                                 cascade_criteria => r.t = root, referenced_only => r.referenced_only);
    END LOOP;
    CALL hierroll.build_pipeline('random');
    CALL hierroll.run_pipeline('random');
    FOR r IN TABLE tables LOOP
        EXECUTE format('INSERT INTO found SELECT %1$s, code FROM there.t%1$s', r.t);
    END LOOP;
    FOR r IN TABLE keys LOOP
        EXECUTE format('INSERT INTO found SELECT %1$s, c.code, %2$s, p.code FROM there.t%1$s c JOIN there.t%3$s p ON p.id = c.k%2$s',
                       r.child, r.k, r.parent);
    END LOOP;
END $$;

CREATE VIEW taken_links AS
SELECT c.t, c.id, k, parent_id, coalesce(p.taken OR p.present, false) AS resolved
FROM rows c JOIN keys ON child = c.t JOIN links l USING (k, id) LEFT JOIN rows p ON (p.t, p.id) = (parent, parent_id)
WHERE c.taken AND parent_id IS NOT NULL;
CREATE VIEW expected AS
SELECT t, 'row ' || id AS code, NULL::int AS k, NULL AS parent_code FROM rows WHERE taken OR present
UNION ALL SELECT t, 'row ' || id, k, 'row ' || parent_id FROM taken_links WHERE resolved;
CREATE VIEW expected_counts AS
SELECT 't' || t AS name, count(*) FILTER (WHERE taken AND NOT present) AS inserted, count(*) FILTER (WHERE taken AND present) AS updated,
       0::bigint AS unchanged, (SELECT count(*) FROM taken_links l WHERE l.t = rows.t AND NOT resolved) AS unresolved
FROM rows GROUP BY t;

-- Each trial is undone, so only its findings come out.
CREATE FUNCTION trial(root int, OUT wrong_rows bigint, OUT wrong_counts bigint, OUT wrong_validations bigint,
                      OUT rewritten bigint, OUT links bigint, OUT sifted bigint, OUT loops bigint) LANGUAGE plpgsql AS $$
BEGIN
    CALL invent(root);
    CALL apply_rules(root);
    CALL run_for_real(root);
    wrong_rows := count(*) FROM ((TABLE found EXCEPT ALL TABLE expected) UNION ALL (TABLE expected EXCEPT ALL TABLE found)) d;
    wrong_counts := count(*) FROM (TABLE expected_counts EXCEPT SELECT name, inserted, updated, unchanged, unresolved
                                   FROM hierroll.executables WHERE pipeline = 'random') d;
    wrong_validations := count(*) FROM (SELECT name, inserted + updated, unresolved > 0 FROM expected_counts EXCEPT
                                        SELECT object, source_rows, problem IS NOT NULL FROM hierroll.validate_pipeline('random')) d;
    CALL hierroll.run_pipeline('random');
    rewritten := rows_written FROM hierroll.runs WHERE name = 'random' ORDER BY run DESC LIMIT 1;
    links := count(*) FROM taken_links WHERE resolved;
    sifted := count(*) FROM rows JOIN tables USING (t) WHERE taken AND referenced_only;
    loops := count(*) FROM keys JOIN tables ON t = parent WHERE parent > child AND reached;
    RAISE SQLSTATE 'UNDO1';
EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
END $$;

SELECT sum(wrong_rows) AS wrong_rows, sum(wrong_counts) AS wrong_counts, sum(wrong_validations) AS wrong_validations,
       sum(rewritten) AS rewritten, sum(links) > 500 AND sum(sifted) > 50 AND sum(loops) > 5 AS varied
FROM generate_series(1, 30) n, trial(1 + n % 3);

DROP SCHEMA model CASCADE;
