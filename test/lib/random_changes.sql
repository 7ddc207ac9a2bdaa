-- Seeded random changes of nodes, edges and facts under a tracked hierarchy. After each refresh the
-- stored tables must equal the plain SQL of reference.sql, and a full calculation to the last digit.
-- So must live_total before it.
\i test/lib/reference.sql
\i test/lib/tracking.sql
\i test/lib/live_total.sql

-- The sources. `node` and `edge` are copies of them, as a shape reads them.
CREATE TABLE unit (id int, parent int, parents int[], company int DEFAULT 1, record int, weight numeric,
                   name text, position int, note text, live boolean DEFAULT true, slot int);
CREATE TABLE part (child int, parent int, weight numeric);
ALTER TABLE fact ADD others int[], ADD deal int;
CREATE SEQUENCE fact_number;

-- All measures need the ancestry, so each round works it out once.
ALTER VIEW true_ancestry RENAME TO ancestry_now;
CREATE TABLE true_ancestry AS TABLE ancestry_now;
CREATE TABLE outcome (hierarchy text, how text, nodes_read bigint, nodes bigint);

-- In a hierarchy of paths, each number has one path, which leads through a third of it.
CREATE FUNCTION levels_of(n int) RETURNS int[] IMMUTABLE STRICT RETURN array_remove(ARRAY[n / 27, n / 9, n / 3, n], 0);
CREATE FUNCTION path_of(n int) RETURNS text IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN '/' || array_to_string(array_remove(ARRAY[n / 27, n / 9, n / 3, n], 0), '/') || CASE WHEN n IS NOT NULL THEN '' END;
END
$$;

CREATE PROCEDURE make_indexes() LANGUAGE sql AS $$
    CREATE INDEX ON unit (id); CREATE INDEX ON unit (parent); CREATE INDEX ON unit USING gin (parents); CREATE INDEX ON unit (record);
    CREATE INDEX ON part (child); CREATE INDEX ON part (parent);
    CREATE INDEX ON fact (a); CREATE INDEX ON fact (b); CREATE INDEX ON fact USING gin (others);
    CREATE INDEX ON fact (customer); CREATE INDEX ON fact (deal);
$$;

-- Most parents come before their child. The others are missing, or may close a loop.
CREATE FUNCTION any_parent(child int) RETURNS int
RETURN CASE WHEN random() < 0.08 OR child = 1 THEN NULL WHEN random() < 0.12 THEN nullif(pick(45), child) ELSE pick(child - 1) END;
CREATE FUNCTION any_weight() RETURNS numeric RETURN (ARRAY[1, 1, -1, 0, 0.6, 2.50])[pick(6)];
CREATE FUNCTION free_slot() RETURNS int
RETURN (SELECT s FROM generate_series(1, 60) s WHERE s NOT IN (SELECT slot FROM unit) ORDER BY random() LIMIT 1);

CREATE PROCEDURE add_unit(i int) LANGUAGE sql AS $$
    INSERT INTO unit (id, parent, parents, record, weight, name, position, slot)
    SELECT i, any_parent(i), ARRAY(SELECT DISTINCT any_parent(i) FROM generate_series(1, pick(2))), nullif(pick(30), 1),
           any_weight(), 'n' || pick(9), pick(5), CASE WHEN i IN (SELECT slot FROM unit) THEN free_slot() ELSE i END
    WHERE NOT EXISTS (SELECT FROM unit WHERE id = i);
$$;
CREATE PROCEDURE add_part(i int, may_be_second boolean) LANGUAGE sql AS $$
    INSERT INTO part SELECT i, p, any_weight() FROM any_parent(i) p
    WHERE p IS NOT NULL AND NOT EXISTS (SELECT FROM part WHERE child = i AND (parent = p OR NOT may_be_second));
$$;

-- The rows of one deal have one amount, which `deal_amount` gives, though not always with the same decimals.
CREATE FUNCTION deal_amount(deal int) RETURNS numeric IMMUTABLE RETURN nullif(deal % 7, 0) * 1.25;
CREATE FUNCTION spelled_amount(deal int, id int) RETURNS numeric IMMUTABLE RETURN round(deal_amount(deal), 2 + id % 3 * 9);
CREATE PROCEDURE add_facts(count int) LANGUAGE sql AS $$
    INSERT INTO fact
    SELECT nextval('fact_number'), nullif(pick(46), 46), CASE WHEN random() < 0.5 THEN pick(45) END, NULL, random_amount(0),
           nullif(pick(12), 8), (ARRAY['east', 'west', NULL])[pick(3)], ARRAY[pick(45), nullif(pick(45), 3)], pick(40)
    FROM generate_series(1, count);
$$;

CREATE PROCEDURE change_something(several_parents boolean) LANGUAGE plpgsql AS $$
DECLARE
    victim int := pick(44);
    facts int[] := ARRAY(SELECT id FROM fact ORDER BY random() LIMIT pick(3));
BEGIN
    CASE pick(14)
    WHEN 1 THEN CALL add_unit(victim); CALL add_unit(pick(44)); CALL add_part(victim, several_parents);
    WHEN 2 THEN DELETE FROM unit WHERE id = victim; DELETE FROM part WHERE child = victim AND random() < 0.9;
    WHEN 3, 4 THEN
        UPDATE unit SET parent = any_parent(id), parents = ARRAY[any_parent(id), parents[2]], slot = free_slot() WHERE id = victim;
        DELETE FROM part WHERE child = victim AND (random() < 0.6 OR NOT several_parents);
        CALL add_part(victim, several_parents);
    WHEN 5 THEN UPDATE unit SET name = 'n' || pick(9) WHERE id = victim;
    WHEN 6 THEN UPDATE unit SET position = pick(5) WHERE id IN (victim, pick(44));
    WHEN 7 THEN UPDATE unit SET weight = any_weight() WHERE id = victim; UPDATE part SET weight = any_weight() WHERE child = victim;
    WHEN 8 THEN UPDATE unit SET record = nullif(pick(30), 1), note = 'x' || pick(3) WHERE id = victim;
    WHEN 9 THEN UPDATE unit SET live = NOT live WHERE id = victim OR NOT live;
    WHEN 10 THEN DELETE FROM fact WHERE id = ANY (facts);
    WHEN 11 THEN UPDATE fact SET a = pick(45), others = ARRAY[pick(45)], region = 'east' WHERE id = ANY (facts);
    WHEN 12 THEN UPDATE fact SET amount = random_amount(0), customer = pick(12), deal = pick(40) WHERE id = ANY (facts);
    ELSE CALL add_facts(pick(3));
    END CASE;
END
$$;

-- `arguments` are those of add_measure, and `sql` and `linked` those of true_rollup. A NULL `sql` is a weighted sum.
CREATE TABLE measure AS SELECT * FROM (VALUES
    ('sum', $$'amount', 'a'$$, 'coalesce(sum(amount) %s, 0)', 'n.id = f.a', false),
    ('two_links', $$'amount', 'a, b', group_by => 'region'$$, 'coalesce(sum(amount) %s, 0)', 'n.id IN (f.a, f.b)', true),
    ('record', $$'amount', 'a, b', 'id, record', 'avg'$$, 'avg(amount) %s', 'n.id = f.a OR n.record = f.b', false),
    ('array', $$NULL, 'others', aggregate => 'count', fact_filter => 'id % 4 > 0'$$, 'count(f.id) %s', 'n.id = ANY (f.others) AND f.id % 4 > 0', false),
    ('weighted', $$'amount', 'a', weight => 'weight'$$, NULL, NULL, false),
    ('customers', $$'customer', 'a, b', aggregate => 'count_distinct'$$, 'count(DISTINCT customer) %s', 'n.id IN (f.a, f.b)', false),
    ('by_region', $$'customer', 'a', aggregate => 'count_distinct', group_by => 'region'$$, 'count(DISTINCT customer) %s', 'n.id = f.a', true),
    ('deals', $$'deal_amount(deal)', 'a', fact_id => 'deal'$$, 'coalesce(sum(deal_amount(deal)) %s, 0)',
     'f.id = (SELECT min(id) FROM fact WHERE deal = f.deal) AND n.id IN (SELECT a FROM fact WHERE deal = f.deal)', false),
    ('highest', $$'amount', 'a', aggregate => 'max'$$, 'max(amount) %s', 'n.id = f.a', false),
    ('lowest', $$'customer / 3', 'a, b', 'id, record', 'min', group_by => 'region'$$, 'min(customer / 3) %s', 'n.id = f.a OR n.record = f.b', true),
    ('latest', $$'date ''2025-01-01'' + customer', 'a, b, others', aggregate => 'max', fact_filter => 'id % 4 > 0'$$,
     $$max(extract(epoch FROM date '2025-01-01' + customer)) %s$$, '(n.id IN (f.a, f.b) OR n.id = ANY (f.others)) AND f.id % 4 > 0', false),
    ('least_deal', $$'spelled_amount(deal, id)', 'a', aggregate => 'min', fact_id => 'deal'$$, 'min(deal_amount(deal)) %s',
     'f.id = (SELECT min(id) FROM fact WHERE deal = f.deal) AND n.id IN (SELECT a FROM fact WHERE deal = f.deal)', false),
    ('mean_deal', $$'spelled_amount(deal, id)', 'a', aggregate => 'avg', fact_id => 'deal'$$,
     'avg((SELECT round(deal_amount(f.deal), max(scale(spelled_amount(deal, id)))) FROM fact WHERE deal = f.deal)) %s',
     'f.id = (SELECT min(id) FROM fact WHERE deal = f.deal) AND n.id IN (SELECT a FROM fact WHERE deal = f.deal)', false),
    ('best_pair', $$'amount', '(1, a), (1, b)', aggregate => 'max'$$, 'max(amount) %s', 'n.id IN (f.a, f.b)', false),
    ('by_path', $$'amount', 'path_of(a)'$$, 'coalesce(sum(amount) %s, 0)', 'n.id = f.a', false),
    ('path_weighted', $$'amount', 'path_of(a)', weight => 'weight'$$, NULL, NULL, false),
    ('path_least', $$'customer / 3', 'path_of(a), path_of(b)', aggregate => 'min', group_by => 'region'$$, 'min(customer / 3) %s', 'n.id IN (f.a, f.b)', true),
    ('by_record', $$'amount', 'b', 'record', 'max'$$, 'max(amount) %s', 'n.record = f.b', false),
    ('own_sum', $$'amount'$$, 'coalesce(sum(amount) %s, 0)', 'n.id = f.a', false),
    ('own_highest', $$'amount', aggregate => 'max'$$, 'max(amount) %s', 'n.id = f.a', false),
    ('pairs', $$'amount', '(1, a), (1, b)'$$, 'coalesce(sum(amount) %s, 0)', 'n.id IN (f.a, f.b)', false)
) m (name, arguments, sql, linked, grouped);

CREATE VIEW true_weighted AS
SELECT n.id, CASE WHEN n.id NOT IN (TABLE on_loop) THEN coalesce(sum(amount * weight), 0) END
FROM node n LEFT JOIN (route JOIN fact ON a = node_id) ON top = n.id GROUP BY 1;

-- `number` turns a stored id, written %s, into the reference's. The reference is estimated at millions of rows,
-- and so would clear a hash table of all work_mem for each query.
CREATE PROCEDURE compare_with_sql(hierarchy text, number text, measures text[]) LANGUAGE plpgsql SET work_mem = '128kB' AS $$
DECLARE
    m measure;
    id text := format(number, 'node_id');
BEGIN
    CALL compare(hierarchy, format('SELECT %s, status, is_leaf FROM %s_node', id, hierarchy),
                 'SELECT node_id, status, node_id NOT IN (SELECT parent FROM edge) FROM true_status');
    CALL compare(hierarchy, format('SELECT %s, %s, distance FROM %s_ancestry', format(number, 'ancestor_id'), format(number, 'descendant_id'), hierarchy),
                 'SELECT * FROM true_ancestry WHERE ancestor_id NOT IN (TABLE on_loop)');
    FOR m IN SELECT * FROM measure WHERE name = ANY (measures) LOOP
        CALL compare(format('%s, %s', hierarchy, m.name),
            format('SELECT %s, %s FROM %I WHERE measure_type = %L', id,
                   CASE WHEN m.sql IS NULL THEN 'total_value' WHEN m.grouped THEN 'node_value, child_value, total_value, ARRAY[region]'
                        ELSE 'node_value, child_value, total_value, NULL::text[]' END,
                   hierarchy || '_' || CASE WHEN m.grouped THEN m.name ELSE 'summary' END, m.name),
            CASE WHEN m.sql IS NULL THEN 'TABLE true_weighted' ELSE true_rollup(m.sql, m.linked, m.grouped) END);
    END LOOP;
END
$$;

-- What a refresh counts beside the totals must be what a full one counts.
CREATE VIEW counted AS
SELECT (SELECT (nodes, broken_nodes)::text FROM hierroll.hierarchy_finding WHERE object_id = o.id)
       || (SELECT string_agg((placed_rows, unplaced_facts, unplaced_values, coalesce(unplaced_amount, 0))::text, '' ORDER BY measure_type)
           FROM hierroll.measure_finding WHERE object_id = o.id) AS counts, object_name
FROM hierroll.stored_object o WHERE schema_name = current_schema;
CREATE PROCEDURE compare_counts(hierarchy text) LANGUAGE plpgsql AS $$
DECLARE
    kept text := (SELECT counts FROM counted WHERE object_name = hierarchy);
    fresh text;
BEGIN
    BEGIN
        CALL hierroll.refresh(hierarchy, full_refresh => true);
        fresh := (SELECT counts FROM counted WHERE object_name = hierarchy);
        RAISE SQLSTATE 'UNDO1';
    EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
    END;
    ASSERT kept = fresh, format('%s counted %s, and not %s', hierarchy, kept, fresh);
END
$$;

-- `nodes` and `edges` are queries for the reference's tables.
CREATE PROCEDURE exercise(name text, seed int, shape text, nodes text, edges text, measures text[],
                          number text DEFAULT '%s', rounds int DEFAULT 25,
                          source text DEFAULT $$'unit', label => 'name', attributes => 'note'$$) LANGUAGE plpgsql AS $$
DECLARE
    several_parents boolean := shape LIKE '%several_parents%';
    m measure;
BEGIN
    PERFORM setseed(1.0 / seed);
    TRUNCATE unit, part, fact, node, edge, true_ancestry;
    FOR i IN 1..40 LOOP
        CALL add_unit(i);
        CALL add_part(i, false);
        CALL add_part(pick(i), several_parents);
    END LOOP;
    CALL add_facts(60);
    EXECUTE format('CALL hierroll.create_hierarchy(%L, %s, levels => 2, %s)', name, source, shape);
    FOR m IN SELECT * FROM measure WHERE measure.name = ANY (measures) LOOP
        EXECUTE format('CALL hierroll.add_measure(%L, %L, ''fact'', %s)', name, m.name, m.arguments);
    END LOOP;
    CALL hierroll.track_changes(name);
    CALL hierroll.refresh(name);
    COMMIT;
    FOR round IN 1..rounds LOOP
        FOR change IN 1..pick(3) LOOP
            CALL change_something(several_parents);
        END LOOP;
        BEGIN
            CALL change_something(several_parents);
            IF random() < 0.2 THEN PERFORM refreshed(name); END IF;
            IF random() < 0.6 THEN RAISE SQLSTATE 'UNDO1'; END IF;
        EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
        END;
        IF random() < 0.5 THEN COMMIT; END IF;

        EXECUTE format('DELETE FROM node; DELETE FROM edge; INSERT INTO node %s; INSERT INTO edge SELECT * FROM (%s) e (c, p, w)
                        WHERE c IN (SELECT id FROM node) AND p IS NOT NULL', nodes, edges);
        DELETE FROM true_ancestry;
        ANALYZE node, edge;
        INSERT INTO true_ancestry TABLE ancestry_now;
        CALL compare_live(name);
        INSERT INTO outcome VALUES (name, refreshed(name));
        UPDATE outcome SET (nodes_read, nodes) = (SELECT r.nodes, (SELECT count(*) FROM node) FROM hierroll.runs r ORDER BY run DESC LIMIT 1)
        WHERE nodes_read IS NULL;
        CALL compare_with_sql(name, number, measures);
        CALL compare_counts(name);
        COMMIT;
    END LOOP;
    CALL hierroll.drop_hierarchy(name);
END
$$;
