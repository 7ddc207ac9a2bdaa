-- Seeded random changes, savepoints and rollbacks, over every kind of hierarchy. After each
-- refresh, every stored row must equal a full calculation to the last digit. So must live_total before it.
CREATE SCHEMA random_changes;
SET search_path = random_changes;
SET client_min_messages = error;
\set ECHO none
\i test/lib/random.sql
\i test/lib/tracking.sql
\i test/lib/live_total.sql
\set ECHO all

CREATE TABLE node (id int PRIMARY KEY, parent int, record text, share numeric, path text, company int, live boolean);
CREATE TABLE edge (child int, parent int, share numeric, PRIMARY KEY (child, parent));
CREATE TABLE fact (id serial PRIMARY KEY, a int, b bigint, company int, record varchar(5), fixed numeric(9, 2),
                   loose numeric, whole int, currency text, month int, won boolean);

-- Nodes 41 and 42 are a loop with 43 below it, 44 is an orphan, and there is no 45.
CREATE PROCEDURE make_nodes() LANGUAGE sql AS $$
    TRUNCATE node, edge, fact;
    INSERT INTO node
    SELECT i, CASE WHEN i > 40 THEN (ARRAY[42, 41, 42, 45])[i - 40] WHEN i > 2 THEN pick(i - 1) END,
           'r' || pick(30), (ARRAY[1, -1, 0.6, 0, 2.50])[pick(5)], NULL, 1, i <> 20
    FROM generate_series(1, 44) i;
    WITH RECURSIVE down(id, path) AS (
        SELECT id, '/' || id FROM node WHERE parent IS NULL
        UNION ALL SELECT n.id, down.path || '/' || n.id FROM node n JOIN down ON n.parent = down.id)
    UPDATE node SET path = coalesce((SELECT path FROM down WHERE down.id = node.id), '/lost/' || id);
    INSERT INTO edge SELECT id, parent, share FROM node WHERE parent IS NOT NULL;
    INSERT INTO edge SELECT id, pick(id - 1), 3 FROM node WHERE id > 2 AND random() < 0.4 ON CONFLICT DO NOTHING;
$$;

CREATE FUNCTION any_fact() RETURNS fact
RETURN (nextval('fact_id_seq'), sometimes(pick(45)), sometimes(pick(45)), sometimes(1), sometimes('r' || pick(32)),
        sometimes(pick(20000) / 100.0 - 50), sometimes(round((random() * 100 - 20)::numeric, pick(3) - 1)), sometimes(pick(9) - 3),
        sometimes((ARRAY['USD', 'EUR'])[pick(2)]), sometimes(pick(2)), random() < 0.7)::fact;

CREATE PROCEDURE change_facts() LANGUAGE plpgsql AS $$
DECLARE
    f fact := any_fact();
    victims int[] := ARRAY(SELECT id FROM fact ORDER BY random() LIMIT pick(3));
BEGIN
    CASE pick(6)
    WHEN 1 THEN DELETE FROM fact WHERE id = ANY (victims);
    WHEN 2 THEN UPDATE fact SET a = f.a, record = f.record WHERE id = ANY (victims);
    WHEN 3 THEN UPDATE fact SET fixed = f.fixed, loose = f.loose, whole = f.whole WHERE id = ANY (victims);
    WHEN 4 THEN UPDATE fact SET b = f.b, currency = f.currency, won = NOT won WHERE id = ANY (victims);
    ELSE INSERT INTO fact SELECT new.* FROM unnest(ARRAY[f, any_fact()]) new;
    END CASE;
END
$$;

CREATE TABLE outcome (hierarchy text, how text);

CREATE PROCEDURE exercise(name text, seed float8, shape text, VARIADIC measures text[]) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setseed(seed);
    CALL make_nodes();
    INSERT INTO fact SELECT new.* FROM unnest(ARRAY(SELECT any_fact() FROM generate_series(1, 25))) new;
    EXECUTE format('CALL hierroll.create_hierarchy(%L, ''node'', %s)', name, shape);
    FOR i IN 1..cardinality(measures) LOOP
        EXECUTE format('CALL hierroll.add_measure(%L, %L, ''fact'', %s)', name, 'm' || i, measures[i]);
    END LOOP;
    CALL hierroll.track_changes(name);
    FOR round IN 1..30 LOOP
        CALL change_facts();
        BEGIN
            CALL change_facts();
            IF random() < 0.2 THEN PERFORM refreshed(name); END IF;
            IF random() < 0.4 THEN RAISE SQLSTATE 'UNDO1'; END IF;
        EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
        END;
        IF random() < 0.05 THEN
            UPDATE node SET record = 'r' || pick(30), live = true WHERE id = 20;
        END IF;
        IF random() < 0.5 THEN COMMIT; END IF;
        CALL compare_live(name);
        INSERT INTO outcome VALUES (name, refreshed(name));
        IF round > 1 AND random() < 0.15 THEN ROLLBACK; ELSE COMMIT; END IF;
    END LOOP;
    CALL hierroll.drop_hierarchy(name);
END
$$;

CALL exercise('tree', 0.1, $$parent => 'parent', node_filter => 'live'$$,
    $$'loose', 'a, b'$$,
    $$'fixed', 'a, b', aggregate => 'avg', fact_filter => 'won'$$,
    $$links => 'record', link_to => 'record', aggregate => 'count'$$,
    $$'fixed', 'a', weight => 'share'$$,
    $$'loose', 'a, record', 'id, record', 'avg', group_by => 'currency, month'$$);

CALL exercise('graph', 0.2, $$edges => 'edge', edge_child => 'child', edge_parent => 'parent',
                              edge_filter => 'child <> 30', several_parents => true$$,
    $$'fixed * whole', 'a, b'$$,
    $$'loose', 'a, b', aggregate => 'avg'$$,
    $$'loose', 'b', weight => 'share', group_by => 'currency'$$,
    $$'whole', 'a, b', aggregate => 'count', group_by => 'won'$$);

CALL exercise('paths', 0.3, $$path_to_root => 'path'$$,
    $$'whole', 'record', 'record', fact_filter => 'won'$$,
    $$'fixed / nullif(whole, 0)', 'a, b', aggregate => 'avg'$$,
    $$'loose::float8 / 70', 'a', aggregate => 'avg', group_by => 'won'$$,
    $$'loose::float8', 'a, b', group_by => 'month'$$);

CALL exercise('pairs', 0.4, $$'(company, id)', '(company, parent)'$$,
    $$'fixed', '(company, a), (company, b)'$$,
    $$'whole', 'record', 'record', 'avg', group_by => 'currency'$$);

SELECT hierarchy, avg((how LIKE 'incremental%')::int) > 0.6 AS mostly_incremental FROM outcome GROUP BY 1 ORDER BY 1;

DROP SCHEMA random_changes CASCADE;
