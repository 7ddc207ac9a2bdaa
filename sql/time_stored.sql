-- Stored measures with periods, history and eliminations: worked examples.
CREATE SCHEMA time_stored;
SET search_path = time_stored;
SET DateStyle = ISO;
SET timezone = 'Europe/Berlin';
\set SHOW_CONTEXT never
\set ECHO none
\i test/lib/tracking.sql
\set ECHO all

CREATE TABLE account (id text PRIMARY KEY, parent_id text REFERENCES account);
INSERT INTO account VALUES ('Assets', NULL), ('Cash', 'Assets'), ('Land', 'Assets');
CREATE TABLE entry (account_id text, amount numeric, at timestamptz);
INSERT INTO entry VALUES ('Cash', 100, '2025-01-05'), ('Land', 500, '2025-01-31'), ('Cash', 20, '2025-03-01 00:30');
CREATE TABLE plan AS SELECT 'Cash' AS account_id, 150 AS amount, date '2025-05-20' AS day;
CREATE TABLE closed AS SELECT date '2025-03-31' AS day;

CALL hierroll.create_hierarchy('org', 'account');
CALL hierroll.add_measure('org', 'balance', 'entry', 'amount', 'account_id', fact_time => 'at', every => 'month', over_time => 'running',
                          through => '(TABLE closed)', target => 'monthly');
CALL hierroll.track_changes('org');
SELECT refreshed();
\set balances 'SELECT node_id, min(period), string_agg(total_value::text, '' '' ORDER BY period) FROM monthly WHERE measure_type = ''balance'' GROUP BY 1 ORDER BY 1'
:balances;

-- A later `through` appends one row to each node, with the facts that waited for it.
INSERT INTO entry VALUES ('Cash', 3, '2025-04-02');
SELECT refreshed();
UPDATE closed SET day = '2025-04-30';
SELECT refreshed();
:balances;

-- This is still February in Berlin, whose months the hierarchy keeps. It changes two nodes in three months.
SET timezone = 'Asia/Tokyo';
INSERT INTO entry VALUES ('Land', 1000, '2025-03-01 05:00');
SELECT refreshed();
:balances;
SET timezone = 'Europe/Berlin';

-- The plan shares the periods. The balance is unknown after its `through`, not 0.
CALL hierroll.add_measure('org', 'plan', 'plan', 'amount', 'account_id', fact_time => 'day', every => 'month', target => 'monthly');
\set wide 'SELECT period, balance, plan FROM monthly_wide WHERE node_id = ''Land'' OR node_id = ''Assets'' AND plan > 0 ORDER BY node_id DESC, period'
:wide;
SELECT refreshed();
:wide;

-- A list of measures that is made anew knows that too.
DROP VIEW monthly_wide;
DROP TABLE monthly_measures;
CALL hierroll.add_measure('org', 'plan', 'plan', 'amount', 'account_id', fact_time => 'day', every => 'month', target => 'monthly', replace => true);
:wide;
UPDATE closed SET day = '2025-05-31';
SELECT refreshed();
:wide;

-- A fact without a time counts nowhere, and health says so.
INSERT INTO entry VALUES ('Cash', 7, NULL), ('Cash', 9, '2025-06-01');
SELECT refreshed();
SELECT * FROM hierroll.reconcile('org', 'balance');
SELECT problem FROM hierroll.health WHERE name = 'org';
SELECT value, fact ->> 'at' AS at FROM hierroll.drill('org', 'balance', 'Cash', '{2025-03-01}') ORDER BY 1;

-- Any day stands for its period. Assets had 100 + 500 + 1000 at the end of February.
SELECT (SELECT total_value FROM hierroll.live_total('org', 'balance', 'Assets', ARRAY[day])) AS live,
       (SELECT total_value FROM hierroll.tree('org', 'balance', 'Assets', 0, ARRAY[day])) AS tree,
       (SELECT sum(value) FROM hierroll.drill('org', 'balance', 'Assets', ARRAY[day])) AS drill,
       (SELECT value FROM hierroll.reconcile('org', 'balance', ARRAY[day]) WHERE bucket = 'placed') AS placed,
       hierroll.chart('org', 'balance', group_values => ARRAY[day]) LIKE '%1,600%' AS chart
FROM unnest('{2025-02-01, 2025-02-14, 2025-02-28, infinity, NULL}'::text[]) day;

-- An error names the measure, or those that were read together.
\set SHOW_CONTEXT errors
BEGIN;
UPDATE closed SET day = NULL;
CALL hierroll.refresh('org');
ROLLBACK;
BEGIN;
INSERT INTO plan VALUES ('Cash', 1, 'infinity');
CALL hierroll.refresh('org');
ROLLBACK;
BEGIN;
CALL hierroll.add_measure('org', 'merged', 'entry', 'amount', 'account_id', fact_id => 'account_id', fact_filter => 'amount >= 500');
CALL hierroll.refresh('org');
ROLLBACK;
\set SHOW_CONTEXT never

-- A mistyped year fails the refresh, and the stored totals stay.
INSERT INTO entry VALUES ('Cash', 1, '0025-01-05');
CALL hierroll.refresh('org');
:balances;
CALL hierroll.drop_hierarchy('org');

-- FR sells 100 outside, 30 to DE and 10 to US, and US sells 50 outside.
CREATE TABLE entity AS SELECT * FROM (VALUES ('Group', NULL), ('EU', 'Group'), ('US', 'Group'), ('FR', 'EU'), ('DE', 'EU')) v (id, parent_id);
CREATE TABLE sale AS SELECT * FROM (VALUES ('FR', NULL, 100), ('FR', 'DE', 30), ('FR', 'US', 10), ('US', NULL, 50)) v (seller, buyer, amount);
CALL hierroll.create_hierarchy('org', 'entity', 'id', 'parent_id');
CALL hierroll.add_measure('org', 'sales', 'sale', 'amount', 'seller', counterparty => 'buyer');
CALL hierroll.track_changes('org');
SELECT refreshed();
\set report 'SELECT node_id, total_value, additive_value, share_of_parent, share_of_root FROM org_report ORDER BY 1'
:report;
SELECT * FROM hierroll.reconcile('org', 'sales');
SELECT value FROM hierroll.drill('org', 'sales', 'EU') ORDER BY 1;

-- DE leaves EU, so the 30 are eliminated one level higher.
UPDATE entity SET parent_id = 'Group' WHERE id = 'DE';
SELECT refreshed();
:report;
CALL hierroll.drop_hierarchy('org');

-- E is under A until 1 June, and then under B.
CREATE TABLE team (id text, parent_id text, pay int, valid_from timestamptz, valid_to timestamptz);
INSERT INTO team VALUES ('Top', NULL, 1, NULL, NULL), ('A', 'Top', 2, NULL, NULL), ('B', 'Top', 4, NULL, NULL),
                        ('E', 'A', 8, '2025-01-01', '2025-06-01'), ('E', 'B', 16, '2025-06-01', NULL);
CREATE TABLE deal AS SELECT * FROM (VALUES ('E', 5, date '2025-05-31'), ('E', 7, '2025-06-01')) v (team_id, amount, day);
CALL hierroll.create_hierarchy('org', 'team', 'id', 'parent_id', valid_during => 'valid_from, valid_to');
CALL hierroll.add_measure('org', 'then', 'deal', 'amount', 'team_id', fact_time => 'day');
CALL hierroll.add_measure('org', 'now', 'deal', 'amount', 'team_id', fact_time => 'day', as_of => 'current');
CALL hierroll.add_measure('org', 'pay', 'team', 'pay');
CALL hierroll.track_changes('org');
SELECT refreshed();
SELECT measure_type, node_id, total_value, additive_value, share_of_root::numeric(3, 2) FROM org_report WHERE measure_type <> 'pay' ORDER BY 1, 2;
\set wide 'SELECT node_id, parent_id, "then", now, pay FROM org_wide ORDER BY 1'
INSERT INTO deal VALUES ('E', 100, '2025-02-01');
UPDATE team SET pay = pay + 1000 WHERE id = 'E';
SELECT hierroll.live_total('org', 'pay', 'B');
SELECT refreshed();
:wide;

-- E is to move back. The first refresh after that notices, though nobody has written to the table.
BEGIN;
UPDATE team SET valid_to = now() + '1 s' WHERE pay = 1016;
INSERT INTO team VALUES ('E', 'A', 32, now() + '1 s', NULL);
CALL hierroll.refresh('org');
COMMIT;
SELECT pg_sleep_until(max(valid_from)) FROM team;
SELECT hierroll.live_total('org', 'pay', 'B');
CALL hierroll.refresh('org');
:wide;
SELECT refreshed();

-- A back-dated fact climbs to parents that the node table no longer has above its node: 5 goes to 1, 2 and 4.
CREATE TABLE unit (id int, parent_id int, during daterange);
INSERT INTO unit VALUES (1, NULL, '(,)'), (2, 1, '(,)'), (3, 1, '(,)'), (4, 2, '(,2025-06-01)'), (4, 3, '[2025-06-01,)');
CREATE INDEX ON unit (id);
CREATE INDEX ON unit (parent_id);
CREATE TABLE booking AS SELECT 4 AS unit_id, 100 AS amount, date '2025-07-01' AS day;
CALL hierroll.create_hierarchy('units', 'unit', 'id', 'parent_id', valid_during => 'during');
CALL hierroll.add_measure('units', 'booked', 'booking', 'amount', 'unit_id', fact_time => 'day');
CALL hierroll.track_changes('units');
CALL hierroll.refresh('units');
INSERT INTO booking VALUES (4, 5, '2025-05-01');
SELECT id, total_value FROM generate_series(1, 4) id, hierroll.live_total('units', 'booked', id) ORDER BY id;
CALL hierroll.refresh('units');
SELECT node_id, total_value FROM units_summary ORDER BY node_id;
SELECT mode, unplaced_facts FROM hierroll.runs WHERE name = 'units' ORDER BY run DESC LIMIT 1;
CALL hierroll.drop_hierarchy('units');

-- A measure that shares its periods with one that reads another hierarchy has live totals within its own.
CALL hierroll.create_hierarchy('other', 'entity', 'id', 'parent_id');
CALL hierroll.add_measure('other', 'direct', 'deal', 'amount', $$'FR'::text$$, fact_time => 'day', every => 'month', target => 'both');
CALL hierroll.add_measure('other', 'indirect', 'org_summary', 'node_value', $$'US'::text$$, fact_time => $$date '2025-09-01'$$,
                          every => 'month', target => 'both');
SELECT total_value FROM hierroll.live_total('other', 'direct', 'EU', '{2025-06-01}');
SELECT total_value FROM hierroll.live_total('other', 'direct', 'EU', '{2025-07-01}');

-- A measure without periods shares the scan of one with them, over several batches of facts.
CREATE TABLE pair AS SELECT 'FR'::text AS a, 'EU'::text AS b, i AS amount, date '2025-01-01' + i % 90 AS day FROM generate_series(1, 2000) i;
CALL hierroll.create_hierarchy('pairs', 'entity', 'id', 'parent_id');
CALL hierroll.add_measure('pairs', 'by_month', 'pair', 'amount', 'a, b', fact_time => 'day', every => 'month');
CALL hierroll.add_measure('pairs', 'in_all', 'pair', 'amount', 'a, b');
CALL hierroll.refresh('pairs');
SELECT total_value, 2000 * 2001 / 2 AS expected FROM pairs_summary WHERE node_id = 'EU';

SET client_min_messages = warning;
CALL hierroll.drop_hierarchy('pairs');
CALL hierroll.drop_hierarchy('other');
CALL hierroll.drop_hierarchy('org');
DROP SCHEMA time_stored CASCADE;
