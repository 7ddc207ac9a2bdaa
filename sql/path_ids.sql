-- Hierarchies whose id is the path: account names, level columns and arrays.
CREATE SCHEMA path_ids;
SET search_path = path_ids;
\pset format unaligned
\pset tuples_only on

-- Costs is 38, and Costs:Car 30.
CREATE TABLE post (account text, amount int);
INSERT INTO post VALUES ('Costs:Car:Fuel', 15), ('Costs:Car:Fuel', 5), ('Costs:Car:Tyres', 10), ('Costs:Food', 7), ('Costs', 1);
SELECT node_id, node_value, total_value FROM hierroll.rollup('post', 'post', 'amount', path_to_root => 'account', separator => ':') ORDER BY 1;
SELECT node_id, parent_id, ancestors, path
FROM hierroll.flatten('post', path_to_root => 'account', separator => ':', include_self => true, root_first => true) ORDER BY 1;
SELECT * FROM hierroll.ancestry('post', path_to_root => 'account', separator => ':', ancestor => ':Costs:Car:') ORDER BY 2;
SELECT rule, node_id, status FROM unnest('{orphan,root}'::text[]) rule,
    hierroll.flatten('post', path_to_root => 'account', separator => ':', missing_parents => rule) WHERE node_id ~ 'Fuel';
SELECT FROM hierroll.flatten('post', path_to_root => 'account', separator => ':', missing_parents => 'error');
SELECT count(*) FROM hierroll.problems('post', path_to_root => 'account', separator => ':');
SELECT problem FROM hierroll.problems('post', path_to_root => 'account');

-- Facts have the same column, and spell it as they like. Costs:Car gets 1 + 2 + 4, and 8 is unplaced.
CREATE TABLE budget (account varchar(30), amount int);
INSERT INTO budget VALUES ('Costs:Car', 1), (':Costs:Car:', 2), ('"Costs":Car:Fuel', 4), ('Costs:Cat', 8), (NULL, 16);
SELECT node_id, total_value FROM hierroll.rollup('post', 'budget', 'amount', path_to_root => 'account', separator => ':') WHERE node_id = 'Costs:Car';
-- Each element of an array is a path: Costs:Food has all 31, and Costs has each fact once.
SELECT node_id, total_value FROM hierroll.rollup('post', 'budget', 'amount', $$ARRAY[account, 'Costs:Food:']$$, path_to_root => 'account', separator => ':')
ORDER BY 1;

-- With a primary key the id is that key, unless the path is named.
CREATE TABLE entry AS SELECT row_number() OVER () AS id, * FROM post;
ALTER TABLE entry ADD PRIMARY KEY (id);
SELECT FROM hierroll.flatten('entry', path_to_root => 'account', separator => ':');
SELECT total_value FROM hierroll.rollup('entry', 'entry', 'amount', id => 'account', path_to_root => 'account', separator => ':') WHERE node_id = 'Costs';
-- A foreign key is a surer link than a column of the same name.
CREATE TABLE account (name text PRIMARY KEY);
CREATE TABLE payment (name text, paid_from text REFERENCES account, amount int);
INSERT INTO account VALUES ('Bank/Giro');
INSERT INTO payment VALUES ('rent', 'Bank/Giro', 3);
SELECT node_id, total_value FROM hierroll.rollup('account', 'payment', 'amount', path_to_root => 'name') ORDER BY 1;

-- Ids keep their spelling, and prefixes follow it. A prefix is added even if it looks like a root's mark.
CREATE VIEW file(path) AS VALUES ('/usr/lib/x'), ('/etc/ssl/'), ('/b/c/'), ('b/c'), ('0/1'), ('http://host'), ('"a/b"/5" pipe/c');
SELECT node_id, parent_id, path FROM hierroll.flatten('file', path_to_root => 'path', include_self => true) ORDER BY node_id COLLATE "C";

-- Level columns. Each value is one segment, and values that differ stay apart.
CREATE TABLE sale (region text, city varchar(20), shop int, amount int);
INSERT INTO sale VALUES ('North', 'Oslo', 1, 1), ('North', 'Oslo', 1, 2), ('North', ' Oslo', 1, 4), ('North', NULL, 2, 8), ('North', ' ', 2, 16),
    ('North', '', NULL, 32), ('North/Oslo', '1', NULL, 64), ('"North"', NULL, NULL, 128);
SELECT node_id, node_value, total_value FROM hierroll.rollup('sale', 'sale', 'amount', path_to_root => 'region, city, shop') ORDER BY node_id COLLATE "C";
SELECT count(*) FROM ((SELECT * FROM hierroll.rollup('sale', 'sale', 'amount', path_to_root => 'region, city, shop'))
    EXCEPT (SELECT * FROM hierroll.rollup('sale', 'sale', 'amount', path_to_root => 'ARRAY[region, city, shop::text]'))) different;
SELECT FROM hierroll.flatten('sale', path_to_root => 'city, shop');
SELECT * FROM hierroll.problems('sale', path_to_root => 'city, shop');

-- Other facts give all the levels, the first few, a string or an array. North has 3 each time.
CREATE VIEW plan(region, city, shop, area, town, place, amount) AS
VALUES ('North', 'Oslo', 1::bigint, 'North', 'Oslo', '/North/Oslo', 1), ('North', NULL, NULL, 'North', NULL, 'North', 2), (NULL, NULL, NULL, NULL, NULL, NULL, 4);
SELECT link, node_value, total_value
FROM unnest(ARRAY[NULL, 'area, town, shop', 'region, city', '(area, town)', 'region', 'place']) link,
     hierroll.rollup('sale', 'plan', 'amount', link, path_to_root => 'region, city, shop') WHERE node_id = 'North';
SELECT node_value, total_value FROM hierroll.rollup('sale', 'plan', 'amount', 'array_remove(ARRAY[area, town], NULL)', path_to_root => 'ARRAY[region, city]',
    fact_filter => 'amount < 4') WHERE node_id = 'North';
SELECT FROM hierroll.rollup('sale', 'plan', 'amount', '(area, amount)', path_to_root => 'region, city, shop', fact_filter => 'amount = 1');
SELECT FROM hierroll.rollup('sale', 'post', 'amount', path_to_root => 'region, city, shop');
-- Facts that lack the levels go by their foreign key, to any row of a node.
CREATE TABLE till (id int PRIMARY KEY, region text, city text);
CREATE TABLE receipt (till int REFERENCES till, amount int);
INSERT INTO till VALUES (1, 'North', 'Oslo'), (2, 'North', 'Oslo');
INSERT INTO receipt VALUES (1, 1), (2, 2);
SELECT node_id, total_value FROM hierroll.rollup('till', 'receipt', 'amount', path_to_root => 'region, city') ORDER BY 1;
-- Levels can also place nodes that have another id.
SELECT node_id, parent_id FROM hierroll.flatten('till', 'id', path_to_root => 'region, nullif(id, 1)') ORDER BY 1;

-- Levels of any type. Equal numbers are one node, and so are equal citexts.
SET DateStyle = ISO;
CREATE TYPE size AS ENUM ('S', 'L');
CREATE VIEW typed(day, size, sold, price, code) AS
VALUES (date '2026-01-02', 'S'::size, true, 1.50, 'a'::char(3)), ('2026-01-02', 'S', true, 1.5, 'a');
SELECT node_id, total_value FROM hierroll.rollup('typed', 'typed', '1', path_to_root => 'day, size, sold, price, code') ORDER BY 1;
SELECT node_id FROM hierroll.flatten('typed', path_to_root => 'ARRAY[10, NULL, -1, NULL]') ORDER BY 1;
CREATE EXTENSION citext SCHEMA path_ids;
CREATE VIEW cased(a, b) AS VALUES ('north'::citext, 'Oslo'::citext), ('North', 'OSLO'), ('NORTH', 'Bergen');
SELECT node_id, total_value FROM hierroll.rollup('cased', 'cased', '1', path_to_root => 'a, b') ORDER BY node_id COLLATE "C";
-- A link is a path in any type of string: 1, 1.
CREATE VIEW filed(cased, padded, plain) AS VALUES ('a/b'::citext, 'a/b'::char(6), '/a/b');
SELECT (SELECT total_value FROM hierroll.rollup('filed', 'filed', '1', 'plain', path_to_root => 'cased') WHERE node_id = 'a'),
       (SELECT total_value FROM hierroll.rollup('filed', 'filed', '1', 'plain::char(6)', path_to_root => 'padded') WHERE node_id = 'a');
CREATE EXTENSION ltree SCHEMA path_ids;
CREATE VIEW topic(path) AS VALUES ('Top.Science.Physics'::ltree);
SELECT node_id, parent_id, path FROM hierroll.flatten_as(NULL::ltree, 'topic', path_to_root => 'path') ORDER BY 1;

-- Added nodes have weight 1: Costs is 1 + 7 - (20 + 10). A node's rows must agree on its weight.
SELECT total_value FROM hierroll.rollup('post', 'post', 'amount', path_to_root => 'account', separator => ':',
    weight => $$CASE WHEN account ~ 'Car' THEN -1 ELSE 1 END$$) WHERE node_id = 'Costs';
SELECT FROM hierroll.rollup('post', 'post', 'amount', path_to_root => 'account', separator => ':', weight => 'amount');
-- A node goes by its first row, and an added one by the first below it: Fuel's 5 is before Food's 7.
SELECT node_id FROM hierroll.flatten('post', path_to_root => 'account', separator => ':', order_by => 'amount');

-- Stored, the label is the last segment, and an added node has no attributes.
CALL hierroll.create_hierarchy('shops', 'sale', path_to_root => 'region, city, shop', attributes => 'shop * 10 AS code', levels => 2);
CALL hierroll.add_measure('shops', 'sold', 'sale', 'amount');
CALL hierroll.add_measure('shops', 'planned', 'plan', 'amount');
CALL hierroll.refresh('shops');
SELECT node_id, label, level_1, level_2, code, total_value FROM shops_node JOIN shops_summary USING (node_id)
WHERE measure_type = 'sold' ORDER BY node_id COLLATE "C";
SELECT id, missing_parents, links, link_to FROM hierroll.hierarchies h JOIN hierroll.measures m ON m.hierarchy = h.name
WHERE name = 'shops' ORDER BY measure_type;
SELECT count(*) FROM hierroll.verify('shops');
SELECT * FROM hierroll.reconcile('shops', 'planned') WHERE facts > 0;
SELECT count(*) FROM hierroll.drill('shops', 'sold', 'North/(blank)');
CALL hierroll.create_hierarchy('shops', 'sale', path_to_root => 'region, city, shop', attributes => 'amount', replace => true);
CALL hierroll.refresh('shops');
CALL hierroll.drop_hierarchy('shops');

SET client_min_messages = warning;
DROP SCHEMA path_ids CASCADE;
