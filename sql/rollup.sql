-- hierroll.rollup: worked examples of each aggregate, groups, weights and exact numbers.
CREATE SCHEMA rollup;
SET search_path = rollup;
\pset null '<null>'
\set SHOW_CONTEXT never
\set ECHO none
\i examples/dreamhouse.sql
\set ECHO all

-- The values in the header of examples/dreamhouse.sql.
SELECT * FROM hierroll.rollup('hierarchy_node', 'opportunity', 'amount', 'account_id, contact_id',
                              link_to => 'reference_id', path_to_root => 'path_to_root') ORDER BY 1;

-- Small cases. An edge is written parent>child, and a fact value@node,node.
CREATE TABLE node (id text, parent text, weight numeric);
CREATE TABLE fact (id serial, amount numeric, a text, b text, tag text);
CREATE PROCEDURE given(edges text, facts text) LANGUAGE sql AS $$
    TRUNCATE node, fact;
    INSERT INTO node SELECT e[2], e[1], e[3]::numeric FROM string_to_table(edges, ' ') t, regexp_split_to_array(t, '[>*]') e;
    INSERT INTO node SELECT DISTINCT parent FROM node WHERE parent NOT IN (SELECT id FROM node);
    INSERT INTO fact (amount, a, b, tag)
    SELECT nullif(f[1], 'NULL')::numeric, f[2], f[3], f[4]
    FROM string_to_table(facts, ' ') t, regexp_match(t, '^([^@]*)@(\w+)(?:,(\w+))?(?::(\w+))?$') f;
$$;
CREATE FUNCTION result(aggregate text DEFAULT 'sum', value text DEFAULT 'amount', several_parents boolean DEFAULT false,
                       group_by text DEFAULT NULL, weight text DEFAULT NULL) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT concat_ws(' ', node_id, group_values, format('%s / %s / %s', node_value, child_value, total_value), nullif(status, 'ok'))
    FROM hierroll.rollup('node', 'fact', value, 'a, b', 'id', 'parent', aggregate => aggregate, group_by => group_by,
                         weight => weight, several_parents => several_parents) ORDER BY 1
$$;
\pset tuples_only on
\pset format unaligned

-- Each fact once: A 3, B 3, C 2.
CALL given('A>B A>C', '1@B,C 1@B,C 1@B');
SELECT result();

-- A fact of a node and of its child is the node's own, for every aggregate.
CALL given('R>A A>M M>B', '10@A,B');
SELECT result();
SELECT result('min');
SELECT result('count_distinct');

-- One customer: A counts 2 facts and 1 value. With a fact of its own, the value is both own and child.
CALL given('A>B A>C', '1@B:ann 2@C:ann');
SELECT result('count', NULL);
SELECT result('count_distinct', 'tag');
INSERT INTO fact (a, tag) VALUES ('A', 'ann');
SELECT result('count_distinct', 'tag') LIMIT 1;
SELECT result('count_distinct', '(tag, amount)') LIMIT 1;

-- A diamond: A 7, and an error without the option.
CALL given('A>B A>C B>D C>D', '7@D');
SELECT result(several_parents => true);
SELECT result();

-- The order of the rows does not matter: 2 totals 10 in all 24.
CALL given('2>21 21>210 2>22', '4@210 6@22');
CREATE VIEW ordered AS
SELECT * FROM node ORDER BY array_position(current_setting('test.order')::text[], id);
CREATE FUNCTION total_in_order(ids text[]) RETURNS numeric LANGUAGE sql AS $$
    SELECT set_config('test.order', ids::text, true);
    SELECT total_value FROM hierroll.rollup('ordered', 'fact', 'amount', 'a', 'id', 'parent') WHERE node_id = '2';
$$;
SELECT total_in_order(ARRAY[w.id, x.id, y.id, z.id]), count(*) FROM node w, node x, node y, node z
WHERE w.id NOT IN (x.id, y.id, z.id) AND x.id NOT IN (y.id, z.id) AND y.id <> z.id GROUP BY 1;

-- Exact at any size, and shown with the measure's largest scale.
CALL given('A>B A>C', '0.10@B 0.20@B 5@C');
SELECT result();
SELECT result(value => 'amount::float8') LIMIT 1;
SELECT result(value => 'nullif(amount, amount)::numeric(12, 3)') LIMIT 1;
CALL given('A>B', '9223372036854775807@B 9223372036854775807@B');
SELECT result(value => 'amount::bigint') LIMIT 1;
CALL given('A>B A>C', '1e40@B,C 1e-30@C -1e40@A');
SELECT result();
CALL given('R>A A>B A>C R>D', 'Infinity@B,C -Infinity@C 1@A NaN@D');
SELECT result();
SELECT result('max');

-- NULL values are skipped, and nodes without facts get zeros or NULLs.
CALL given('A>B A>C A>D', 'NULL@B 4@C 9@nowhere');
SELECT aggregate, result(aggregate) FROM unnest('{sum,avg,min,count}'::text[]) aggregate;

-- Groups: only pairs that have facts, and NULL is a group.
CALL given('A>B A>C', '100@A:USD 100@B:EUR 1@B NULL@C:CHF');
SELECT result(group_by => 'tag');
SELECT result('count', NULL, group_by => 'tag IS NULL AS untagged, amount > 5') LIMIT 3;

-- Weights count every route: the table has 4 * 4 + 2 screws.
CALL given('Table>Leg*4 Leg>Screw*4 Table>Screw*2', '1@Screw');
SELECT result(weight => 'weight', several_parents => true);
CALL given('Group>Sub*0.60 Sub>Cost*-1 Sub>Memo*0', '100.00@Sub 30.25@Cost 7@Memo');
SELECT result(weight => 'weight');
SELECT result('max', weight => 'weight');
SELECT result(weight => 'nullif(weight, 0)');
SELECT result(weight => '''NaN''::numeric');
INSERT INTO node VALUES ('Sub', 'Group', 0.6);
SELECT result(weight => 'weight') LIMIT 1 OFFSET 1;
INSERT INTO node VALUES ('Sub', 'Group', 0.7);
SELECT result(weight => 'weight');
CALL given('A>B*1 A>C*1', '1@B,B 1@B,C');
SELECT result(weight => 'weight');

-- Nothing passes through a loop, and a branch with a missing parent still totals itself.
CALL given('A>B B>A B>C R>S X>Y', '5@C 1@R 2@A 3@Y');
UPDATE node SET parent = 'gone' WHERE id = 'X';
SELECT result();

-- A junction table: fact 1 is in both categories, and counts once above them.
CALL given('All>Toys All>Gifts', '');
CREATE TABLE tagged (product int, category text, price numeric);
INSERT INTO tagged VALUES (1, 'Toys', 10), (1, 'Gifts', 10.0), (1, 'Gifts', 10), (2, 'Gifts', 10), (NULL, NULL, NULL);
CREATE VIEW by_category AS
SELECT node_id, total_value FROM hierroll.rollup('node', 'tagged', 'price', 'category', 'id', 'parent', fact_id => 'product') ORDER BY 1;
TABLE by_category;
INSERT INTO tagged VALUES (NULL, 'Toys', 1);
TABLE by_category;
UPDATE tagged SET product = 2 WHERE price = 1;
TABLE by_category;

-- Paired links keep account 5 apart from contact 5, and two nodes may share a record.
CREATE VIEW party(id, parent, account, contact) AS VALUES ('top', NULL, NULL, NULL), ('account', 'top', 5, NULL), ('again', 'top', 5, NULL), ('contact', 'top', NULL, 5);
CREATE VIEW deal(amount, account, contact) AS VALUES (1, 5, NULL), (10, NULL, 5), (100, 5, 5);
SELECT node_id, total_value FROM hierroll.rollup('party', 'deal', 'amount', 'account, contact', 'id', 'parent', 'account, contact') ORDER BY 1;

-- The tree as of May.
CREATE VIEW history(id, parent, during) AS VALUES
    ('A', NULL, '(,)'::daterange), ('B', NULL, '(,)'), ('E', 'A', '(,2025-06-01)'), ('E', 'B', '[2025-06-01,)');
CALL given('', '5@E');
SELECT node_id, total_value
FROM hierroll.rollup('history', 'fact', 'amount', 'a', 'id', 'parent', node_filter => $$during @> date '2025-05-15'$$) ORDER BY 1;

-- Stored columns in any order, with a key's parts side by side or apart. By code_again, x has no node.
CREATE VIEW unit(company, code, parent_code) AS VALUES (1, 2, NULL::int), (2, 1, NULL);
CREATE TABLE booking (unused text, tag text, code int, company int, code_again int, amount int, number int);
INSERT INTO booking VALUES ('-', 'x', 2, 1, 9, 10, 1), (NULL, 'y', 2, 1, 2, 1, 2), ('-', 'y', 2, 1, 2, 2, 3), ('-', 'y', 2, 1, 2, 2, 3);
SELECT links, node_id, group_values, total_value
FROM unnest(ARRAY['(company, code_again)', '(company, code)']) links,
     hierroll.rollup('unit', 'booking', 'amount', links, '(company, code)', '(company, parent_code)', fact_id => 'number', group_by => 'tag')
ORDER BY 1, 2, 3;

-- Facts with the same nodes are combined under several parents, but not across groups or scales, nor past what fits.
CALL given('A>B A>C B>D C>D A>E', '1@D,E:x 2@D,E:x 4@D,E:y 0.5@D,E:y 0.25@D,E:y 0.2500@D,E:y');
SELECT aggregate, r FROM unnest('{sum,count,min,max,avg}'::text[]) aggregate, result(aggregate, several_parents => true, group_by => 'tag') r WHERE r LIKE 'A%';
CALL given('A>B A>C B>D C>D A>E', rtrim(repeat('9e27@D,E ', 20)));
SELECT result(several_parents => true) LIMIT 1;

-- More decimals arrive after whole batches have been added: 1000 + 2 * 0.00001, and then without room for them.
CALL given('A>B A>C', repeat('1@B ', 1000) || '0.00001@B 0.00001@C');
SELECT result() LIMIT 1;
UPDATE fact SET b = 'C';
SELECT result() LIMIT 1;
CALL given('A>B', '9000000000000000000@B 9000000000000000000@B 1e-20@B');
SELECT result() LIMIT 1;

-- Every numeric comes back as it went in, whichever way it is held.
CREATE TABLE number AS
SELECT row_number() OVER () AS id, NULL::bigint AS parent, (digits || 'e' || exponent)::numeric AS value
FROM unnest('{0,1,-1,9999,10000,-10001,1.50,123456789012345678,-9223372036854775808,9999999999999999999999999999}'::text[]) digits,
     generate_series(-70, 70, 3) exponent;
SELECT count(*), count(*) FILTER (WHERE total_value::text IS DISTINCT FROM value::text OR total_value <> value) AS changed
FROM unnest('{sum,min}'::text[]) aggregate, number,
     hierroll.rollup_as(NULL::bigint, 'number', 'number', 'value', 'id', 'id', 'parent', aggregate => aggregate,
                        node_filter => 'id = ' || id, fact_filter => 'id = ' || id);

SET client_min_messages = warning;
DROP SCHEMA rollup CASCADE;
