-- A log whose index lacks an entry, and which has entries from a trigger of no hierarchy.
\if :old
CREATE TABLE team (id int PRIMARY KEY, parent int REFERENCES team);
CREATE TABLE sale (team int, amount int);
CREATE TABLE archive (LIKE sale) PARTITION BY RANGE (amount);
INSERT INTO team VALUES (1, NULL), (2, 1);
INSERT INTO sale VALUES (2, 100);
CALL hierroll.create_hierarchy('h', 'team');
CALL hierroll.add_measure('h', 'sale', 'sale', 'amount', 'team');
CALL hierroll.add_measure('h', 'archive', 'archive', 'amount', 'team');
CALL hierroll.track_changes('h');
CALL hierroll.refresh('h');

-- The release wrote only to the index of this name, which is how REINDEX CONCURRENTLY lost entries.
ALTER INDEX hierroll.change_log_index RENAME TO rebuilt;
CREATE INDEX change_log_index ON hierroll.change_log (object_id, kind);
INSERT INTO sale VALUES (2, 1000);
DROP INDEX hierroll.change_log_index;
ALTER INDEX hierroll.rebuilt RENAME TO change_log_index;

CREATE TABLE orphan (n int);
CREATE TRIGGER orphan AFTER INSERT ON orphan FOR EACH ROW EXECUTE FUNCTION hierroll.log_change(1, 'facts', 'n');
INSERT INTO orphan VALUES (1);
CALL test.expect('SELECT count(*) FROM hierroll.change_log WHERE object_id = 1 AND kind = ''+''', '1');

\elif :between
-- A session with the release's library could still refresh from the log.
INSERT INTO sale VALUES (2, 0);
CALL test.expect($$SELECT count(*) FROM hierroll.change_log WHERE kind::text IN ('+', 't') AND object_id <> 1$$, '2');

\else
INSERT INTO orphan VALUES (1);
CALL test.expect('SELECT count(*) FROM hierroll.change_log WHERE object_id = 1', '0');
CALL hierroll.refresh('h');
REINDEX TABLE hierroll.change_log;
INSERT INTO sale VALUES (2, 5);
CALL hierroll.refresh('h');
CALL test.expect('SELECT mode FROM hierroll.runs ORDER BY run DESC LIMIT 1', 'incremental');
CALL test.expect($$SELECT total_value FROM h_summary WHERE node_id = 1 ORDER BY measure_type$$, '0 1105');

-- A dump of the release brings its trigger names along, so those triggers must be made anew.
\if :restored
CALL hierroll.track_changes('h', enable => false);
CALL hierroll.track_changes('h');
\endif
ALTER TABLE archive ATTACH PARTITION sale DEFAULT;
CALL hierroll.refresh('h');
CALL test.expect($$SELECT total_value FROM h_summary WHERE node_id = 1$$, '1105 1105');
\endif
