-- Whole pipelines over a CRM, into a target whose ids overlap the source's but mean other rows.
\set ECHO none
\set schema live \set first_id 1 \set with_rows true
\i test/lib/crm.sql
\set schema box \set first_id 2 \set with_rows false
\i test/lib/crm.sql
\set ECHO all
\pset format unaligned
\set SHOW_CONTEXT never

SELECT * FROM hierroll.child_objects('box.region');
SELECT * FROM hierroll.child_objects('box.product');
SELECT * FROM hierroll.child_objects('box.delivery');

CREATE VIEW live.wrong AS SELECT * FROM (TABLE box.business EXCEPT ALL TABLE live.business) w ORDER BY 1, 2;
CREATE VIEW live.copied AS
SELECT object, string_agg(key, ' ' ORDER BY key) FROM box.business GROUP BY 1 ORDER BY 1;
CREATE VIEW live.counts AS
SELECT name, inserted, updated, deleted, unchanged, unresolved, unmatched FROM hierroll.executables WHERE pipeline = 'crm';

-- The west, added children first.
CALL hierroll.create_pipeline('crm', 'live', 'box');
CALL hierroll.add_object('crm', 'delivery', 'number');
CALL hierroll.add_object('crm', 'account_tag', '(account_id, tag_id)');
CALL hierroll.add_object('crm', 'quote_line', 'quote_id, line');
CALL hierroll.add_object('crm', 'quote', 'opportunity_id, version');
CALL hierroll.add_object('crm', 'opportunity', 'number');
CALL hierroll.add_object('crm', 'contact', 'email');
CALL hierroll.add_object('crm', 'box.account', 'number');
CALL hierroll.add_object('crm', 'product', 'maker, sku', referenced_only => true);
CALL hierroll.add_object('crm', 'tag', 'name', referenced_only => true);
CALL hierroll.add_object('crm', 'staff', 'email', referenced_only => true);
CALL hierroll.add_object('crm', 'region', 'code', criteria => $$code = 'west'$$, cascade_criteria => true);
CALL hierroll.run_pipeline('crm');
CALL hierroll.build_pipeline('crm');
SELECT sequence, name, target_object, source_object, action, unmapped, cascades_through, postponed
FROM hierroll.executables WHERE pipeline = 'crm';
SELECT m.* FROM hierroll.executables, jsonb_each_text(field_mappings) m WHERE name = 'account' ORDER BY 1;

BEGIN READ ONLY;
SELECT * FROM hierroll.validate_pipeline('crm');
COMMIT;

CALL hierroll.run_pipeline('crm');
TABLE live.counts;
TABLE live.copied;
-- Only W3, whose parent is in the east.
TABLE live.wrong;

-- A second run writes no row, locks none, and uses up no id.
CREATE VIEW live.versions AS
SELECT string_agg(v, '' ORDER BY v) AS versions FROM (
    SELECT concat(ctid, xmin, xmax) FROM box.account UNION ALL SELECT concat(ctid, xmin, xmax) FROM box.staff
    UNION ALL SELECT concat(ctid, xmin, xmax) FROM box.product
    UNION ALL SELECT concat(last_value) FROM pg_sequences WHERE schemaname = 'box') t (v);
TABLE live.versions \gset
CALL hierroll.run_pipeline('crm');
SELECT versions = :'versions' AS untouched FROM live.versions;
TABLE live.counts;
SELECT rows_written FROM hierroll.runs WHERE name = 'crm';

-- Changes: json, a scale, an old row's new manager, and a parent that has turned up in the target.
UPDATE live.account SET notes = '{"a":1}' WHERE number = 'W1';
UPDATE live.product SET price = 2.5 WHERE sku = 'b';
INSERT INTO live.staff (email) VALUES ('chair');
UPDATE live.staff SET manager_id = 6 WHERE email = 'chief';
INSERT INTO box.account (number, name, region_id) SELECT 'E1', 'Kept', id FROM box.region;
INSERT INTO box.account (number, name, region_id) SELECT NULL, 'Local', id FROM box.region;
CALL hierroll.run_pipeline('crm');
SELECT * FROM live.counts WHERE inserted + updated + unresolved > 0;
TABLE live.wrong;
DELETE FROM box.account WHERE number IS NULL;

-- Everything.
CALL hierroll.remove_object('crm', 'region');
CALL hierroll.add_object('crm', 'region', 'code');
CALL hierroll.build_pipeline('crm');
CALL hierroll.run_pipeline('crm');
TABLE live.wrong;
TABLE live.business EXCEPT ALL TABLE box.business ORDER BY 1;

-- Deletes run children first, and undo the loop. W3 must let go of its parent in the east.
UPDATE box.account SET parent_id = NULL WHERE number = 'W3';
CALL hierroll.create_pipeline('purge', 'live', 'box');
CALL hierroll.add_object('purge', 'region', 'code', action => 'delete', criteria => $$code = 'east'$$, cascade_criteria => true);
CALL hierroll.add_object('purge', 'account', 'number', action => 'delete');
CALL hierroll.add_object('purge', 'contact', 'email', action => 'delete');
CALL hierroll.add_object('purge', 'opportunity', 'number', action => 'delete');
CALL hierroll.add_object('purge', 'quote', 'opportunity_id, version', action => 'delete');
CALL hierroll.add_object('purge', 'quote_line', 'quote_id, line', action => 'delete');
CALL hierroll.add_object('purge', 'delivery', 'number', action => 'delete');
CALL hierroll.add_object('purge', 'account_tag', 'account_id, tag_id', action => 'delete');
CALL hierroll.add_object('purge', 'tag', 'name', action => 'update', criteria => 'false');
CALL hierroll.build_pipeline('purge');
-- All or nothing: "mixed" is not taken, and holds on to its contact.
SELECT count(*) FROM box.business;
\set VERBOSITY sqlstate
CALL hierroll.run_pipeline('purge');
\set VERBOSITY default
SELECT count(*) FROM box.business;
DELETE FROM box.opportunity WHERE number = 'mixed';
CALL hierroll.run_pipeline('purge');
SELECT name, deleted, unmatched, postponed FROM hierroll.executables WHERE pipeline = 'purge';
TABLE live.copied;
CALL hierroll.run_pipeline('purge');
SELECT rows_written FROM hierroll.runs WHERE name = 'purge';
CALL hierroll.drop_pipeline('purge');

-- with_parents takes what a selection points at, and whole tables above a whole table.
SET client_min_messages = warning;
TRUNCATE box.region, box.staff, box.tag, box.product CASCADE;
CALL hierroll.drop_pipeline('crm');
CALL hierroll.create_pipeline('crm', 'live', 'box');
CALL hierroll.add_object('crm', 'quote', 'opportunity_id, version', criteria => 'version = 2', with_parents => true);
CALL hierroll.build_pipeline('crm');
SELECT name, matching_field, referenced_only FROM hierroll.executables WHERE pipeline = 'crm';
CALL hierroll.run_pipeline('crm');
TABLE live.copied;
TABLE live.wrong;
CALL hierroll.add_object('crm', 'account_tag', 'account_id, tag_id', with_parents => true);
CALL hierroll.build_pipeline('crm');
CALL hierroll.run_pipeline('crm');
TABLE live.copied;
TABLE live.wrong;
CALL hierroll.add_object('crm', 'delivery', 'number', with_parents => true);
CALL hierroll.build_pipeline('crm');
SELECT matching_field FROM hierroll.executables WHERE pipeline = 'crm' AND name = 'product';

CALL hierroll.drop_pipeline('crm');
DROP SCHEMA live, box CASCADE;
