-- The release's tables are recognised without their definitions, and its datasets keep users' columns.
\if :old
CREATE TABLE n (id int PRIMARY KEY, parent int REFERENCES n);
INSERT INTO n VALUES (1, NULL), (2, 1);
CREATE PROCEDURE migrate() LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.create_hierarchy('h', 'n', replace => true);
    CALL hierroll.add_measure('h', 'mean', 'n', 'id', 'id', aggregate => 'avg', group_by => 'id > 0 AS g', replace => true);
    CALL hierroll.track_changes('h');
    CALL hierroll.import_definition('d', replace => true, document => '{
        "S": {"action": "sfdcDigest", "parameters": {"object": "n", "fields": [{"name": "Id"}]}},
        "R": {"action": "sfdcRegister", "parameters": {"source": "S", "alias": "ids"}}}');
END
$$;
CALL migrate();
CALL hierroll.refresh('h');
CALL hierroll.run_definition('d');
ALTER TABLE h_node ADD note text;
UPDATE h_node SET note = 'mine';
ALTER TABLE ids ADD note text;
\elif :between
\else
\if :updated
CALL migrate();
CALL test.expect('SELECT refreshed_at IS NOT NULL, format FROM hierroll.stored_measure', 't,2');
\else
-- A dump of the release has no mark on its dataset until the first run.
CALL hierroll.run_definition('d');
\endif
DELETE FROM hierroll.stored_object;
CALL migrate();
CALL hierroll.refresh('h');
CALL hierroll.run_definition('d');
CALL test.expect('SELECT count(note) FROM h_node', '2');
CALL test.expect('SELECT round(total_value, 1) FROM h_mean_report WHERE node_id = 1', '1.5');
CALL test.expect('SELECT count(*), count(note) FROM ids', '2,0');
\endif
