-- A hint that holds an argument or SQL is followed, and must give the right answer.
CREATE SCHEMA hints;
SET search_path = hints;
\pset format unaligned
\pset tuples_only on

CREATE FUNCTION totals(arguments jsonb, OUT result text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($q$SELECT string_agg(node_id || '=' || trim_scale(total_value), ' ' ORDER BY node_id) FROM hierroll.rollup(%s)$q$,
                   (SELECT string_agg(format('%s => %L', key, value), ', ') FROM jsonb_each_text(arguments))) INTO result;
END $$;

-- Runs a rollup that fails, does what the first sentence with an argument in its hint says, and runs it again.
CREATE FUNCTION follow(VARIADIC given text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    arguments jsonb := jsonb_object(given);
    hint text;
    advice text;
    pair text[];
BEGIN
    RETURN 'no error: ' || totals(arguments);
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    advice := regexp_replace(hint, '(=>.*?)\. [A-Z].*', '\1');
    EXECUTE coalesce(substring(advice FROM 'CREATE VIEW [^;]*'), '');
    FOR pair IN SELECT regexp_matches(advice, $r$(\w+) => (E?'(?:[^']|'')*'|true)$r$, 'g') LOOP
        EXECUTE format('SELECT $1 || jsonb_build_object(%L, %s::text)', pair[1], pair[2]) INTO arguments USING arguments;
    END LOOP;
    RETURN hint || E'\n  ' || totals(arguments);
END $$;

-- 1 is above 2, and 2 above 3. Unless noted, the totals are 111, 110 and 100.
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node, amount int, code bpchar, parents int[], ids int[], above text, share int);
INSERT INTO node VALUES (1, NULL, 1, '01', '{}', '{1}', NULL, NULL), (2, 1, 10, '02', '{1}', '{1,2}', '1', NULL), (3, 2, 100, '03', '{1,2}', '{1,2,3}', '1/2', 1);
CREATE TABLE fact (node int REFERENCES node, amount int, "As Text" text, day date, took interval, nodes int[], span int4range, doc json);
INSERT INTO fact VALUES (1, 1, '1', '1970-01-02', '1s', '{1}', '[1,2)', '1'), (2, 10, '10', '1970-01-03', '10s', '{1,2}', '[1,3)', '2'),
                        (3, 100, '100', '1970-01-01', '100s', '{2,3}', '[2,4)', '3');

SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'As Text');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'took');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'day', 'aggregate', 'avg'); -- one day, one day, none
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount > 5'); -- 2, 2, 1
SELECT follow('nodes', 'node', 'facts', 'fact'); -- 3, 2, 1
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'doc', 'aggregate', 'count_distinct'); -- 3, 2, 1
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'links', 'node::text');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'links', 'node', 'link_to', 'id::bpchar');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'links', 'doc');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'links', 'nodes::text[]');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'links', 'span');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'links', 'node', 'id', 'id', 'parent', 'parents');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'path_to_root', $$nullif(ids[:id - 1], '{}')$$);
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'path_to_root', 'above');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'weight', 'share');
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'id', '(id, 7)', 'parent', '(parent, 7)', 'links', '(node, 7)', 'link_to', 'id, 7');
-- In a list, only the item at fault is replaced.
SELECT FROM hierroll.rollup('node', 'fact', 'amount', 'node, As Text');
SELECT totals('{"nodes": "node", "facts": "fact", "value": "amount", "links": "node, \"As Text\"::integer"}');

-- A repeated line: 2 passes its 110 up twice.
CREATE VIEW line(child, parent) AS VALUES (2, 1), (2, 1), (3, 2);
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'weight', '1', 'edges', 'line', 'edge_child', 'child', 'edge_parent', 'parent');
-- A parent that fits two ids.
CREATE VIEW padded(id, parent, amount) AS VALUES ('a'::varchar, NULL::char(2), 1), ('a ', NULL, 10), ('b', 'a', 100);
SELECT follow('nodes', 'padded', 'facts', 'padded', 'value', 'amount', 'id', 'id', 'parent', 'parent');

-- Closure tables: with rows to the node itself, without them, with a filter, and as the nodes.
CREATE TABLE closure (ancestor int, descendant int, tree int DEFAULT 1);
INSERT INTO closure VALUES (1, 1), (2, 2), (3, 3), (1, 2), (1, 3), (2, 3);
CREATE FUNCTION follow_closure(filter text) RETURNS text RETURN follow('nodes', 'node', 'facts', 'fact', 'value', 'amount',
    'edges', 'closure', 'edge_child', 'descendant', 'edge_parent', 'ancestor', 'edge_filter', filter);
SELECT follow_closure(NULL);
SELECT follow_closure('ancestor <> descendant');
SELECT follow('nodes', 'closure', 'facts', 'fact', 'value', 'amount', 'links', 'node', 'id', 'descendant', 'parent', 'ancestor');
SELECT * FROM hierroll.problems('node', edges => 'closure', edge_child => 'descendant', edge_parent => 'ancestor');
SELECT * FROM hierroll.problems('node', edges => 'closure', edge_child => 'descendant', edge_parent => 'ancestor', edge_filter => 'descendant - ancestor <= 1');
\set VERBOSITY terse
SELECT count(*) FROM hierroll.flatten('node', edges => 'closure', edge_child => 'descendant', edge_parent => 'ancestor', several_parents => true);
\set VERBOSITY default

-- Histories, in which 3 has moved from 1 to 2.
CREATE VIEW history(id, parent, first, last) AS
VALUES (1, NULL, date '2000-01-01', NULL::date), (2, 1, '2000-01-01', NULL), (3, 1, '2000-01-01', '2010-01-01'), (3, 2, '2010-01-01', NULL);
CREATE VIEW by_range AS SELECT id, parent, daterange(first, last) AS during FROM history;
CREATE VIEW by_ends AS SELECT id, parent, first AS "ValidFrom", last AS "ValidTo" FROM history;
CREATE VIEW by_start AS SELECT id, parent, first AS effective_date FROM history;
CREATE VIEW by_flag AS SELECT id, parent, last IS NULL AS is_current FROM history;
SELECT follow('nodes', name, 'facts', 'fact', 'value', 'amount', 'links', 'node', 'id', 'id', 'parent', 'parent')
FROM unnest('{by_range,by_ends,by_start,by_flag}'::text[]) name;
SELECT follow('nodes', 'node', 'facts', 'fact', 'value', 'amount', 'edges', 'by_ends', 'edge_child', 'id', 'edge_parent', 'parent', 'edge_filter', 'id > 1 OR id < 0');
-- Where the filter has picked a day, a second parent is a real one.
SELECT follow('nodes', 'by_ends', 'facts', 'fact', 'value', 'amount', 'links', 'node', 'id', 'id', 'parent', 'parent', 'node_filter', '"ValidFrom" < now()');

-- Paths that the separator does not split give a warning. Each second call does as its hint says.
CREATE VIEW outline(path, amount) AS VALUES ('1', 1), ('1.2', 10), ('1.10', 100), ('10', 5);
CREATE VIEW fixed(path, amount) AS VALUES ('0001', 1), ('00010001', 10), ('000100010001', 100);
CREATE VIEW named(path, amount) AS VALUES ('Cost', 1), ('Cost of sales', 5), ('Cost > Car', 10);
\set SHOW_CONTEXT never
SELECT totals('{"nodes": "outline", "facts": "outline", "value": "amount", "id": "path", "path_to_root": "path"}');
SELECT totals('{"nodes": "outline", "facts": "outline", "value": "amount", "id": "path", "path_to_root": "path", "separator": "."}');
SELECT totals('{"nodes": "named", "facts": "named", "value": "amount", "id": "path", "path_to_root": "path"}');
SELECT totals('{"nodes": "named", "facts": "named", "value": "amount", "id": "path", "path_to_root": "path", "separator": " > "}');
SELECT totals('{"nodes": "fixed", "facts": "fixed", "value": "amount", "id": "path", "path_to_root": "path"}');
SELECT node_id, total_value FROM hierroll.rollup('fixed', 'fixed', 'amount', id => 'path',
                                                 path_to_root => E'regexp_replace(path, ''.{4}'', E''\\\\&/'', ''g'')') ORDER BY 1;
SELECT * FROM hierroll.problems('outline', 'path', path_to_root => 'path');
-- These are plain roots.
SELECT * FROM hierroll.problems('outline', 'path', path_to_root => $$'/' || path$$);
SELECT * FROM hierroll.problems('outline', 'path', path_to_root => 'path', node_filter => $$path <> '1'$$);

SET client_min_messages = warning;
DROP SCHEMA hints CASCADE;
