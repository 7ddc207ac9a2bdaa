-- Hierarchy nodes, and the rollup done the long way.
CREATE SCHEMA definition_hierarchies;
SET search_path = definition_hierarchies;
\set ECHO none
\i test/lib/dpe.sql
\i examples/dreamhouse.sql
\i examples/dreamhouse_rollup.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

CREATE VIEW differences AS
SELECT count(*) AS nodes,
       count(*) FILTER (WHERE (s.node_value, s.child_value, s.total_value) IS DISTINCT FROM (r.node_value, r.child_value, r.total_value))
FROM node_summary s
FULL JOIN hierroll.rollup('hierarchy_node', 'opportunity', 'amount', 'account_id, contact_id', link_to => 'reference_id',
                          path_to_root => 'path_to_root') r USING (node_id);
SELECT * FROM node_summary ORDER BY 1;
TABLE differences;

-- The same on a random tree whose ids are prefixes of each other, and whose nodes share records.
SELECT setseed(0.6);
TRUNCATE hierarchy_node, opportunity, account, contact, node_summary;
INSERT INTO account SELECT 'A' || i FROM generate_series(0, 40) i;
INSERT INTO contact SELECT 'C' || i FROM generate_series(0, 40) i;
CREATE TABLE edge AS SELECT i AS id, floor(random() * i)::int AS parent FROM generate_series(1, 120) i;
INSERT INTO hierarchy_node
WITH RECURSIVE t (id, path) AS (VALUES (0, '/0') UNION ALL SELECT e.id, t.path || '/' || e.id FROM t JOIN edge e ON e.parent = t.id)
SELECT id, NULL, 'H1', (ARRAY['A', 'C'])[1 + id % 2] || (random() * 40)::int, path FROM t;
INSERT INTO opportunity
SELECT i, 'A' || (random() * 50)::int, CASE WHEN random() < 0.5 THEN 'C' || (random() * 40)::int END, random() * 200 - 50
FROM generate_series(1, 300) i;
CALL hierroll.run_definition('dreamhouse_rollup');
TABLE differences;
CALL hierroll.drop_definition('dreamhouse_rollup');

-- Paths. 4 is an orphan, 5 and 6 are a loop, 3 has two rows, and one row has no id.
CREATE TABLE unit (id int, parent_id bigint, amount numeric, owner text, share numeric);
INSERT INTO unit VALUES (1, NULL, 1, 'ann'), (2, 1, 10, 'bob'), (3, 2, 100, 'ann'), (3, 2, 1000, NULL), (30, 1, NULL, 'cy'),
                        (4, 99, 7, NULL), (5, 6, 7, NULL), (6, 5, 7, NULL), (NULL, 1, 7, NULL);
SELECT source('U', 'Unit', 'Id Text, ParentId Text, Amount Numeric, Owner Text, Share Numeric') AS units,
       node('hierarchyPaths', 'H', '{"sourceName": "U", "selfFieldName": "Id", "parentFieldName": "ParentId",
                                     "hierarchyFieldName": "Path"}') AS tree \gset
SELECT define(:'units', :'tree'), rows_of('H', 'Id Path');
SELECT define(:'units', :'tree'::jsonb + '{"isSelfFieldValueIncluded": true}'), rows_of('H', 'Id Path');
DELETE FROM unit WHERE id IN (4, 5, 6);

-- Totals are over a node's own rows and all below it.
SELECT define(:'units', :'tree'::jsonb + jsonb_build_object('isAggregationRequired', true, 'aggregateFields',
           items('Sum Amount Sum, Min Amount Min, Max Amount Max, Count Owner Owned, Unique Owner Owners',
                 'aggregateFunction', 'sourceFieldName', 'alias') ||
           items('Count * Rows, Avg Amount Avg', 'aggregateFunction', 'aggregationFieldName', 'aggregateFieldAliasName')));
SELECT rows_of('H', 'Id Sum Min Max Owned Owners Rows');
SELECT (r ->> 'Avg')::numeric = 1111 / 4.0 FROM hierroll.preview('d', 'H') r WHERE r ->> 'Id' = '1';

-- With percentages a node may have several parents: 3 passes 60 to 2 and 40 to 30, and 2 passes half of its 70 on.
TRUNCATE unit;
SELECT count(*) FROM hierroll.preview('d', 'H');
INSERT INTO unit VALUES (1, NULL, 1, NULL, NULL), (2, 1, 10, NULL, 50), (30, 1, 0, NULL, NULL),
                        (3, 2, 100, NULL, 60), (3, 30, 100, NULL, 40);
SELECT rows_of('H', 'Id Path');
SELECT define(:'units', :'tree'::jsonb + '{"rollupPercentageFieldName": "Share",
           "aggregateFields": [{"aggregateFunction": "Sum", "sourceFieldName": "Amount", "alias": "Sum"}]}',
              formula('X', 'H', 'Total Text TEXT({Sum})')), rows_of('X', 'Id Path Total');

-- A node that is also a root keeps one row for each of its own.
INSERT INTO unit VALUES (3, NULL, 100, NULL, NULL);
SELECT rows_of('X', 'Id Path');

-- Row numbers, LAG and a path make a list of each group's values, as Salesforce's own templates do.
SELECT define(source('R', 'Role', 'Id Text, Name Text, ParentId Text'), filter('F', 'R', 'ParentId Equals 10'),
              formula('Chain', 'F', 'Before Text LAG({Name})', 'After Text LEAD({Name})')
              + '{"transformationType": "ComputeRelative", "orderBy": {"name": "Id", "orderType": "Descending"}}',
              node('hierarchyPaths', 'H', '{"sourceName": "Chain", "selfFieldName": "Name", "parentFieldName": "Before",
                                            "hierarchyFieldName": "Path", "isSelfFieldValueIncluded": true}'),
              filter('Last', 'H', 'After IsNull'), formula('X', 'Last', 'List Text SUBSTITUTE(SUBSTR({Path}, 2), "\\", ";")')),
       rows_of('X', 'List');
SELECT hierroll.definition_sql('d', 'X') AS query \gset
SELECT "List" FROM (:query) x;

-- Groups may share values, and a list may repeat one. Each still gets its own, also past another node.
CREATE TABLE licence (holder text, n int, state text);
INSERT INTO licence VALUES ('a', 1, 'NY'), ('a', 2, 'TX'), ('a', 3, 'NY'), ('b', 1, 'CA'), ('b', 2, 'TX'), ('b', 3, 'TX'),
                           ('c', 1, 'TX'), ('c', 2, NULL), ('c', 3, 'CA');
SELECT define(source('L', 'Licence', 'Holder Text, N Numeric, State Text'),
              formula('Chain', 'L', 'Before Text LAG({State})')
              + '{"transformationType": "ComputeRelative", "partitionBy": "Holder", "orderBy": {"name": "N"}}',
              node('hierarchyPaths', 'H', '{"sourceName": "Chain", "selfFieldName": "State", "parentFieldName": "Before",
                                            "hierarchyFieldName": "Path", "isSelfFieldValueIncluded": true}'),
              node('hierarchyPaths', 'Above', '{"sourceName": "H", "selfFieldName": "State", "parentFieldName": "Before",
                                                "hierarchyFieldName": "Above"}'),
              formula('Plain', 'L', 'Before Text null'), appended('Both', '{Chain,Plain}'));
SELECT rows_of('Above', 'Holder N Path');
SELECT rows_of('Above', 'Holder N Above');
SELECT string_agg(key, ' ' ORDER BY key) FROM hierroll.preview('d', 'Above', row_limit => 1) r, jsonb_object_keys(r) key;
SELECT count(*) FROM hierroll.preview('d', 'Both');

-- Totals without a path do not walk the 2^39 routes. Each of 40 levels has two nodes of 1, which pass half to each above.
TRUNCATE unit;
INSERT INTO unit SELECT 2 * level + side, CASE WHEN level > 1 THEN 2 * level - 2 + above END, 1, NULL, 50
FROM generate_series(1, 40) level, generate_series(0, 1) side, generate_series(0, 1) above WHERE level > 1 OR above = 0;
INSERT INTO unit VALUES (100, 99, 1, NULL, NULL);
SELECT define(:'units', :'tree'::jsonb + '{"hierarchyFieldName": null, "rollupPercentageFieldName": "Share",
           "aggregateFields": [{"aggregateFunction": "Sum", "sourceFieldName": "Amount", "alias": "Sum"}]}');
SELECT (r ->> 'Sum')::numeric = 40 FROM hierroll.preview('d', 'H', row_limit => NULL) r WHERE r ->> 'Id' = '2';

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA definition_hierarchies CASCADE;
