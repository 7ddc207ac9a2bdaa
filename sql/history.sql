-- Hierarchies with valid_during, and eliminations: worked examples and errors.
CREATE SCHEMA history;
SET search_path = history;
SET DateStyle = ISO;
SET timezone = 'Europe/Berlin';
\set SHOW_CONTEXT never

-- E is under A until 1 June, and then under B.
CREATE TABLE team (id text, parent_id text, name text, pay int, valid_from date, valid_to date);
INSERT INTO team VALUES ('Top', NULL, 'Top', 1, NULL, NULL), ('A', 'Top', 'A', 2, NULL, NULL), ('B', 'Top', 'B', 4, NULL, NULL),
                        ('E', 'A', 'Old', 8, '2025-01-01', '2025-06-01'), ('E', 'B', 'New', 16, '2025-06-01', NULL);
CREATE TABLE sale (team_id text, amount int, day date);
INSERT INTO sale VALUES ('E', 5, '2025-05-31'), ('E', 7, '2025-06-01');

CREATE FUNCTION totals(arguments text, valid_during text DEFAULT 'valid_from, valid_to', facts text DEFAULT 'sale') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE format($q$
        SELECT string_agg(node_id || ' ' || totals, ', ' ORDER BY node_id)
        FROM (SELECT node_id, string_agg(total_value::text, '/' ORDER BY group_values) AS totals
              FROM hierroll.rollup('team', %L, 'amount', 'team_id', 'id', 'parent_id', valid_during => %L, %s) GROUP BY 1) nodes$q$,
        facts, valid_during, arguments) INTO result;
    RETURN result;
END
$$;

SELECT arguments, totals(arguments) FROM (VALUES
    ($$fact_time => 'day'$$),
    ($$fact_time => 'day', as_of => 'current'$$),
    ($$fact_time => NULL$$),
    ($$fact_time => 'day', every => 'month', over_time => 'running'$$),
    ($$fact_time => 'day', every => 'month', over_time => 'running', as_of => 'fact_time'$$),
    ($$fact_time => 'day', every => 'year', as_of => 'period_end'$$),
    ($$fact_time => 'day', root => 'A'$$)) calls (arguments);

-- Any kind of range or pair gives the same, with any kind of time.
SELECT count(*) AS calls, min(totals), max(totals)
FROM unnest(ARRAY['daterange(valid_from, valid_to)', 'daterange(valid_from, valid_to - 1, ''[]'')', 'tsrange(valid_from, valid_to)',
                  'tstzrange(valid_from, valid_to)', 'valid_from::timestamptz, valid_to', 'valid_from, coalesce(valid_to, ''infinity'')',
                  'coalesce(valid_from, ''-infinity''), coalesce(valid_to::timestamp, ''9999-12-31'')']) during,
     unnest(ARRAY['day', 'day::timestamp', 'day::timestamptz', 'day::timestamptz + ''23:59:59.999999''']) time,
     totals(format('fact_time => %L', time), during);

-- In the hour that comes twice, a sale at the second 02:15 follows a move at the first 02:30.
CREATE TABLE night (team_id text, amount int, at timestamptz);
INSERT INTO night VALUES ('E', 1, '2025-10-26 02:15+02'), ('E', 2, '2025-10-26 02:15+01');
SELECT totals($$fact_time => 'at'$$, $$CASE WHEN name = 'New' THEN timestamptz '2025-10-26 02:30+02' END,
                                       CASE WHEN name = 'Old' THEN timestamptz '2025-10-26 02:30+02' END$$, 'night');

-- In the current tree, F is as it last was and G as it will first be. Their rows do not hold, so they are no facts.
INSERT INTO team VALUES ('F', 'B', 'F', 32, '2020-01-01', '2021-01-01'), ('F', 'A', 'F', 64, '2021-01-01', '2022-01-01'),
                        ('G', 'A', 'G', 128, '2999-01-01', NULL), ('G', 'B', 'G', 256, '2998-01-01', '2999-01-01');
SELECT node_id, path FROM hierroll.flatten('team', 'id', 'parent_id', valid_during => 'valid_from, valid_to', order_by => 'name');
SELECT ancestor_id FROM hierroll.ancestry('team', 'id', 'parent_id', descendant => 'E', valid_during => 'valid_from, valid_to') ORDER BY distance;
SELECT node_id, total_value FROM hierroll.rollup('team', 'team', 'pay', id => 'id', parent => 'parent_id', valid_during => 'valid_from, valid_to') ORDER BY 1;
DELETE FROM team WHERE id IN ('F', 'G');

-- A link_to that is not the id holds only while its row does.
CREATE TABLE memo (team_id text, amount int, day date);
INSERT INTO memo VALUES ('Old', 1, '2025-02-01'), ('Old', 2, '2025-07-01'), ('New', 4, '2025-07-01');
SELECT totals($$fact_time => 'day', link_to => 'name'$$, facts => 'memo');

-- A fact from before its node began counts nowhere. One whose chain was broken climbs as far as it could.
INSERT INTO sale VALUES ('E', 100, '2024-12-31');
SELECT totals($$fact_time => 'day'$$);
DELETE FROM sale WHERE amount = 100;
UPDATE team SET valid_to = '2025-05-01' WHERE id = 'A';
SELECT totals($$fact_time => 'day'$$);
SELECT totals($$fact_time => 'day', missing_parents => 'root'$$), totals($$fact_time => 'day', missing_parents => 'add'$$);

-- A and E change places, which is no loop. It is one only while both rows hold.
UPDATE team SET valid_to = '2025-06-01' WHERE id = 'A';
INSERT INTO team VALUES ('A', 'E', 'A', 0, '2025-06-01', NULL);
SELECT totals($$fact_time => 'day'$$);
UPDATE team SET valid_to = '2025-05-15' WHERE id = 'A' AND parent_id = 'Top';
UPDATE team SET valid_from = '2025-05-15' WHERE id = 'A' AND parent_id = 'E';
SELECT totals($$fact_time => 'day'$$);
DELETE FROM team WHERE id = 'A' AND parent_id = 'E';
UPDATE team SET valid_to = NULL WHERE id = 'A';

-- Ends that were meant to be included leave a gap, and the hint closes it.
UPDATE team SET valid_to = '2025-05-31' WHERE name = 'Old';
SELECT * FROM hierroll.problems('team', 'id', 'parent_id', valid_during => 'valid_from, valid_to');
SELECT count(*) FROM hierroll.problems('team', 'id', 'parent_id', valid_during => $$daterange(valid_from, valid_to, '[]')$$);
-- So it does where the ends are timestamps: a row's last day, its last second, or less.
SELECT advice, (SELECT count(*) FROM hierroll.problems('team', 'id', 'parent_id', valid_during => advice)) AS problems_left
FROM unnest(ARRAY['valid_to::timestamp', 'valid_to::timestamptz', 'valid_to + time ''23:59:59''', 'valid_to + time ''23:59:59.997''']) ends,
     hierroll.problems('team', 'id', 'parent_id', valid_during => 'valid_from, ' || ends),
     substring(detail FROM 'valid_during as (.*)\.$') advice;

-- Rows that overlap are a second parent, even long ago.
UPDATE team SET valid_to = '2025-06-10' WHERE name = 'Old';
INSERT INTO team VALUES ('B', 'A', 'B', 0, '2025-02-01', '2025-01-01');
SELECT * FROM hierroll.problems('team', 'id', 'parent_id', valid_during => 'valid_from, valid_to');
SELECT totals($$fact_time => 'day'$$);
SELECT totals($$fact_time => 'day', several_parents => true$$);

SELECT totals($$fact_time => 'day'$$, 'valid_from');
SELECT totals($$fact_time => 'day'$$, 'valid_from, name');
SELECT * FROM hierroll.flatten('team', path_to_root => 'name', valid_during => 'valid_from, valid_to');

-- Eliminations: FR and DE are under EU, and EU and US under Group.
CREATE TABLE company (id text PRIMARY KEY, parent_id text REFERENCES company, share numeric);
INSERT INTO company VALUES ('Group', NULL, NULL), ('EU', 'Group', 0.5), ('US', 'Group', 1), ('FR', 'EU', 0.8), ('DE', 'EU', 1);
CREATE TABLE revenue (seller text, buyer text, amount numeric, day date);
INSERT INTO revenue VALUES ('FR', NULL, 100), ('FR', 'DE', 30), ('FR', 'US', 10), ('US', NULL, 50);
CREATE FUNCTION eliminated(arguments text) RETURNS TABLE (node text, own numeric, child numeric, total numeric) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format($q$SELECT node_id, node_value, child_value, total_value
                                   FROM hierroll.rollup('company', 'revenue', 'amount', counterparty => 'buyer', %s) ORDER BY 1$q$, arguments);
END
$$;
SELECT * FROM eliminated($$links => 'seller'$$);
SELECT * FROM eliminated($$links => 'seller', weight => 'share'$$);
SELECT * FROM eliminated($$links => 'seller', aggregate => 'count', root => 'EU'$$);

-- What a parent sells to its own branch is gone at the parent. An unknown buyer is external.
INSERT INTO revenue VALUES ('EU', 'FR', 1000), ('DE', 'DE', 'NaN'), ('DE', 'CH', 2), ('US', 'FR', 'Infinity');
SELECT * FROM eliminated($$links => 'seller'$$);
SELECT * FROM eliminated($$links => 'seller', weight => 'share', unplaced => 'ignore'$$);
DELETE FROM revenue WHERE amount IN (1000, 'NaN', 2, 'Infinity');

-- Ownership and elimination are those of the fact's day: FR is 80% EU's until July, and then wholly the Group's.
CREATE TABLE holding (child text, parent text, share numeric, during daterange);
INSERT INTO holding SELECT id, parent_id, share, CASE WHEN id = 'FR' THEN daterange(NULL, '2025-07-01') END FROM company WHERE id <> 'Group';
INSERT INTO holding VALUES ('FR', 'Group', 1, daterange('2025-07-01', NULL));
UPDATE revenue SET day = '2025-06-30';
INSERT INTO revenue SELECT seller, buyer, amount, day + 1 FROM revenue;
SELECT * FROM eliminated($$links => 'seller', weight => 'share', edges => 'holding', edge_child => 'child', edge_parent => 'parent',
                           valid_during => 'during', fact_time => 'day'$$);

SELECT * FROM eliminated($$links => 'seller, buyer'$$);
SELECT * FROM eliminated($$links => 'ARRAY[seller]'$$);
SELECT * FROM eliminated($$links => 'seller', aggregate => 'max'$$);
SELECT * FROM eliminated($$links => 'seller', several_parents => true$$);
SELECT * FROM eliminated($$links => 'seller', fact_id => 'amount'$$);
SELECT * FROM hierroll.rollup('company', 'revenue', 'amount', 'left(seller, 0)', link_to => 'left(id, 0)', counterparty => 'left(buyer, 0)');
SELECT * FROM hierroll.rollup('company', 'revenue', 'amount', 'seller', counterparty => 'day');

SET client_min_messages = warning;
DROP SCHEMA history CASCADE;
