-- Runs dreamhouse_rollup.json. Run dreamhouse.sql first, and both from the folder above this one.
CREATE TABLE account (id text PRIMARY KEY);
INSERT INTO account VALUES ('ACC001'), ('ACC002'), ('ACC003'), ('ACC004');
CREATE TABLE contact (id text PRIMARY KEY);
INSERT INTO contact VALUES ('CON001');
CREATE TABLE node_summary (node_id text PRIMARY KEY, node_value numeric, child_value numeric, total_value numeric);

\set document `cat examples/dreamhouse_rollup.json`
CALL hierroll.import_definition('dreamhouse_rollup', :'document');
CALL hierroll.run_definition('dreamhouse_rollup');
