-- An array of links stands for each of its elements, and its fact counts once at each node.
CREATE SCHEMA array_links;
SET search_path = array_links;
SET jit = off;
\pset format unaligned
\pset tuples_only on

-- 1 is above 2 and 5, and 2 above 3 and 4.
CREATE TABLE team (id int PRIMARY KEY, parent int REFERENCES team, code text, company int DEFAULT 7, share numeric DEFAULT 0.5);
INSERT INTO team VALUES (1, NULL, 'a'), (2, 1, 'b'), (3, 2, 'c'), (4, 2, 'c'), (5, 1, 'e');
CREATE TABLE task (id int, teams int[], owner int, codes varchar[], amount int);
INSERT INTO task VALUES
    (1, '{3,4}', NULL, '{c}', 1),
    (2, '{5,3,NULL,3,9}', 5, '{e,NULL,a}', 10),
    (3, '[0:1][2:3]={{2,4},{4,4}}', 1, '{{b},{b}}', 100),
    (4, '{}', 5, '{}', 1000),
    (5, NULL, NULL, NULL, 10000),
    (6, '{NULL}', NULL, '{NULL}', 100000);
CREATE FUNCTION totals(links text, link_to text DEFAULT NULL, facts regclass DEFAULT 'task') RETURNS text RETURN (
    SELECT string_agg(format('%s=%s+%s', node_id, node_value, child_value), ' ' ORDER BY node_id)
    FROM hierroll.rollup('team', facts, 'amount', links, link_to => link_to));

-- Each of these gives 1=0+111 2=100+11 3=11+0 4=101+0 5=10+0.
CREATE DOMAIN team_id AS int CHECK (VALUE > 0);
CREATE DOMAIN team_list AS team_id[];
SELECT totals(links) FROM unnest('{teams,teams::int2[],teams::int8[],teams::team_id[],teams::team_list,teams::numeric[]}'::text[]) links;
SELECT totals('teams::text[]', 'id::text'), totals('(7, teams)', '(company, id)');
SELECT totals('ARRAY(SELECT md5(t::text)::uuid FROM unnest(teams) t)', 'md5(id::text)::uuid');
SELECT totals('teams[:2], teams[3:]');

-- With a plain link: 1=100+1011, and 5=1010+0.
SELECT totals('teams, owner');
-- Two nodes have the code c: 1=10+101 2=100+1 3=1+0 4=1+0 5=10+0. Then paired with the owner.
SELECT totals('codes', 'code');
SELECT totals('owner, codes', 'id, code');
-- A key that is an array is compared whole, so only the first task matches.
SELECT totals('teams', 'ARRAY[id, id + 1]');
-- An element beyond the key's type matches nothing. A NULL in another part is no link.
SELECT totals('ARRAY[4294967299, owner]');
SELECT totals('(nullif(7, id + 6), teams)', '(company, id)');

-- Arrays that are compressed, stored out of line, and longer than a batch: 3=5050+0, and 5 has the even ones.
CREATE TABLE long_task AS
SELECT array_fill(3, ARRAY[i * 200]) || CASE WHEN i % 2 = 0 THEN 5 END AS teams, i AS amount FROM generate_series(1, 100) i;
SELECT totals('teams', facts => 'long_task'), totals('teams::text[], NULL::text', 'id::text', 'long_task');
SELECT totals('ARRAY(SELECT generate_series(10, 20 + id))');

-- With a weight, an array may name just one node, however often: 1 gets a quarter of 111111.
SELECT node_id, total_value FROM hierroll.rollup('team', 'task', 'amount', 'ARRAY[3, 3, 9]', weight => 'share') ORDER BY 1;
SELECT FROM hierroll.rollup('team', 'task', 'amount', 'teams', weight => 'share', fact_filter => 'id = 1');
SELECT FROM hierroll.rollup('team', 'task', 'amount', 'codes');
SELECT FROM hierroll.rollup('team', 'task', 'amount', '(teams, teams)', link_to => '(company, id)');

-- Stored. An array without elements is no link, and one whose elements all miss is an unknown record.
INSERT INTO task VALUES (7, '{8,NULL,9}', NULL, NULL, 1000000);
SELECT count(*) FROM hierroll.rollup('team', 'task', 'amount', 'owner, teams', fact_id => 'id');
CALL hierroll.create_hierarchy('teams', 'team');
CALL hierroll.add_measure('teams', 'amount', 'task', 'amount', 'teams');
CALL hierroll.refresh('teams');
SELECT node_id, total_value FROM teams_summary ORDER BY 1;
SELECT * FROM hierroll.reconcile('teams', 'amount');
SELECT bucket, value, fact -> 'teams' FROM hierroll.unplaced('teams', 'amount');
SELECT * FROM hierroll.drill('teams', 'amount', 2);
CALL hierroll.drop_hierarchy('teams');

-- Random hierarchies against plain SQL, also in workers.
SET client_min_messages = error;
\set ECHO none
\i test/lib/reference.sql
\i test/lib/tracking.sql
\set ECHO all
CREATE TABLE listed (LIKE fact, abc int[], bc int8[], texts text[]) WITH (parallel_workers = 2);
CREATE VIEW listed_twice AS SELECT listed.*, half FROM listed, LATERAL (VALUES (ARRAY[a, b]), (ARRAY[c])) halves(half);
CREATE PROCEDURE compare_arrays(seed int) LANGUAGE plpgsql AS $$
DECLARE
    way record;
BEGIN
    CALL generate(seed, 25, 80, seed % 2 = 1);
    TRUNCATE listed;
    INSERT INTO listed SELECT *, ARRAY[a, b, c], array_remove(ARRAY[b, c], NULL), ARRAY[[a, b], [c, a]] FROM fact;
    ANALYZE listed;
    SELECT * INTO way FROM (VALUES
        (0, $s$facts => 'listed', links => 'abc'$s$, 'n.id IN (f.a, f.b, f.c)'),
        (1, $s$facts => 'listed', links => 'a, bc', fact_filter => 'id % 3 > 0'$s$, 'n.id IN (f.a, f.b, f.c) AND f.id % 3 > 0'),
        (2, $s$facts => 'listed', links => 'texts', link_to => 'record::text'$s$, 'n.record IN (f.a, f.b, f.c)'),
        (3, $s$facts => 'listed', links => 'bc, a', link_to => 'record, id'$s$, 'n.record IN (f.b, f.c) OR n.id = f.a'),
        (4, $s$facts => 'listed_twice', links => 'half', fact_id => 'id'$s$, 'n.id IN (f.a, f.b, f.c)')
    ) w(number, arguments, linked) WHERE number = seed % 5;
    CALL compare_rollups(format('arrays, seed %s', seed),
        format($s$nodes => 'node_with_parent', id => 'id', parent => 'parent', several_parents => true, %s$s$, way.arguments),
        way.linked, seed % 3 = 0);
END
$$;
DO $$ BEGIN FOR seed IN 1..15 LOOP CALL compare_arrays(seed); END LOOP; END $$;
SET parallel_setup_cost = 0;
SET parallel_leader_participation = off;
DO $$ BEGIN FOR seed IN 20..23 LOOP CALL compare_arrays(seed); END LOOP; END $$;
RESET parallel_setup_cost;
RESET parallel_leader_participation;
SELECT count(*), min(rows) > 0 FROM compared;

-- Tracked, with an array of parents too. Only the first refresh is full.
CALL generate(7, 25, 0, true);
CREATE TABLE unit AS SELECT id, record, ARRAY(SELECT parent FROM edge WHERE child = id) AS parents FROM node;
CALL hierroll.create_hierarchy('org', 'unit', 'id', 'parents', several_parents => true, order_by => '-record');
CALL hierroll.add_measure('org', 'sum', 'listed', 'amount', 'abc');
CALL hierroll.add_measure('org', 'count', 'listed', NULL, 'bc, a', 'record, id', 'count', group_by => 'region');
CALL hierroll.add_measure('org', 'avg', 'listed', 'customer', '(1, texts)', '(1, id::text)', 'avg');
TRUNCATE listed;
INSERT INTO listed (id, abc, amount) VALUES (0, '{1}', 0.01);
CALL hierroll.track_changes('org');
CREATE FUNCTION some_nodes() RETURNS int[] RETURN ARRAY(SELECT nullif(pick(40), 1) FROM generate_series(1, pick(5) - 1));
CREATE TABLE outcome (how text);
DO $$
BEGIN
    FOR round IN 1..30 LOOP
        INSERT INTO listed (id, a, abc, bc, texts, amount, customer, region)
        SELECT round, pick(40), some_nodes(), some_nodes(), some_nodes(), random_amount(0), pick(9), pick(2) FROM generate_series(1, 3);
        UPDATE listed SET abc = some_nodes(), texts = some_nodes() WHERE id > 0 AND random() < 0.05;
        DELETE FROM listed WHERE id > 0 AND random() < 0.05;
        INSERT INTO outcome VALUES (refreshed());
        IF (SELECT unplaced_facts FROM hierroll.measure_finding WHERE measure_type = 'sum') IS DISTINCT FROM
           (SELECT count(*) FROM listed WHERE array_remove(abc, NULL) <> '{}' AND NOT abc && ARRAY(SELECT id FROM unit)) THEN
            RAISE EXCEPTION 'the unplaced facts are miscounted';
        END IF;
    END LOOP;
END
$$;
SELECT split_part(how, ':', 1), count(*) FROM outcome GROUP BY 1 ORDER BY 1;
-- The array of parents is watched.
UPDATE unit SET parents = '{1,2}' WHERE id = 20;
SELECT refreshed();
CALL hierroll.drop_hierarchy('org');

DROP SCHEMA array_links CASCADE;
