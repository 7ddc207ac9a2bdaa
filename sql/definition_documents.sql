-- Containers, faulty documents, unsupported nodes and limits.
CREATE SCHEMA definition_documents;
SET search_path = definition_documents;
\set ECHO none
\i test/lib/dpe.sql
\set ECHO all
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

CREATE TABLE account (id int PRIMARY KEY, won_amount numeric);
INSERT INTO account VALUES (1), (2);
CREATE TABLE opportunity (account_id int, amount numeric, is_won boolean);
INSERT INTO opportunity VALUES (1, 100, true), (1, 10, true), (2, 50, false);
CREATE FUNCTION result_of(document text, node text, fields text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL hierroll.import_definition('d', document, replace => true);
    RETURN rows_of(node, fields);
END
$$;
\set xml `cat examples/won_by_account.batchCalcJobDefinition-meta.xml`
SELECT source('O', 'Opportunity', 'Amount Numeric, AccountId Text') AS source \gset
SELECT document(:'source', formula('X', 'O', 'Größe Text CONCAT("é", {Amount})')) AS json \gset

-- 110 less a tenth, however the file was saved.
SELECT saved, result_of(xml, 'Save', 'Id WonAmount') FROM (VALUES
    ('as it is', :'xml'), ('byte-order mark', U&'\FEFF' || :'xml'), ('CRLF', replace(:'xml', E'\n', E'\r\n')),
    ('blank line first', E'\n' || :'xml'), ('no declaration', substr(:'xml', 39)),
    ('converted from UTF-16', replace(:'xml', 'UTF-8', 'UTF-16')),
    ('prefixed', replace(regexp_replace(:'xml', '<(/?)(\w)', '<\1sf:\2', 'g'), 'xmlns', 'xmlns:sf')),
    ('comment and CDATA', replace(:'xml', '&gt;', '<![CDATA[>]]><!-- more -->'))) v (saved, xml);
SELECT saved, result_of(json, 'X', 'Größe') FROM (VALUES
    ('download', :'json'), ('byte-order mark', U&'\FEFF' || :'json'),
    ('CRLF', replace(jsonb_pretty(:'json'), E'\n', E'\r\n')), ('escapes', replace(:'json', 'é', '\u00e9')),
    ('metadata alone', :'json'::jsonb ->> 'Metadata'),
    ('Tooling API', (:'json'::jsonb || '{"attributes": {"type": "BatchCalcJobDefinition"}, "Id": "9N1", "urls": null}')::text),
    ('Tooling API query', format('{"size": 1, "records": [%s]}', :'json'))) v (saved, json);

-- Not a definition, or a malformed one.
CALL hierroll.import_definition('bad', ' ');
CALL hierroll.import_definition('bad', 'won_by_account.json');
CALL hierroll.import_definition('bad', NULL);
CALL hierroll.import_definition('bad', '{"Metadata": {"datasources": [}}');
CALL hierroll.import_definition('bad', '{"processType": "DataProcessingEngine"}');
CALL hierroll.import_definition('bad', format('{"records": [%1$s, %1$s]}', :'json'));
CALL hierroll.import_definition('bad', '<!DOCTYPE a [<!ENTITY b "c">]><BatchCalcJobDefinition/>');
\set VERBOSITY sqlstate
CALL hierroll.import_definition('bad', '<Flow/>');
CALL hierroll.import_definition('bad', left(:'xml', 500));
\set VERBOSITY default
CALL hierroll.import_definition('bad', replace(:'xml', '<operator>Equals</operator>', ''));
CALL hierroll.import_definition('bad', replace(:'xml', '<length>16', '<length>long'));
CALL hierroll.import_definition('bad', replace(:'xml', '<name>Won</name>', '<name>Won</name><name>Lost</name>'));
CALL hierroll.import_definition('bad', replace(:'xml', '>0.1<', '>a tenth<'));
CALL hierroll.import_definition('d', :'xml');

-- Faults in the graph are found on import, without tables.
SELECT define(:'source', :'source');
SELECT define(:'source', filter('F', 'o', 'Amount IsNull'));
SELECT define(:'source', appended('A', '{O,C}'), filter('B', 'A', 'Amount IsNull'), filter('C', 'B', 'Amount IsNull'));
SELECT define(:'source', filter('F', 'O', 'Amont IsNull'));
SELECT define(:'source', filter('F', 'O', 'Amount Equals lots'));
SELECT define(:'source', filter('F', 'O', 'Amount IsNull', '1 AND 2'));
SELECT define(:'source', grouped('G', 'O', '{Stage}', ''));
SELECT define(:'source', grouped('G', 'O', '{}', 'Sum AccountId Total'));
SELECT define(:'source', grouped('G', 'O', '{AccountId}', 'Sum Amount AccountId'));
SELECT define(:'source', joined('J', 'Inner', 'O', 'O', 'Amount AccountId', 'O Amount'));
SELECT define(:'source', joined('J', 'Inner', 'O', 'O', 'Amount Amount', 'P Amount'));
SELECT define(:'source', formula('X', 'O', 'N Numeric 1 + * 2'));
SELECT define(:'source', formula('X', 'O', 'N Numeric 2 * {AccountId}'));
SELECT define(:'source', formula('X', 'O', 'N Numeric {$Rate}'));
SELECT define(:'source', formula('X', 'O', 'A Numeric {B}', 'B Numeric {A}'));
SELECT define(:'source', formula('X', 'O', 'A Numeric LAG({Amount})'));
SELECT define(:'source', writeback('W', 'O', 'Insert', 'Account', 'Total WonAmount'));

-- What we cannot run imports, is listed, and stops a run before it writes.
SELECT define(:'source', writeback('W', 'O', 'Delete', 'Account', 'AccountId Id'),
              node('forecasts', 'Forecast', '{"sourceName": "O"}'), filter('After', 'Forecast', 'Unknown IsNull'),
              node('customNodes', 'Custom', '{"sources": ["O"], "extensionName": "Rebates"}'),
              node('activities', 'Newer', '{}'), formula('Eval', 'O', 'N Numeric EVAL({AccountId}) + MAGIC(1)'),
              filter('Operator', 'O', 'Amount Near 5'), joined('Cross', 'Cross', 'O', 'O', 'Amount Amount', 'O Amount'),
              grouped('Median', 'O', '{}', 'Median Amount M'), formula('Pivot', 'O', 'N Numeric 1') + '{"transformationType": "Pivot"}',
              variable('Formula', 'Expression'), formula('Uses', 'O', 'N Numeric {$Formula}'));
SELECT * FROM hierroll.definition_nodes('d');
CALL hierroll.run_definition('d');
SELECT count(*), rows_of('O', 'Amount') FROM account;
SELECT rows_of('After', 'Unknown');
SELECT define(:'source');
CALL hierroll.run_definition('d');

-- 2,000 nodes in a chain, each using the last value twice; pasted together that would be 2^2000 terms.
SELECT define(VARIADIC array_agg(formula('N' || i, 'N' || i - 1, 'Amount Numeric {Amount} + {Amount} - {Amount} + 1'))
              || (:'source'::jsonb + '{"name": "N0"}')), rows_of('N2000', 'Amount')
FROM generate_series(1, 2000) i;
-- 100 diamonds, so 2^100 routes. Neither filter passes 50.
SELECT define(VARIADIC array_agg(node) || (:'source'::jsonb + '{"name": "N0"}')), rows_of('N100', 'Amount')
FROM generate_series(1, 100) i,
     unnest(ARRAY[filter('A' || i, 'N' || i - 1, 'Amount LessThan 50'), filter('B' || i, 'N' || i - 1, 'Amount GreaterThan 50'),
                  appended('N' || i, ARRAY['A' || i, 'B' || i])]) node;
-- An append of 1,000 inputs.
SELECT define(:'source', appended('U', array_fill('O'::text, '{1000}')), grouped('G', 'U', '{}', 'Sum Amount Total')),
       rows_of('G', 'Total');
-- A node may have more fields than a table can, as long as fewer are needed.
SELECT define(:'source', formula('Wide', 'O', VARIADIC array_agg(format('F%s Numeric %1$s', i))),
              grouped('G', 'Wide', '{}', 'Sum F1700 Total')), rows_of('G', 'Total')
FROM generate_series(1, 1700) i;
SELECT rows_of('Wide', 'F1');

-- 20 MB works, and each limit has its own error.
SELECT result_of(replace(:'xml', '<status>', repeat('<description>' || repeat('x', 10000) || '</description>', 2100) || '<status>'),
                 'Save', 'WonAmount');
CALL hierroll.import_definition('bad', repeat(' ', 65 * 1024 * 1024));
CALL hierroll.import_definition('bad', repeat('[', 100000));
CALL hierroll.import_definition('bad', repeat('<a>', 200) || repeat('</a>', 200));
CALL hierroll.import_definition('bad', '[' || repeat('0,', 4000000) || '0]');
SELECT define(VARIADIC array_agg(node('forecasts', 'N' || i, '{}')) || :'source'::jsonb) FROM generate_series(1, 10000) i;
CALL hierroll.drop_definition('bad', if_exists => true);

CALL hierroll.drop_definition('d');
SET client_min_messages = warning;
DROP SCHEMA definition_documents CASCADE;
