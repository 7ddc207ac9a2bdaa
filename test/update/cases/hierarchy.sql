-- A tracked hierarchy with changes waiting, and all that users hang on its tables.
\if :old
CREATE ROLE analyst;
CREATE ROLE reader;
GRANT CREATE ON SCHEMA public TO analyst;
SET ROLE analyst;
CREATE TABLE team (id int PRIMARY KEY, parent int REFERENCES team, name text);
CREATE TABLE sale (team int REFERENCES team, kind text, amount numeric);
INSERT INTO team VALUES (1, NULL, 'World'), (2, 1, 'East'), (3, 2, 'Oslo');
INSERT INTO sale SELECT 3, 'old', 1 FROM generate_series(1, 1000);

CALL hierroll.create_hierarchy('h', 'team', label => 'name', levels => 3);
CALL hierroll.add_measure('h', 'sum', 'sale', 'amount', unit => 'EUR');
CALL hierroll.add_measure('h', 'avg', 'sale', 'amount', aggregate => 'avg');
CALL hierroll.add_measure('h', 'kinds', 'sale', 'amount', group_by => 'kind', target => 'by_kind');
CALL hierroll.track_changes('h');
CALL hierroll.refresh('h');
INSERT INTO sale VALUES (2, 'waiting', 20);

ALTER TABLE h_node ADD COLUMN note text;
ALTER TABLE h_summary ADD COLUMN note text;
UPDATE h_node SET note = 'kept' WHERE node_id = 2;
UPDATE h_summary SET note = 'kept' WHERE node_id = 2;
GRANT SELECT ON h_node, h_report, h_ancestry TO reader;

CREATE VIEW mine AS SELECT * FROM h_report JOIN h_ancestry ON descendant_id = node_id;
CREATE MATERIALIZED VIEW kept_report AS TABLE by_kind_report;
CREATE VIEW outline AS SELECT * FROM hierroll.tree('h', 'sum', 2);
CREATE VIEW buckets AS SELECT * FROM hierroll.reconcile('h', 'sum');
CREATE VIEW listing AS SELECT r.* FROM hierroll.runs r, hierroll.hierarchies, hierroll.measures;
CREATE FUNCTION total_of(wanted int) RETURNS numeric STABLE
RETURN (SELECT total_value FROM h_summary WHERE node_id = wanted AND measure_type = 'sum');
CREATE TABLE memo AS SELECT id FROM team;
ALTER TABLE memo ENABLE ROW LEVEL SECURITY;
CREATE POLICY branch ON memo USING (hierroll.is_ancestor('h', 2, id, true));
GRANT SELECT ON memo TO reader;
\endif

-- In every phase, what was stored can be read as before.
SET ROLE reader;
CALL test.expect('TABLE memo', '2 3');
CALL test.expect($$SELECT total_value FROM h_report WHERE measure_type = 'sum' ORDER BY node_id$$, '1000 1000 1000');
CALL test.expect('SELECT ancestor_id FROM h_ancestry WHERE descendant_id = 3 ORDER BY 1', '1 2 3');
SET ROLE analyst;
CALL test.expect('SELECT total_of(1)', '1000');

\if :between
INSERT INTO sale VALUES (1, 'between', 300), (1, 'gone', 7);
UPDATE sale SET amount = 400 WHERE kind = 'between';
DELETE FROM sale WHERE kind = 'gone';
UPDATE team SET name = 'Earth' WHERE id = 1;
SELECT format('CALL test.expect_error(%L, %L)', statement, 'ALTER EXTENSION hierroll UPDATE')
FROM unnest(ARRAY[
    $$CALL hierroll.refresh('h')$$, $$CALL hierroll.create_hierarchy('other', 'team')$$,
    $$CALL hierroll.add_measure('h', 'other', 'sale')$$, $$CALL hierroll.drop_measure('h', 'sum')$$,
    $$CALL hierroll.drop_hierarchy('h')$$, $$CALL hierroll.track_changes('h', false)$$,
    $$CALL hierroll.schedule('h', '* * * * *')$$, $$CALL hierroll.set_owner('h', 'analyst')$$,
    $$SELECT FROM hierroll.verify('h')$$, $$SELECT FROM hierroll.drill('h', 'sum', 1)$$,
    $$SELECT hierroll.chart('h', 'sum')$$, 'TABLE outline', 'TABLE buckets']) statement \gexec
\elif :old
\else
CALL hierroll.refresh('h');
CALL test.expect('SELECT total_of(1) - sum(amount), total_of(2) FROM sale', '0,1020');
CALL test.expect($$SELECT count(*) FROM hierroll.verify('h')$$, '0');
CALL test.expect('SELECT n.label = t.name, n.note FROM h_node n JOIN team t ON id = node_id ORDER BY id', 't, t,kept t,');
CALL test.expect('SELECT node_id FROM h_summary WHERE note IS NOT NULL', '2 2');
CALL test.expect($$SELECT reloptions FROM pg_class WHERE oid = 'h_summary'::regclass$$, '{fillfactor=50}');

INSERT INTO sale VALUES (3, 'after', 5000);
CALL hierroll.refresh('h');
CALL test.expect('SELECT mode FROM listing ORDER BY run DESC LIMIT 1', 'incremental');
CALL test.expect($$SELECT count(*) FROM hierroll.verify('h')$$, '0');
CALL test.expect('SELECT total_value FROM outline', '6020 6000');
CALL test.expect($$SELECT total_value FROM mine WHERE measure_type = 'sum' AND ancestor_id = 3$$, '6000');
CALL test.expect('SELECT sum(facts) = (SELECT count(*) FROM sale) FROM buckets', 't');
REFRESH MATERIALIZED VIEW kept_report;
CALL test.expect('SELECT kind, total_value FROM kept_report WHERE node_id = 2 ORDER BY 1', 'after,5000 old,1000 waiting,20');
\endif
