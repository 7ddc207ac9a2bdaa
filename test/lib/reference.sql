-- The manual's definitions in plain SQL, and a seeded generator of hierarchies to try them on.
-- Slow and obvious on purpose. Ids are integers here; tests map them to other types.
\i test/lib/random.sql

CREATE TABLE node (id int, record int);
CREATE TABLE edge (child int, parent int, weight numeric);
CREATE TABLE fact (id int, a int, b int, c int, amount numeric, customer int, region text);

-- Style 0 is money; each further style adds something that the fast path cannot hold.
CREATE FUNCTION random_amount(style int) RETURNS numeric RETURN
    CASE WHEN random() < 0.1 THEN NULL
         WHEN style >= 4 AND random() < 0.03 THEN (ARRAY['NaN', 'Infinity', '-Infinity'])[pick(3)]::numeric
         WHEN style >= 3 AND random() < 0.2 THEN (pick(2000) - 1000) * (ARRAY[1e24, 1e40, 1e-22, 1e-70])[pick(4)]
         WHEN style >= 2 AND random() < 0.3 THEN 9223372036854775807::numeric * (pick(5) - 3) + pick(9)
         WHEN style >= 1 THEN round((pick(2000000) - 1000000) / 997.0, pick(10) - 1)
         ELSE round((pick(20000) - 5000) / 100.0, 2) END;

-- `reach` is how far back a parent may be, so a small one makes the hierarchy deep.
CREATE PROCEDURE generate(seed int, nodes int, facts int, several_parents boolean) LANGUAGE plpgsql AS $$
DECLARE
    reach int := (ARRAY[2, 5, nodes])[1 + seed % 3];
    broken boolean := seed % 4 < 2;
BEGIN
    PERFORM setseed(1.0 / seed);
    DELETE FROM node;
    DELETE FROM edge;
    DELETE FROM fact;
    INSERT INTO node SELECT i, CASE WHEN random() < 0.9 THEN pick(nodes) END FROM generate_series(1, nodes) i ORDER BY random();
    INSERT INTO edge
    SELECT DISTINCT ON (child, parent) child, parent, (ARRAY[1, 1, -1, 0, 0.6, 4, 0.125])[pick(7)]
    FROM (SELECT i AS child,
                 CASE WHEN broken AND random() < 0.05 THEN nodes + pick(3)
                      WHEN broken AND random() < 0.3 THEN i + pick(2)
                      ELSE i - pick(least(reach, i - 1)) END AS parent
          FROM generate_series(2, nodes) i, generate_series(1, 3) nth
          WHERE random() + 0 * i < CASE WHEN nth = 1 THEN 0.95 WHEN several_parents THEN 0.15 ELSE 0 END) e
    WHERE child <> parent;
    INSERT INTO fact
    SELECT i, pick(nodes + 1), CASE WHEN random() < 0.5 THEN pick(nodes) END, CASE WHEN random() < 0.2 THEN pick(nodes) END,
           random_amount(seed % 5), nullif(pick(8), 8), (ARRAY['east', 'west', NULL])[pick(3)]
    FROM generate_series(1, facts) i;
    ANALYZE node, edge, fact;
END
$$;

CREATE VIEW on_loop AS
WITH RECURSIVE up(id, above) AS (
    SELECT child, parent FROM edge
    UNION
    SELECT up.id, edge.parent FROM up JOIN edge ON edge.child = up.above
)
SELECT id FROM up WHERE id = above;

CREATE VIEW passable AS
SELECT * FROM edge
WHERE parent IN (SELECT id FROM node) AND parent NOT IN (TABLE on_loop) AND child NOT IN (TABLE on_loop);

-- Each node with itself too.
CREATE VIEW true_ancestry AS
WITH RECURSIVE step AS MATERIALIZED (TABLE passable), up(ancestor_id, descendant_id, distance) AS (
    SELECT id, id, 0 FROM node
    UNION
    SELECT step.parent, up.descendant_id, up.distance + 1 FROM up JOIN step ON step.child = up.ancestor_id
)
SELECT ancestor_id, descendant_id, min(distance) AS distance FROM up GROUP BY 1, 2;

CREATE VIEW true_status AS
SELECT descendant_id AS node_id,
       CASE WHEN bool_or(ancestor_id NOT IN (SELECT child FROM edge)) THEN 'ok'
            WHEN bool_or(ancestor_id IN (SELECT child FROM edge WHERE parent IN (TABLE on_loop))) THEN 'cycle'
            ELSE 'orphan' END AS status
FROM true_ancestry GROUP BY 1;

-- Every way up from every node, however far it goes, with the product of its weights.
CREATE VIEW route AS
WITH RECURSIVE step AS MATERIALIZED (TABLE passable), up(node_id, top, ancestors, weight) AS (
    SELECT id, id, ARRAY[]::int[], 1::numeric FROM node
    UNION ALL
    SELECT up.node_id, step.parent, up.ancestors || step.parent, up.weight * step.weight
    FROM up JOIN step ON step.child = up.top
)
TABLE up;

CREATE VIEW true_flatten AS
SELECT node_id, ancestors, coalesce('/' || nullif(array_to_string(ancestors, '/'), ''), '') AS path,
       cardinality(ancestors) AS depth, top AS root_id, node_id NOT IN (SELECT parent FROM edge) AS is_leaf, 'ok' AS status
FROM route WHERE top NOT IN (SELECT child FROM edge)
UNION ALL
SELECT node_id, NULL, NULL, NULL, NULL, node_id NOT IN (SELECT parent FROM edge), status FROM true_status WHERE status <> 'ok';

-- The query for a rollup's rows. `linked` is a condition on a fact f and a node n.
CREATE FUNCTION true_rollup(aggregate text, linked text, grouped boolean) RETURNS text RETURN format($$
    WITH link AS MATERIALIZED (SELECT f.id AS fact_id, n.id AS node_id FROM fact f JOIN node n ON %2$s),
    member AS (
        SELECT ancestor_id AS node_id, fact_id, bool_or(distance = 0) AS own
        FROM link JOIN true_ancestry ON descendant_id = link.node_id GROUP BY 1, 2)
    SELECT n.id, %3$s, CASE WHEN n.id NOT IN (TABLE on_loop) THEN %4$s END,
           CASE WHEN n.id NOT IN (TABLE on_loop) THEN %5$s END, %6$s
    FROM node n %1$s JOIN (member JOIN fact f ON f.id = fact_id) ON node_id = n.id
    GROUP BY 1, 5$$,
    CASE WHEN grouped THEN 'INNER' ELSE 'LEFT' END, linked,
    format(aggregate, 'FILTER (WHERE own)'), format(aggregate, 'FILTER (WHERE NOT own)'), format(aggregate, ''),
    CASE WHEN grouped THEN 'ARRAY[region]' ELSE 'NULL::text[]' END);

-- An average must have the same digits; other results need only be equal.
CREATE TABLE aggregate AS
SELECT * FROM (VALUES ('sum', 'amount', 'coalesce(sum(amount) %s, 0)', 'numeric'),
                      ('count', 'amount', 'count(amount) %s', 'text'),
                      ('count', NULL, 'count(f.id) %s', 'text'),
                      ('min', 'amount', 'min(amount) %s', 'numeric'),
                      ('max', 'amount', 'max(amount) %s', 'numeric'),
                      ('avg', 'amount', 'avg(amount) %s', 'text'),
                      ('count_distinct', 'customer', 'count(DISTINCT customer) %s', 'text'),
                      ('count_distinct', 'amount', 'count(DISTINCT amount) %s', 'text')) a(name, value, sql, compared_as);

CREATE TABLE compared (what text, rows bigint);

-- Raises an error with a row that only one of the queries gives.
CREATE PROCEDURE compare(what text, ours text, expected text) LANGUAGE plpgsql AS $$
DECLARE
    difference text;
    rows bigint;
BEGIN
    EXECUTE format($q$
        WITH ours AS MATERIALIZED (%s), expected AS MATERIALIZED (%s)
        SELECT coalesce((SELECT 'extra ' || d::text FROM (TABLE ours EXCEPT ALL TABLE expected) d LIMIT 1), '') ||
               coalesce((SELECT ' missing ' || d::text FROM (TABLE expected EXCEPT ALL TABLE ours) d LIMIT 1), ''),
               (SELECT count(*) FROM expected)$q$, ours, expected) INTO difference, rows;
    IF difference <> '' THEN
        RAISE EXCEPTION '%: %', what, difference USING DETAIL = ours;
    END IF;
    INSERT INTO compared VALUES (split_part(what, ',', 1), rows);
END
$$;

-- `arguments` completes a call of rollup on these tables, or on views of them.
CREATE PROCEDURE compare_rollups(what text, arguments text, linked text, grouped boolean) LANGUAGE plpgsql AS $$
DECLARE
    a aggregate;
    shown text;
BEGIN
    FOR a IN TABLE aggregate LOOP
        shown := format('SELECT id, own::%1$s, child::%1$s, total::%1$s, groups FROM (%%s) r(id, own, child, total, groups)', a.compared_as);
        CALL compare(format('%s, %s', what, a.name),
            format(shown, format('SELECT node_id, node_value, child_value, total_value, group_values
                                  FROM hierroll.rollup_as(NULL::int, %s, value => %L, aggregate => %L, group_by => %L)',
                                 arguments, a.value, a.name, CASE WHEN grouped THEN 'region' END)),
            format(shown, true_rollup(a.sql, linked, grouped)));
    END LOOP;
END
$$;

CREATE VIEW node_with_parent AS SELECT id, record, parent, weight FROM node LEFT JOIN edge ON child = id;

-- The facts as a junction table would hold them: a row for each link.
CREATE VIEW fact_link AS SELECT fact.*, link FROM fact, unnest(ARRAY[a, b, c]) link;

-- One of each kind of linking, picked by the seed.
CREATE PROCEDURE compare_some_rollups(seed int, facts text, several_parents boolean) LANGUAGE plpgsql AS $$
DECLARE
    shape text := format(CASE WHEN seed % 7 < 4
        THEN $s$nodes => 'node_with_parent', id => 'id', parent => 'parent', several_parents => %L$s$
        ELSE $s$nodes => 'node', id => 'id', edges => 'edge', edge_child => 'child', edge_parent => 'parent', several_parents => %L$s$
        END, several_parents);
    way record;
BEGIN
    SELECT * INTO way FROM (VALUES
        (0, 'one link', facts, $s$links => 'a'$s$, 'n.id = f.a'),
        (1, 'two links', facts, $s$links => 'a, b'$s$, 'n.id IN (f.a, f.b)'),
        (2, 'three links and a filter', facts, $s$links => 'a, b, c', fact_filter => 'id % 3 > 0'$s$, 'n.id IN (f.a, f.b, f.c) AND f.id % 3 > 0'),
        (3, 'shared records', facts, $s$links => 'a', link_to => 'record'$s$, 'n.record = f.a'),
        (4, 'paired links', facts, $s$links => 'a, b', link_to => 'id, record'$s$, 'n.id = f.a OR n.record = f.b'),
        (5, 'junction table', 'fact_link', $s$links => 'link', fact_id => 'id'$s$, 'n.id IN (f.a, f.b, f.c)')
    ) w(number, name, source, arguments, linked) WHERE number = seed % 11 % 6;
    CALL compare_rollups(format('%s, seed %s', way.name, seed), format('%s, facts => %L, %s', shape, way.source, way.arguments), way.linked, seed % 13 < 5);
END
$$;
