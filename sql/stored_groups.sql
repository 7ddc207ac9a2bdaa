-- Rows are matched by group, with NULLs in any of the columns, in shares and in incremental refreshes.
CREATE SCHEMA stored_groups;
SET search_path = stored_groups;
\set ECHO none
\i test/lib/plans.sql
\i test/lib/tracking.sql
\set ECHO all

CREATE TYPE pair AS (x int, y int);
CREATE TABLE node AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 2)) v (id, parent);
CREATE TABLE fact (node int, amount int, a int, b varchar(1), c pair, d int[]);
CREATE VIEW combination AS
SELECT a, b, c, d, row_number() OVER (ORDER BY a, b, c, d) AS size
FROM (VALUES (1), (NULL)) a (a), (VALUES ('x'), (NULL)) b (b),
     (VALUES (ROW(NULL, NULL)::pair), (NULL)) c (c), (VALUES ('{}'::int[]), (NULL)) d (d);
CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node', group_by => 'a, b, c, d');
CALL hierroll.track_changes('org');
SELECT refreshed();

-- In each of the 16 groups the totals are 4, 2 and 1 times its size.
INSERT INTO fact SELECT id, size, a, b, c, d FROM node, combination;
SELECT refreshed();
INSERT INTO fact SELECT 1, size, a, b, c, d FROM combination;
SELECT refreshed();
SELECT node_id, share_of_parent::float8, share_of_root::float8, count(*) FROM org_m_report GROUP BY 1, 2, 3 ORDER BY 1;

-- A share is one look-up, however many groups a node has. The state table follows the new groups.
CALL hierroll.add_measure('org', 'm', 'fact', 'amount', 'node', group_by => 'b, a', replace => true);
SELECT * FROM org_m_tally;
INSERT INTO fact (node, amount, a) SELECT 3, 1, i FROM generate_series(2, 1000) i;
CALL hierroll.refresh('org');
BEGIN;
SELECT rows_read('org_m') AS before \gset
SELECT count(share_of_parent) FROM org_m_report WHERE node_id = 3;
SELECT rows_read('org_m') - :before < 10000 AS linear;
COMMIT;

CALL hierroll.drop_hierarchy('org');
SET client_min_messages = warning;
DROP SCHEMA stored_groups CASCADE;
