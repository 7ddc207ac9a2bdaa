-- One add_object takes the French customers and all that they need from a schema of 150 tables.
\pset format unaligned
\pset tuples_only
\set SHOW_CONTEXT never
SET client_min_messages = warning;
\set ECHO none
\i test/lib/two_schemas.sql
\set ECHO all

-- 119 tables hang below customer in a binary tree, and each points at one of 30 lookup tables.
-- In every table, the row with the tag i belongs to customer i. Only the source has foreign keys
-- to the lookup tables, and the target's ids run two ahead.
CREATE TABLE live.spec AS
SELECT n, 't' || n AS name, CASE WHEN n <= 2 THEN 'customer' ELSE 't' || (n - 1) / 2 END AS parent, 'l' || 1 + n % 30 AS lookup,
       CASE WHEN n > 59 AND n % 5 = 3 THEN 'junction' WHEN n > 59 AND n % 10 = 4 THEN 'partitioned' WHEN n > 59 AND n % 5 = 0 THEN 'bare'
            WHEN n % 5 = 1 THEN 'uuid' WHEN n % 5 = 2 THEN 'unique' ELSE 'serial' END AS style
FROM generate_series(1, 119) n;
DO $$
DECLARE
    id text := 'id int GENERATED ALWAYS AS IDENTITY';
    s record;
BEGIN
    FOR n IN 1..30 LOOP
        CALL in_both(format('CREATE TABLE l%s (%s PRIMARY KEY, tag int %s)', n, id, CASE WHEN n % 2 = 0 THEN 'UNIQUE' END));
        EXECUTE format('INSERT INTO live.l%1$s (tag) SELECT generate_series(1, 4); INSERT INTO box.l%1$s (tag) VALUES (8), (9)', n);
    END LOOP;
    CALL in_both(format('CREATE TABLE customer (%s PRIMARY KEY, tag int, country text, favourite int)', id));
    INSERT INTO live.customer (tag, country, favourite) VALUES (1, 'DE', 1), (2, 'FR', 2), (3, 'DE', 3), (4, 'FR', 4);
    INSERT INTO box.customer (tag) VALUES (8), (9);
    FOR s IN SELECT c.*, p.style = 'uuid' AS below_uuid FROM live.spec c LEFT JOIN live.spec p ON p.name = c.parent ORDER BY c.n LOOP
        CALL in_both(format('CREATE TABLE %s (tag int, up %s NOT NULL REFERENCES %s, kind int%s', s.name,
                            CASE WHEN s.below_uuid THEN 'uuid' ELSE 'int' END, s.parent,
                            CASE s.style WHEN 'junction' THEN ', PRIMARY KEY (up, kind))' WHEN 'bare' THEN ')'
                                 WHEN 'partitioned' THEN format(', %s, PRIMARY KEY (id, tag)) PARTITION BY LIST (tag);
                                                                 CREATE TABLE %2$s_rest PARTITION OF %2$s DEFAULT', id, s.name)
                                 WHEN 'uuid' THEN ', id uuid PRIMARY KEY DEFAULT gen_random_uuid())'
                                 WHEN 'unique' THEN format(', %s PRIMARY KEY, UNIQUE (tag))', id)
                                 ELSE format(', %s PRIMARY KEY)', id) END));
        EXECUTE format('INSERT INTO live.%1$s (tag, up, kind) SELECT tag, id, tag FROM live.%2$s ORDER BY tag;
                        ALTER TABLE live.%1$s ADD FOREIGN KEY (kind) REFERENCES live.%3$s', s.name, s.parent, s.lookup);
    END LOOP;
    CALL in_both('ALTER TABLE customer ADD FOREIGN KEY (favourite) REFERENCES t9');
END $$;

-- Tells each table's tags, with those of the rows that they point at.
CREATE FUNCTION contents() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    s record;
BEGIN
    FOR s IN TABLE live.spec LOOP
        RETURN QUERY EXECUTE format($q$SELECT string_agg(concat(c.tag, p.tag, l.tag), ' ' ORDER BY c.tag)
                                       FROM %s c LEFT JOIN %s p ON p.id = c.up LEFT JOIN %s l ON l.id = c.kind$q$, s.name, s.parent, s.lookup);
    END LOOP;
END $$;

CALL hierroll.add_object('p', 'customer', NULL, criteria => $$country = 'FR'$$, cascade_criteria => true,
                         with_children => true, with_parents => true);
CALL hierroll.build_pipeline('p');
SELECT style, matching_field, count(*) FROM hierroll.executables LEFT JOIN live.spec USING (name) WHERE pipeline = 'p' GROUP BY 1, 2 ORDER BY 1, 2;
SELECT source_rows, problem, count(*) FROM hierroll.validate_pipeline('p') GROUP BY 1, 2;
CALL hierroll.run_pipeline('p');
SELECT contents, count(*) FROM contents() GROUP BY 1;
SELECT c.tag, t9.tag FROM customer c LEFT JOIN t9 ON t9.id = favourite ORDER BY 1;
SELECT string_agg(line, E'\n') FROM regexp_split_to_table(hierroll.pipeline_graph('p'), '\n') line WHERE line ~ 'customer|postponed';

-- Now every table has rows, and gains one.
UPDATE live.customer SET country = 'FR' WHERE tag = 1;
CALL hierroll.run_pipeline('p');
SELECT inserted, updated, unchanged, count(*) FROM hierroll.executables WHERE pipeline = 'p' GROUP BY 1, 2, 3;
SELECT contents, count(*) FROM contents() GROUP BY 1;
DROP SCHEMA live CASCADE;
CREATE SCHEMA live;

-- A small subset goes by index, on both sides.
CALL start_again();
CALL in_both('CREATE TABLE shop (id serial PRIMARY KEY, code text UNIQUE, owner_id int REFERENCES shop);
              CREATE TABLE item (id serial PRIMARY KEY, code text UNIQUE);
              CREATE TABLE sale (id serial PRIMARY KEY, shop_id bigint, item_id int);
              INSERT INTO shop (code, owner_id) SELECT i, nullif(i / 2, 0) FROM generate_series(1, 5000) i;
              INSERT INTO item (code) SELECT generate_series(1, 5000);
              INSERT INTO sale (shop_id, item_id) SELECT i, i FROM generate_series(1, 5000) i;
              CREATE INDEX ON sale (shop_id); ANALYZE shop, item, sale');
CALL hierroll.add_reference('p', 'sale', 'shop_id', 'shop');
CALL hierroll.add_reference('p', 'sale', 'item_id', 'item');
CALL hierroll.add_object('p', 'shop', 'code', criteria => 'id IN (70, 4000)', cascade_criteria => true, with_children => true, with_parents => true);
CREATE VIEW scanned AS SELECT sum(seq_tup_read) AS rows FROM pg_stat_xact_user_tables WHERE relname IN ('shop', 'item', 'sale');
BEGIN;
TABLE scanned \gset
SELECT run();
SELECT rows - :rows FROM scanned;
COMMIT;

DROP SCHEMA live CASCADE;
DROP SCHEMA box CASCADE;
