-- The release recalculated these measures, and kept no state for them. They become incremental unasked,
-- though their owner may no longer create tables.
SET client_min_messages = error;
\if :old
CREATE ROLE keeper;
CREATE ROLE onlooker;
GRANT CREATE ON SCHEMA public TO keeper;
ALTER DEFAULT PRIVILEGES FOR ROLE keeper GRANT SELECT ON TABLES TO onlooker;
SET ROLE keeper;
CREATE TABLE team (id int PRIMARY KEY, parent int REFERENCES team);
CREATE TABLE sale (team int REFERENCES team, deal int, amount numeric, kind text);
INSERT INTO team VALUES (1, NULL), (2, 1), (3, 1);
INSERT INTO sale VALUES (2, 1, 10, 'new'), (3, 1, 10, 'new'), (3, 2, 40, 'new');
CALL hierroll.create_hierarchy('h', 'team');
CALL hierroll.add_measure('h', 'mean', 'sale', 'amount', aggregate => 'avg', fact_id => 'deal');
CALL hierroll.add_measure('h', 'once', 'sale', 'amount', fact_id => 'deal', group_by => 'kind');
CALL hierroll.add_measure('h', 'deals', 'sale', 'deal', aggregate => 'count_distinct', group_by => 'kind');
CALL hierroll.add_measure('h', 'high', 'sale', 'amount', aggregate => 'max', group_by => 'kind');
CALL hierroll.add_measure('h', 'low', 'sale', 'amount', aggregate => 'min');
CALL hierroll.track_changes('h');
CALL hierroll.refresh('h');
CALL test.expect($$SELECT count(*) FROM pg_tables WHERE tablename LIKE '%tally'$$, '0');
REVOKE SELECT ON sale, h_high FROM onlooker;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM keeper;
\elif :between
\else
SET ROLE keeper;
CALL hierroll.refresh('h');
DELETE FROM sale WHERE deal = 2;
INSERT INTO sale VALUES (2, 3, 20, 'new');
UPDATE team SET parent = 2 WHERE id = 3;
CALL hierroll.refresh('h');
CALL test.expect('SELECT mode, reason FROM hierroll.runs ORDER BY run DESC LIMIT 1', 'incremental,');
CALL test.expect($$SELECT trim_scale(total_value) FROM h_summary WHERE node_id = 1 ORDER BY measure_type$$, '10 15');
CALL test.expect('SELECT o.total_value, d.total_value, h.total_value FROM h_once o JOIN h_deals d USING (node_id)
                  JOIN h_high h USING (node_id) WHERE node_id = 1', '30,2,20');
CALL test.expect($$SELECT count(*), min(tableowner), has_schema_privilege('public', 'CREATE') FROM pg_tables
                   WHERE tablename LIKE '%tally'$$, '4,keeper,f');
RESET ROLE;

-- Default privileges give no role a state table that may not read what it is made from.
SET ROLE onlooker;
CALL test.expect_error('TABLE h_high_tally', 'permission denied');
\endif
