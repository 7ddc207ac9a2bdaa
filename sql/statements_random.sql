-- The report views' statement columns against plain SQL, through random changes and incremental refreshes.
CREATE SCHEMA statements_random;
SET search_path = statements_random;
SET client_min_messages = error;
SET jit = off;
\set ECHO none
\i test/lib/random.sql
\set ECHO all
SELECT setseed(0.41);
CREATE FUNCTION some_weight() RETURNS numeric RETURN ('{1,1,-1,-1.0,0,0.25,3}'::numeric[])[pick(7)];

-- The nodes without edges make the tables large enough to be read by index.
CREATE TABLE node AS SELECT generate_series(1, 6000) AS id;
CREATE TABLE edge AS SELECT i AS child, pick(i - 1) AS parent, some_weight() AS weight, true AS is_first FROM generate_series(3, 150) i;
INSERT INTO edge SELECT i, pick(i - 1), some_weight(), false FROM generate_series(3, 150, 4) i;
CREATE TABLE fact AS SELECT pick(150) AS a, pick(150) AS b, pick(9000) / 100.0::numeric(3) AS amount, nullif(pick(3), 1) AS kind
                     FROM generate_series(1, 300);
ALTER TABLE fact ALTER amount TYPE numeric(6, 2);
CREATE INDEX ON node (id);
CREATE INDEX ON edge (child);
CREATE INDEX ON edge (parent);
CREATE INDEX ON fact (a);
CREATE INDEX ON fact (b);
ANALYZE node, edge, fact;

DO $$
DECLARE h text;
BEGIN
    FOREACH h IN ARRAY '{tree,graph}'::text[] LOOP
        CALL hierroll.create_hierarchy(h, 'node', 'id', edges => 'edge', edge_child => 'child', edge_parent => 'parent', levels => 0,
                                       several_parents => h = 'graph', edge_filter => CASE h WHEN 'tree' THEN 'is_first' END);
        CALL hierroll.add_measure(h, 'plain', 'fact', 'amount', 'a');
        CALL hierroll.add_measure(h, 'weighted', 'fact', 'amount', 'a', weight => 'weight');
        CALL hierroll.add_measure(h, 'two links', 'fact', 'amount', 'a, b');
        CALL hierroll.add_measure(h, 'distinct', 'fact', 'b', 'a', aggregate => 'count_distinct');
        CALL hierroll.add_measure(h, 'weighted kinds', 'fact', 'amount', 'a', weight => 'weight', group_by => 'kind', target => h || '_kinds');
        CALL hierroll.add_measure(h, 'counted kinds', 'fact', links => 'a, b', aggregate => 'count', group_by => 'kind', target => h || '_kinds');
        CALL hierroll.track_changes(h);
    END LOOP;
END $$;

-- Takes the totals and parent_id as they are stored, and the weights from the edges.
CREATE FUNCTION wrong_rows(h text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE wrong bigint;
BEGIN
    EXECUTE format($q$
        WITH RECURSIVE shown AS MATERIALIZED (
            SELECT node_id, parent_id, root_id, measure_type AS m, 0 AS kind, total_value, value_to_parent, additive_value, share_of_parent, share_of_root
            FROM %1$s_report WHERE node_id <= 150
            UNION ALL
            SELECT node_id, parent_id, root_id, measure_type, coalesce(kind, 1), total_value, value_to_parent, additive_value, share_of_parent, share_of_root
            FROM %1$s_kinds_report),
        step AS (SELECT node_id, parent_id, (SELECT CASE WHEN parent_id IS NULL THEN 1 WHEN parent_id <= 150 THEN sum(weight) END FROM edge
                                             WHERE child = node_id AND parent = parent_id AND (is_first OR %1$L = 'graph')) AS weight
                 FROM %1$s_node WHERE node_id <= 150),
        route (node_id, to_root) AS (SELECT node_id, 1::numeric FROM step WHERE parent_id IS NULL
                                     UNION ALL SELECT s.node_id, to_root * weight FROM route r JOIN step s ON parent_id = r.node_id),
        weighed AS (SELECT shown.*, total_value * CASE WHEN m ^@ 'weighted' THEN weight ELSE 1 END AS passed,
                           CASE WHEN root_id IS NULL THEN NULL WHEN m ^@ 'weighted' THEN to_root ELSE 1 END AS factor
                    FROM shown JOIN step USING (node_id) LEFT JOIN route USING (node_id))
        SELECT count(*) FILTER (WHERE (n.value_to_parent, n.additive_value, round(n.share_of_parent, 9), round(n.share_of_root, 9)) IS DISTINCT FROM
                                      (n.passed, (n.total_value - coalesce(c.sum, 0)) * n.factor, round(n.passed / nullif(p.total_value, 0), 9),
                                       round(n.total_value * n.factor / nullif(r.total_value, 0), 9)))
               + count(*) FILTER (WHERE b.sum <> n.total_value) + (count(n.additive_value) < 300)::int
               + (SELECT count(*) FROM hierroll.verify(%1$L))
        FROM weighed n
        LEFT JOIN shown p ON (p.node_id, p.m, p.kind) = (n.parent_id, n.m, n.kind)
        LEFT JOIN shown r ON (r.node_id, r.m, r.kind) = (n.root_id, n.m, n.kind)
        LEFT JOIN (SELECT parent_id, m, kind, sum(passed) FROM weighed GROUP BY 1, 2, 3) c ON (c.parent_id, c.m, c.kind) = (n.node_id, n.m, n.kind)
        LEFT JOIN (SELECT root_id, m, kind, sum(additive_value) FROM shown GROUP BY 1, 2, 3) b ON (b.root_id, b.m, b.kind) = (n.node_id, n.m, n.kind)
    $q$, h) INTO wrong;
    RETURN wrong;
END $$;

-- Later rounds also make orphans and loops.
CREATE FUNCTION play(round int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    reweighted int := 2 + pick(20);
    moved int := 10 + pick(140);
BEGIN
    UPDATE edge SET weight = some_weight() WHERE child = reweighted;
    UPDATE edge SET parent = pick(moved - 1) WHERE child = moved AND is_first;
    UPDATE edge SET parent = 9999 WHERE child = 20 AND round = 5;
    UPDATE edge SET parent = 63 - child WHERE child IN (31, 32) AND is_first AND round = 6;
    INSERT INTO fact VALUES (pick(150), pick(150), pick(100), pick(2) + 1);
    CALL hierroll.refresh('tree');
    CALL hierroll.refresh('graph');
    RETURN (SELECT string_agg(mode, ', ') FROM (SELECT mode FROM hierroll.runs ORDER BY run DESC LIMIT 2) r);
END $$;
SELECT format('SELECT play(%s), wrong_rows(''tree'') AS tree, wrong_rows(''graph'') AS graph', i) FROM generate_series(1, 7) i \gexec

CALL hierroll.drop_hierarchy('tree');
CALL hierroll.drop_hierarchy('graph');
DROP SCHEMA statements_random CASCADE;
