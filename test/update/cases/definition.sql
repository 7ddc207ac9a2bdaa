-- A definition that has run, and a view on its preview.
\if :old
\i examples/dreamhouse.sql
\i examples/dreamhouse_rollup.sql
CREATE VIEW needs AS SELECT * FROM hierroll.definition_tables('dreamhouse_rollup');
CREATE TABLE sale AS SELECT date '2024-02-01' AS day;
CALL hierroll.import_definition('fiscal', '{
    "S": {"action": "sfdcDigest", "parameters": {"object": "Sale", "fields": [{"name": "Day"}]}},
    "M": {"action": "sliceDataset", "parameters": {"source": "S", "mode": "select", "fields": [{"name": "Day_Month_Fiscal"}]}}}');
\elif :between
CALL test.expect_error($$CALL hierroll.run_definition('dreamhouse_rollup')$$, 'ALTER EXTENSION hierroll UPDATE');
CALL test.expect_error($$CALL hierroll.import_definition('other', '{"a": {"action": "edgemart", "parameters": {"alias": "a"}}}')$$,
                       'ALTER EXTENSION hierroll UPDATE');
CALL test.expect_error('TABLE needs', 'ALTER EXTENSION hierroll UPDATE');
\else
INSERT INTO opportunity VALUES ('OPP007', 'ACC001', NULL, 100);
CALL hierroll.run_definition('dreamhouse_rollup');
CALL test.expect($$SELECT total_value::int FROM node_summary WHERE node_id = 'FHN001'$$, '29600');
CALL test.expect('SELECT bool_and(found) FROM needs', 't');
CALL test.expect($$SELECT preview ->> 'Day_Month_Fiscal' FROM hierroll.preview('fiscal', 'M')$$, '02');
\endif
