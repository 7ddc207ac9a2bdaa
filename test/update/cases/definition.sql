-- A definition that has run, a view on its tables, and one on the functions that its SQL can call.
\if :old
\i examples/dreamhouse.sql
\i examples/dreamhouse_rollup.sql
CREATE VIEW needs AS SELECT * FROM hierroll.definition_tables('dreamhouse_rollup');
CREATE TABLE sale AS SELECT date '2024-02-01' AS day;
CALL hierroll.import_definition('fiscal', '{
    "S": {"action": "sfdcDigest", "parameters": {"object": "Sale", "fields": [{"name": "Day"}]}},
    "M": {"action": "sliceDataset", "parameters": {"source": "S", "mode": "select", "fields": [{"name": "Day_Month_Fiscal"}]}}}');
CREATE VIEW saved AS
SELECT hierroll.formula_text(at, 'yyyy-MM'), hierroll.formula_date_diff('year', at, at + interval '400 days'), hierroll.formula_week(at, 0, 0),
       hierroll.formula_period_start('month', at, 1, 0, 0) = '2024-03-01 00:00Z' AS is_march, hierroll.formula_power(2, 3)::int,
       to_char(hierroll.formula_add_months('2024-02-29', 1), 'MM-DD')
FROM (SELECT timestamptz '2024-02-01 00:00Z' AS at) sale;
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
CALL test.expect('TABLE saved', '2024-02,1,5,t,8,03-31');
CALL test.expect($$SELECT preview ->> 'Day_Month_Fiscal' FROM hierroll.preview('fiscal', 'M')$$, '02');
\endif
