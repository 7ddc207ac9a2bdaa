-- Users' views, policies and functions on our functions, and a revoked right.
\if :old
CREATE ROLE function_user;
CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
CREATE TABLE fact (node int REFERENCES node, amount int);
INSERT INTO node VALUES (1, NULL), (2, 1), (3, 2);
INSERT INTO fact VALUES (1, 1), (2, 10), (3, 100);

CREATE VIEW flat AS SELECT * FROM hierroll.flatten('node', several_parents => true);
CREATE VIEW typed_flat AS SELECT * FROM hierroll.flatten_as(NULL::int, 'node', 'id', 'parent', true);
CREATE VIEW pairs AS SELECT * FROM hierroll.ancestry_as(NULL::int, 'node', descendant => '3');
CREATE VIEW faults AS SELECT * FROM hierroll.problems('node', node_filter => 'id <> 2');
CREATE VIEW every_argument AS SELECT * FROM hierroll.rollup(
    'node', 'fact', 'amount', 'node', 'id', 'parent', NULL, 'sum', 'amount > 1', NULL, NULL, NULL,
    NULL, '/', NULL, NULL, NULL, NULL, NULL, false);
CREATE MATERIALIZED VIEW totals AS SELECT * FROM hierroll.rollup_as(NULL::int, 'public.node', 'public.fact', 'amount');
CREATE FUNCTION total_of(wanted int) RETURNS numeric STABLE
RETURN (SELECT total_value FROM hierroll.rollup('node', 'fact', 'amount') WHERE node_id = wanted::text);

CREATE TABLE note AS SELECT id FROM node;
ALTER TABLE note ENABLE ROW LEVEL SECURITY;
CREATE POLICY branch ON note USING (id::text IN (SELECT descendant_id FROM hierroll.ancestry('node', ancestor => '2')));
GRANT SELECT ON node, note TO function_user;
\elif :between
-- This comes after the first dump, which would name the function by its old arguments.
REVOKE EXECUTE ON FUNCTION hierroll.rollup FROM PUBLIC;
\endif

REFRESH MATERIALIZED VIEW totals;
CALL test.expect('SELECT node_id, path FROM flat ORDER BY 1', '1,"" 2,/1 3,/2/1');
CALL test.expect('SELECT cardinality(ancestors) FROM typed_flat ORDER BY node_id', '1 2 3');
CALL test.expect('SELECT ancestor_id FROM pairs ORDER BY 1', '1 2');
CALL test.expect('SELECT node_id FROM faults', '3');
CALL test.expect('SELECT total_value FROM every_argument ORDER BY node_id', '110 110 100');
CALL test.expect('SELECT total_value FROM totals ORDER BY node_id', '111 110 100');
CALL test.expect('SELECT total_of(2)', '110');

SET ROLE function_user;
CALL test.expect('TABLE note', '3');
\if :updated
CALL test.expect_error($$SELECT FROM hierroll.rollup('node', 'fact')$$, 'permission denied for function rollup');
\endif
