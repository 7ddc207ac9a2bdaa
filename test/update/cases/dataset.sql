-- Datasets whose long names, calendars and system marks the release kept in column comments.
\if :old
CREATE TABLE sale AS SELECT 'a' AS id, NULL AS parent_id, date '2024-01-15' AS day;
CREATE FUNCTION long_name() RETURNS text RETURN repeat('é', 40);

-- With years from February, named by their start, 15 January 2024 is in month 12 of 2023.
CREATE FUNCTION writer(dataset text) RETURNS text RETURN format($${
    "S": {"action": "sfdcDigest", "parameters": {"object": "Sale", "fields": [{"name": "Id"}, {"name": "ParentId"},
          {"name": "Day", "fiscalMonthOffset": 1, "isYearEndFiscalYear": false, "firstDayOfWeek": -1}]}},
    "F": {"action": "flatten", "parameters": {"source": "S", "self_field": "Id", "parent_field": "ParentId",
          "include_self_id": true, "path_field": "%s"}},
    "R": {"action": "sfdcRegister", "parameters": {"source": "F", "alias": "%s"}}}$$, long_name(), dataset);
CREATE FUNCTION reader(dataset text) RETURNS text RETURN format($${
    "E": {"action": "edgemart", "parameters": {"alias": "%s"}},
    "C": {"action": "computeExpression", "parameters": {"source": "E", "mergeWithSource": false, "computedFields": [
          {"name": "r", "type": "Text", "saqlExpression": "Day_Year_Fiscal + \"-\" + Day_Month_Fiscal + '%s'"}]}}}$$,
    dataset, long_name());
CALL hierroll.import_definition('writer', writer('kept'));
CALL hierroll.run_definition('writer');
CALL hierroll.import_definition('gone', writer('orphan'));
CALL hierroll.run_definition('gone');
CALL hierroll.drop_definition('gone');
CALL hierroll.import_definition('read_kept', reader('kept'));
CALL hierroll.import_definition('read_orphan', reader('orphan'));
COMMENT ON COLUMN kept."Id" IS 'the key';
\endif

\if :between
\else
CALL test.expect($$SELECT r ->> 'r' FROM hierroll.preview('read_kept', 'C') r$$, '2023-12a');
\endif

\if :updated
CALL test.expect($$SELECT column_name = field_name, is_system, fiscal_month_offset, year_named_by_start, first_day_of_week
                   FROM hierroll.dataset_field WHERE relation::oid = 'kept'::regclass ORDER BY column_name$$,
                 't,f,1,t,-1 t,f,,f,0 t,f,,f,0 f,t,,f,0');
COMMENT ON COLUMN orphan."Day" IS NULL;
CALL test.expect($$SELECT r ->> 'r' FROM hierroll.preview('read_orphan', 'C') r$$, '2023-12a');
\elif :restored
CALL hierroll.run_definition('writer');
\endif

\if :old
\elif :between
\else
COMMENT ON COLUMN kept."Day" IS 'fiscal month offset 6, year named by its start 0, first day of week 0';
CALL test.expect($$SELECT r ->> 'r' FROM hierroll.preview('read_kept', 'C') r$$, '2023-12a');
CALL test.expect($$SELECT col_description('kept'::regclass, 1) = 'the key'$$, 't');
\endif
