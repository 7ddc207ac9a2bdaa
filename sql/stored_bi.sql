-- The node table and the views that BI tools read.
CREATE SCHEMA stored_bi;
SET search_path = stored_bi;
\set VERBOSITY terse
\set ECHO none
\i test/lib/plans.sql
\set ECHO all

-- A>B>C>E and A>D; an orphaned branch O>P; a loop X, Y with Z>W below it.
CREATE TABLE n (id text PRIMARY KEY, parent text);
INSERT INTO n VALUES ('A', NULL), ('B', 'A'), ('C', 'B'), ('D', 'A'), ('E', 'C'), ('O', 'gone'), ('P', 'O'),
    ('X', 'Y'), ('Y', 'X'), ('Z', 'Y'), ('W', 'Z');
CREATE TABLE f AS SELECT * FROM (VALUES ('C', 6), ('D', 2), ('B', 2)) v (node, amount);
CALL hierroll.create_hierarchy('h', 'n', parent => 'parent', levels => 3);
CALL hierroll.add_measure('h', 'm', 'f', 'amount', 'node');
CALL hierroll.refresh('h');
SELECT node_id, parent_id, label, depth, root_id, is_leaf, status, ancestors, distances, label_path, level_1, level_2, level_3 FROM h_node ORDER BY 1;
SELECT node_id, total_value, share_of_parent::float8, share_of_root::float8 FROM h_report WHERE depth >= 0 ORDER BY 1;

CREATE FUNCTION differences(bridge regclass, pairs text, OUT pair_count bigint, OUT different bigint) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('WITH s AS (SELECT ancestor_id::text, descendant_id::text, distance FROM %s), f AS (SELECT * FROM %s)
                    SELECT (SELECT count(*) FROM s), count(*) FROM ((TABLE s EXCEPT ALL TABLE f) UNION ALL (TABLE f EXCEPT ALL TABLE s)) d',
                   bridge, pairs) INTO pair_count, different;
END $$;
SELECT * FROM differences('h_ancestry', $$hierroll.ancestry('n', parent => 'parent', include_self => true)$$);

-- Several parents: 1>2>3>4>5 and 1>4. The bridge has the shortest distance.
CREATE TABLE dag AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (4, 1), (5, 4)) v (id, parent);
CALL hierroll.create_hierarchy('d', 'dag', 'id', 'parent', several_parents => true, levels => 0);
CALL hierroll.refresh('d');
SELECT ancestor_id, distance FROM d_ancestry WHERE descendant_id = 5 ORDER BY 2, 1;
SELECT * FROM differences('d_ancestry', $$hierroll.ancestry('dag', 'id', 'parent', true, several_parents => true)$$);

-- The parts of a composite key become columns.
CREATE TABLE ledger (company int, label varchar(4), parent varchar(4), PRIMARY KEY (company, label));
INSERT INTO ledger VALUES (1, '10', NULL), (1, '11', '10'), (2, '10', NULL);
CALL hierroll.create_hierarchy('l', 'ledger', parent => '(company, parent)', levels => 0);
CALL hierroll.refresh('l');
SELECT node_id, parent_id, company, id_2 FROM l_node ORDER BY 1;
SELECT hierroll.is_ancestor('l', '(1,10)', '(1,11)'), hierroll.is_ancestor('l', (2, '10'::text), (1, '11'::text));

-- Ids keep their type's equality, though its operators are off the search_path.
CREATE SCHEMA stored_bi_types;
CREATE EXTENSION citext SCHEMA stored_bi_types;
CREATE DOMAIN code AS varchar(5) NOT NULL;
CREATE TABLE mixed (id stored_bi_types.citext, parent stored_bi_types.citext, code code, parent_code varchar(5));
INSERT INTO mixed VALUES ('Top', NULL, 't', NULL), ('Leaf', 'TOP', 'l', 't');
CALL hierroll.create_hierarchy('ci', 'mixed', 'id', 'parent');
CALL hierroll.create_hierarchy('dom', 'mixed', 'code', 'parent_code');
CALL hierroll.refresh('ci');
CALL hierroll.refresh('dom');
SELECT * FROM ci_ancestry WHERE distance > 0;
SELECT * FROM dom_ancestry WHERE distance > 0;
SELECT hierroll.is_ancestor('ci', 'top', 'LEAF'), hierroll.is_ancestor('dom', 't', 'l');

-- Every column has a comment, and the views depend on nothing of the extension.
SELECT attrelid::regclass, attname FROM pg_attribute
WHERE attrelid = ANY ('{h_node,h_summary,h_ancestry,h_report}'::regclass[]) AND attnum > 0
  AND col_description(attrelid, attnum) IS NULL;
SELECT viewname FROM pg_views WHERE schemaname = 'stored_bi' AND definition LIKE '%hierroll%';

-- The bridge is read by index from either end.
CREATE TABLE big AS SELECT i::bigint AS id, i::bigint / 4 AS parent FROM generate_series(1, 20000) i;
CALL hierroll.create_hierarchy('b', 'big', 'id', 'parent', levels => 0);
CALL hierroll.refresh('b');
ANALYZE b_node;
CREATE FUNCTION scans_table(query text) RETURNS boolean VOLATILE RETURN count_in_plan(query, 'Seq Scan') > 0;
SELECT scans_table('SELECT * FROM b_ancestry WHERE ancestor_id = 300') AS by_ancestor,
       scans_table('SELECT * FROM b_ancestry WHERE descendant_id = 300') AS by_descendant,
       scans_table('SELECT a.* FROM b_node n JOIN b_ancestry a ON a.ancestor_id = n.parent_id WHERE n.node_id = 1200') AS joined,
       scans_table('SELECT * FROM b_node') AS whole;
SELECT count(*) = 1 + 4 + 16 + 64 AS subtree FROM b_ancestry WHERE ancestor_id = 300;

-- The manual's policy reads the bridge once, however many rows it guards. 301 is a peer of 300.
CREATE ROLE regress_manager;
CREATE TABLE manages AS SELECT 'regress_manager'::name AS login, 300 AS node;
ALTER TABLE big ENABLE ROW LEVEL SECURITY;
CREATE POLICY branch ON big USING (id IN (
    SELECT a.descendant_id FROM manages m JOIN b_ancestry a ON a.ancestor_id = m.node WHERE m.login = current_user));
GRANT USAGE ON SCHEMA stored_bi TO regress_manager;
GRANT SELECT ON big, manages, b_ancestry TO regress_manager;
CREATE FUNCTION bridge_reads() RETURNS jsonb VOLATILE
RETURN jsonb_path_query_first(plan_of('TABLE stored_bi.big', with_counts => true), 'strict $.** ? (@."Parent Relationship" == "SubPlan")."Actual Loops"');
SET ROLE regress_manager;
SELECT count(*), bool_or(301 IN (id, parent)) AS sees_peer, bridge_reads() FROM big;
RESET ROLE;
DROP POLICY branch ON big;

-- A chain whose lists of ancestors are too long for any b-tree.
CREATE TABLE chain AS SELECT md5(i::text)::uuid AS id, md5(NULLIF(i - 1, 0)::text)::uuid AS parent FROM generate_series(1, 600) i;
CALL hierroll.create_hierarchy('c', 'chain', 'id', 'parent');
CALL hierroll.refresh('c');
SELECT max(distance), hierroll.is_ancestor('c', md5('1')::uuid, md5('600')::uuid) FROM c_ancestry WHERE ancestor_id = md5('1')::uuid;

SET client_min_messages = warning;
DO $$ DECLARE n text; BEGIN FOREACH n IN ARRAY '{h,d,l,ci,dom,b,c}'::text[] LOOP CALL hierroll.drop_hierarchy(n); END LOOP; END $$;
DROP SCHEMA stored_bi, stored_bi_types CASCADE;
DROP ROLE regress_manager;
