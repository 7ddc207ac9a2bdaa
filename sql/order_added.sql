-- An added node goes by the first row below it, and a path with several rows by the first of them.
CREATE SCHEMA order_added;
SET search_path = order_added;
\pset format unaligned
\pset tuples_only on

-- Costs has the rows 4 and 9 and lower ones beneath it, but goes by its own. Assets and Car are added.
CREATE TABLE post (account text, line int, note text DEFAULT 'given');
INSERT INTO post VALUES ('Costs', 9), ('Costs:Food', 2), ('Costs:Car:Fuel', 8), ('Costs:Car:Fuel:Tax', 1), ('Costs', 4),
                        ('Assets:Cash', 7), ('Assets:Bank', 6), ('Assets:Cash', 5), ('Sales', 3);
CREATE FUNCTION outline(order_by text) RETURNS text
RETURN (SELECT string_agg(split_part(node_id, ':', -1), ' ' ORDER BY ordinality)
        FROM hierroll.rollup('post', 'post', 'line', path_to_root => 'account', separator => ':', order_by => order_by) WITH ORDINALITY);
SELECT outline('line') = 'Sales Costs Car Fuel Tax Food Assets Cash Bank';
SELECT outline('line DESC') = 'Costs Car Fuel Tax Food Assets Cash Bank Sales';

-- A tie goes by the added node's own id, though "a b" comes before "a:z".
TRUNCATE post;
INSERT INTO post VALUES ('a b', 1), ('a:z', 1);
SELECT outline('line') = 'a z a b';

-- Stored, an added node has its place, its last segment as a label, and no attributes.
INSERT INTO post VALUES ('b:y:x', 0);
CALL hierroll.create_hierarchy('books', 'post', path_to_root => 'account', separator => ':', order_by => 'line', levels => 3,
                               attributes => 'note', pad_levels => true, label_separator => ' > ');
CALL hierroll.refresh('books');
SELECT node_id, label, label_path, level_3, note FROM books_node ORDER BY sort_order;
SELECT count(*) FROM hierroll.verify('books');
CALL hierroll.drop_hierarchy('books');

-- Random level columns, against the least line of each prefix that has no row of its own.
CREATE TABLE sheet (a int, b int, c int, line int);
CREATE FUNCTION agrees(seed int) RETURNS boolean LANGUAGE sql AS $$
    SELECT setseed(seed / 100.0);
    TRUNCATE sheet;
    INSERT INTO sheet SELECT floor(random() * 5), CASE WHEN i % 17 > 0 THEN floor(random() * 4) END,
                             CASE WHEN i % 17 > 2 THEN floor(random() * 3) END, floor(random() * 20) FROM generate_series(1, 10 * seed) i;
    WITH prefix AS (
        SELECT array_to_string(path[:length], '/') AS id, coalesce(min(line) FILTER (WHERE length = cardinality(path)), min(line)) AS line
        FROM sheet, array_remove(ARRAY[a, b, c], NULL) path, generate_series(1, cardinality(path)) length GROUP BY 1
    ), ranked AS (
        SELECT id, row_number() OVER (ORDER BY line, id) AS rank FROM prefix
    )
    SELECT ARRAY(SELECT node_id FROM hierroll.flatten('sheet', path_to_root => 'a, b, c', order_by => 'line'))
         = ARRAY(SELECT id FROM ranked n ORDER BY ARRAY(SELECT rank FROM ranked p WHERE starts_with(n.id, p.id) ORDER BY length(p.id)));
$$;
SELECT count(*) FILTER (WHERE agrees(seed)) FROM generate_series(1, 25) seed;

SET client_min_messages = error;
DROP SCHEMA order_added CASCADE;
