-- What tracking costs an update of facts whose value is one field of a 48 kB jsonb.
CALL bench.section('Stored hierarchies');
CREATE TABLE pair (id int PRIMARY KEY, parent int REFERENCES pair);
INSERT INTO pair VALUES (1, NULL), (2, 1);
CREATE TABLE wide AS
SELECT 2 AS node, document
FROM (SELECT jsonb_build_object('v', 1, 'pad', string_agg(md5(i::text), '')) AS document
      FROM generate_series(1, 1500) i) one, generate_series(1, 1000);
CREATE TABLE untracked_wide AS TABLE wide;
CALL hierroll.create_hierarchy('wide', 'pair');
CALL hierroll.add_measure('wide', 'v', 'wide', $$(document->>'v')::int$$, 'node');
CALL hierroll.track_changes('wide');

\set work 'tracked update of 1,000 rows with a 48 kB jsonb'
CALL bench.time(:'work', 'UPDATE wide SET node = 3 - node', before => $$CALL hierroll.refresh('wide')$$,
                sql => 'UPDATE untracked_wide SET node = 3 - node');
CALL bench.report(:'work', against => 'SQL', at_most => 5);

CALL hierroll.drop_hierarchy('wide');
DROP TABLE pair, wide, untracked_wide;
