-- A pg_cron job, where this server has pg_cron. Its command must still run, now with the hierarchy
-- upstream, and we must still know it.
SELECT count(*) = 0 AS lacks_cron FROM pg_available_extensions WHERE name = 'pg_cron' \gset
\if :lacks_cron
\elif :old
CREATE EXTENSION pg_cron;
CREATE TABLE node AS SELECT * FROM (VALUES (1, NULL), (2, 1)) v (id, parent);
CALL hierroll.create_hierarchy('first', 'node', 'id', 'parent');
CALL hierroll.create_hierarchy('h', 'first_node', 'node_id', 'parent_id');
CALL hierroll.schedule('h', '0 0 29 2 *');
\elif :updated
SELECT command FROM cron.job \gexec
CALL test.expect('SELECT node_id, depth FROM h_node ORDER BY 1', '1,0 2,1');
CALL hierroll.unschedule('h');
CALL test.expect('SELECT count(*) FROM cron.job', '0');
\endif
