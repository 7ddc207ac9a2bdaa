-- Facts whose links match no node are counted, and reported by the measure's rule.
CREATE SCHEMA unplaced;
SET search_path = unplaced;
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE node (id int PRIMARY KEY, parent int, code text);
INSERT INTO node VALUES (1, NULL, 'a'), (2, 1, 'b'), (3, 1, 'c');
CREATE TABLE fact (id int, node int, other int, code text, amount numeric(10, 2), kind text);
INSERT INTO fact VALUES (1, 2, NULL, 'b', 10, 'x'), (2, 9, 3, 'z', 20, 'x'), (3, 9, NULL, 'z', 40.25, 'y'),
                        (4, NULL, NULL, NULL, 80, 'y'), (5, 9, NULL, 'z', NULL, 'y');
CREATE FUNCTION total(arguments text, facts text DEFAULT 'fact') RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    total numeric;
BEGIN
    EXECUTE format('SELECT sum(total_value) FROM hierroll.rollup(''node'', %L, %s, parent => ''parent'') WHERE node_id = ''1''',
                   facts, arguments) INTO total;
    RETURN total;
END $$;

-- Facts 2, 3 and 5. One without a link is not meant to have a node.
SELECT total($$'amount', 'node'$$);
SELECT total($$'amount', 'node', unplaced => 'ignore'$$);
SELECT total($$'amount', 'node', unplaced => 'error'$$);
\echo :LAST_ERROR_SQLSTATE
SELECT total($$'amount', 'node', unplaced => 'error', fact_filter => 'id IN (1, 4)'$$);
\set VERBOSITY terse
SELECT a, total(format($$'amount', 'node', aggregate => %L$$, a))
FROM unnest('{count,min,max,avg,count_distinct}'::text[]) a;

-- One link that matches is enough, and groups make no difference.
SELECT total($$'amount', 'node, other'$$), total($$'amount', 'other, node, node'$$), total($$'amount', 'node', group_by => 'kind'$$);

-- Values that are no machine integers.
SELECT total($$'amount * 1e40', 'node'$$) / 1e40 = 10, total($$'CASE id WHEN 3 THEN ''NaN'' ELSE amount END', 'node'$$);

-- Where the nodes are a chosen part, only a rollup that places nothing warns, unless it is asked to.
SELECT total($$'amount', 'node', node_filter => 'id < 3'$$), total($$'amount', 'code', link_to => 'code'$$);
SELECT total($$'amount', 'code', link_to => 'code', unplaced => 'warn'$$);
SELECT total($$'amount', 'upper(code)', link_to => 'code'$$);
SELECT total($$'amount', 'node', link_to => 'node.id'$$);
\set VERBOSITY default

-- With fact_id, only fact 2, and then the row without an id, have no node. The example is never fact 1's link.
CREATE TABLE junction (id int, node text, amount int);
INSERT INTO junction VALUES (1, '7', 1), (1, '2', 1), (3, NULL, 4), (2, 'far, far away', 2), (2, NULL, 2), (2, 'far, far away', 2);
CREATE VIEW text_node AS SELECT id::text, parent::text FROM node;
SELECT max(total_value) FROM hierroll.rollup('text_node', 'junction', 'amount', 'node', 'id', 'parent', fact_id => 'id');
SELECT max(total_value) FROM hierroll.rollup('text_node', 'junction', 'amount', 'CASE id WHEN 1 THEN ''6'' END, node', 'id', 'parent', fact_id => 'id');
INSERT INTO junction VALUES (NULL, '8', 8);
SELECT max(total_value) FROM hierroll.rollup('text_node', 'junction', 'amount', 'node', 'id', 'parent', fact_id => 'id');

-- Workers add their counts up.
CREATE TABLE many WITH (parallel_workers = 2) AS
SELECT i AS id, nullif(i % 5, 0) AS node, i / 4.0 AS amount FROM generate_series(1, 30000) i;
ANALYZE many;
SELECT count(*), trim_scale(sum(amount)) AS sum, trim_scale(min(amount)) AS min FROM many WHERE node = 4;
SET parallel_setup_cost = 0;
SET parallel_leader_participation = off;
SELECT total($$'amount', 'node'$$, 'many') > 0, total($$'amount', 'node', aggregate => 'min'$$, 'many') > 0;
RESET parallel_setup_cost;
RESET parallel_leader_participation;

-- A refresh warns once, and not of the parts that tracking keeps.
CALL hierroll.create_hierarchy('org', 'node', parent => 'parent');
CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
CALL hierroll.add_measure('org', 'mean', 'fact', 'amount', 'node, other', aggregate => 'avg', group_by => 'kind');
CALL hierroll.track_changes('org');
CREATE VIEW last_run AS SELECT mode, unplaced_facts, broken_nodes FROM hierroll.runs WHERE name = 'org' ORDER BY run DESC LIMIT 1;
CALL hierroll.refresh('org');
TABLE last_run;
SELECT * FROM hierroll.unplaced('unplaced.org', 'amount');
CALL hierroll.add_measure('org', 'mean', 'fact', 'amount', 'node, other', aggregate => 'avg', group_by => 'kind',
                          unplaced => 'ignore', replace => true);
INSERT INTO node VALUES (4, 44, 'd');
INSERT INTO fact VALUES (6, 4, NULL, 'd', 160, 'x');
CALL hierroll.refresh('org');
SELECT bucket, value FROM hierroll.unplaced('org', 'amount');

-- An incremental one says the same, with an example that is still there.
INSERT INTO fact VALUES (7, 8, NULL, 'y', 320, 'x');
CALL hierroll.refresh('org');
TABLE last_run;
DELETE FROM node WHERE id = 4;
DELETE FROM fact WHERE id = 6;
SET client_min_messages = error;
CALL hierroll.refresh('org');
RESET client_min_messages;
UPDATE fact SET node = 3 WHERE node = 9;
CALL hierroll.refresh('org');
TABLE last_run;
DELETE FROM fact WHERE id = 7;
CALL hierroll.refresh('org');
TABLE last_run;

-- An error leaves the summary and the log as they were.
CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node', unplaced => 'error', replace => true);
CALL hierroll.refresh('org');
INSERT INTO fact VALUES (8, 8, NULL, 'y', 1, 'x'), (9, 2, NULL, 'b', 2, 'x');
CALL hierroll.refresh('org');
SELECT total_value FROM org_summary WHERE node_id = 1;
UPDATE fact SET node = 2 WHERE id = 8;
SELECT refreshed(), (SELECT count(*) FROM fact WHERE node = 8) AS left_over;
SELECT total_value FROM org_summary WHERE node_id = 1;

-- Random changes: what is carried forward stays what plain SQL counts.
CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node, other', fact_filter => 'kind = ''x''', replace => true);
SET client_min_messages = error;
CALL hierroll.refresh('org');
SELECT setseed(0.5);
DO $$
DECLARE
    kept record;
    counted record;
BEGIN
    FOR round IN 1..60 LOOP
        DELETE FROM fact WHERE random() < 0.3;
        UPDATE fact SET node = nullif((random() * 9)::int, 0) WHERE random() < 0.2;
        INSERT INTO fact
        SELECT i, nullif((random() * 9)::int, 0), nullif((random() * 9)::int, 0), NULL,
               CASE WHEN random() < 0.9 THEN random() * 100 END, (ARRAY['x', 'x', 'y'])[1 + i % 3]
        FROM generate_series(1, 4) i;
        ASSERT refreshed() LIKE 'incremental%';
        SELECT placed_rows, unplaced_facts, unplaced_values, coalesce(unplaced_amount, 0), is_problem INTO kept
        FROM hierroll.measure_finding JOIN hierroll.stored_object o ON o.id = object_id
        WHERE schema_name = 'unplaced' AND measure_type = 'amount';
        SELECT count(*) FILTER (WHERE placed), count(*) FILTER (WHERE NOT placed), count(amount) FILTER (WHERE NOT placed),
               coalesce(sum(amount) FILTER (WHERE NOT placed), 0), coalesce(bool_or(NOT placed), false) INTO counted
        FROM (SELECT amount, least(node, other) <= 3 AS placed FROM fact WHERE kind = 'x') f;
        ASSERT kept = counted, format('%s, not %s', kept, counted);
    END LOOP;
END $$;

-- NaN cannot be subtracted, and a chosen part warns once its last fact has gone.
CALL hierroll.drop_measure('org', 'mean');
TRUNCATE fact;
INSERT INTO fact (code, amount) VALUES ('b', 1), ('z', 2), ('z', 'NaN');
CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'code', link_to => 'code', replace => true);
RESET client_min_messages;
\set VERBOSITY terse
CALL hierroll.refresh('org');
DELETE FROM fact WHERE amount <> 2;
CALL hierroll.refresh('org');
TABLE last_run;
\set VERBOSITY default
SET client_min_messages = error;

-- The function lists a fact with an id once, and needs the owner's rights, as the counts do.
CALL hierroll.create_hierarchy('texts', 'text_node', 'id', 'parent');
CALL hierroll.add_measure('texts', 'm', 'junction', 'amount', 'node', fact_id => 'id');
SELECT * FROM hierroll.unplaced('texts', 'm');
CREATE ROLE regress_outsider;
GRANT USAGE ON SCHEMA unplaced TO regress_outsider;
SET ROLE regress_outsider;
-- The hint names the superuser, who is not called the same everywhere.
\set VERBOSITY terse
SELECT * FROM hierroll.unplaced('texts', 'm');
\set VERBOSITY default
TABLE hierroll.measure_finding;
RESET ROLE;

CALL hierroll.drop_hierarchy('org');
CALL hierroll.drop_hierarchy('texts');
DROP SCHEMA unplaced CASCADE;
DROP ROLE regress_outsider;
