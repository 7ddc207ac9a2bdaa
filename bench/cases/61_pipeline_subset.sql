-- A hundred customers of many, with their rows in five tables, against the INSERT ... SELECTs that one would write instead.
CALL bench.section('Definitions and pipelines');
CREATE SCHEMA origin;
CREATE SCHEMA by_hand;
CREATE SCHEMA piped;

-- Each table has `times` rows for each customer.
CREATE TABLE origin.below (position, name, parent, times) AS
VALUES (1, 'address', 'customer', 1), (2, 'ticket', 'customer', 1), (3, 'orders', 'customer', 2), (4, 'payment', 'orders', 2), (5, 'line', 'orders', 4);
CREATE TABLE origin.customer AS
SELECT i AS id, 'C' || i AS ext, md5(i::text) AS name, i % (:nodes / 100) AS district FROM generate_series(1, :nodes) i;
ALTER TABLE origin.customer ADD PRIMARY KEY (id);
CREATE INDEX ON origin.customer (district);
VACUUM (FREEZE, ANALYZE) origin.customer;
SELECT format($$CREATE TABLE origin.%s AS SELECT i AS id, 'R' || i AS ext, 'name' AS name, 1 + i %% %s AS up FROM generate_series(1, %s) i$$,
              b.name, :nodes * coalesce(p.times, 1), :nodes * b.times),
       format('ALTER TABLE origin.%s ADD PRIMARY KEY (id)', b.name), format('CREATE INDEX ON origin.%s (up)', b.name),
       format('VACUUM (FREEZE, ANALYZE) origin.%s', b.name)
FROM origin.below b LEFT JOIN origin.below p ON p.name = b.parent ORDER BY b.position \gexec
CREATE TABLE by_hand.customer (id serial PRIMARY KEY, ext text NOT NULL UNIQUE, name text, district int);
CREATE TABLE piped.customer (id serial PRIMARY KEY, ext text NOT NULL UNIQUE, name text, district int);
SELECT format('CREATE TABLE %1$s.%2$s (id serial PRIMARY KEY, ext text NOT NULL UNIQUE, name text, up int REFERENCES %1$s.%3$s)', s, name, parent)
FROM origin.below, unnest('{by_hand,piped}'::text[]) s ORDER BY position \gexec

CALL hierroll.create_pipeline('origin.subset', 'origin', 'piped');
CALL hierroll.add_object('origin.subset', 'customer', 'ext', criteria => 'district = 7', cascade_criteria => true, with_children => true);
CALL hierroll.build_pipeline('origin.subset');

SELECT 'INSERT INTO by_hand.customer (ext, name, district) SELECT ext, name, district FROM origin.customer WHERE district = 7; '
       || string_agg(format('INSERT INTO by_hand.%1$s (ext, name, up) SELECT s.ext, s.name, t.id FROM origin.%1$s s '
                            'JOIN origin.%2$s p ON p.id = s.up JOIN by_hand.%2$s t ON t.ext = p.ext %3$s.district = 7', name, parent,
                            CASE parent WHEN 'orders' THEN 'JOIN origin.customer c ON c.id = p.up WHERE c' ELSE 'WHERE p' END), '; ' ORDER BY position) AS by_hand,
       'SELECT sum(hashtext(pair)) FROM ('
       || string_agg(format('SELECT c.ext || p.ext AS pair FROM %%1$s.%s c JOIN %%1$s.%s p ON p.id = c.up', name, parent), ' UNION ALL ')
       || ') pairs' AS checksum
FROM origin.below \gset

CALL bench.time('pipeline of 100 customers and their rows in five tables', $$CALL hierroll.run_pipeline('origin.subset')$$,
                before => 'TRUNCATE piped.customer CASCADE', sql => :'by_hand', before_sql => 'TRUNCATE by_hand.customer CASCADE');
CALL bench.report('pipeline of 100 customers and their rows in five tables', against => 'SQL', at_most => 3);
CALL bench.agree('subset', format(:'checksum', 'piped'), format(:'checksum', 'by_hand'));

CALL hierroll.drop_pipeline('origin.subset');
DROP SCHEMA origin, by_hand, piped CASCADE;
