-- A definition against the SQL that one would write instead, and the time to plan large graphs.
CALL bench.section('Definitions and pipelines');
CREATE SCHEMA definition;
SET search_path = definition;
\i :root/test/lib/dpe.sql

CREATE TABLE account AS
SELECT '001' || lpad(i::text, 15, '0') AS id, 'Region ' || i % 7 AS region FROM generate_series(1, :nodes / 10) i;
CREATE TABLE opportunity AS
SELECT '006' || lpad(i::text, 15, '0') AS id, '001' || lpad((1 + abs(hashint4(i) % (:nodes / 10)))::text, 15, '0') AS account_id,
       (abs(hashint4(-i) % 10000000) / 100.0)::numeric(12, 2) AS amount, (ARRAY['Won', 'Lost', 'Open'])[1 + i % 3] AS stage
FROM generate_series(1, :nodes) i;
ALTER TABLE account ADD PRIMARY KEY (id);
CREATE TABLE by_hand (account_id text PRIMARY KEY, region text, total numeric, deals bigint);
CREATE TABLE summary (LIKE by_hand INCLUDING ALL);
VACUUM (FREEZE, ANALYZE) account, opportunity;

SELECT define(source('A', 'Account', 'Id Text, Region Text'),
              source('O', 'Opportunity', 'AccountId Text, Amount Numeric, Stage Text'),
              joined('J', 'Inner', 'O', 'A', 'AccountId Id', 'A Id, A Region, O Amount, O Stage'),
              filter('F', 'J', 'Stage NotEquals Lost'),
              grouped('G', 'F', '{Id,Region}', 'Sum Amount Total, Count Amount Deals'),
              writeback('W', 'G', 'Upsert', 'Summary', 'Id AccountId, Region Region, Total Total, Deals Deals')
              + '{"externalIdFieldName": "AccountId"}') \gset
SELECT $$INSERT INTO by_hand
         SELECT a.id, a.region, sum(o.amount), count(o.amount) FROM opportunity o JOIN account a ON a.id = o.account_id
         WHERE o.stage IS DISTINCT FROM 'Lost' GROUP BY a.id, a.region
         ON CONFLICT (account_id) DO UPDATE SET region = excluded.region, total = excluded.total, deals = excluded.deals$$ AS by_hand,
       $$CALL hierroll.run_definition('d')$$ AS ours,
       'CREATE TEMP TABLE t AS TABLE %1$s; TRUNCATE %1$s; INSERT INTO %1$s SELECT account_id, region, 0, 0 FROM t;
        DROP TABLE t; ANALYZE %1$s' AS outdate \gset

CALL bench.time('join, filter, aggregate and upsert: new rows', :'ours', before => 'TRUNCATE summary',
                sql => :'by_hand', before_sql => 'TRUNCATE by_hand');
CALL bench.report('join, filter, aggregate and upsert: new rows', against => 'SQL', at_most => 1.2);
CALL bench.time('join, filter, aggregate and upsert: changed rows', :'ours', before => format(:'outdate', 'summary'),
                sql => :'by_hand', before_sql => format(:'outdate', 'by_hand'));
CALL bench.report('join, filter, aggregate and upsert: changed rows', against => 'SQL', at_most => 1.2);
CALL bench.agree('definition', 'SELECT sum(hashtext(s::text)) FROM summary s', 'SELECT sum(hashtext(s::text)) FROM by_hand s');
CALL bench.time('`preview` of the filtered join', $$SELECT count(*) FROM hierroll.preview('d', 'F')$$, sql => $$
    SELECT count(j.*) FROM (SELECT a.id, a.region, o.amount, o.stage FROM opportunity o JOIN account a ON a.id = o.account_id
                            WHERE o.stage IS DISTINCT FROM 'Lost' LIMIT 20) j$$);
CALL bench.report('`preview` of the filtered join', against => 'SQL');

-- A run over one row is all reading, binding and planning. Every node passes on 300 fields.
SELECT format('CREATE TABLE wide AS SELECT %s', string_agg(format('1::numeric AS f%s', i), ', ')) FROM generate_series(1, 300) i \gexec
CREATE FUNCTION each_field(pattern text, input text DEFAULT NULL) RETURNS text
RETURN (SELECT string_agg(format(pattern, i, input), ', ') FROM generate_series(1, 300) i);
CREATE PROCEDURE time_graph(shape text, nodes jsonb[], last text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM define(VARIADIC nodes || source('N0', 'Wide', each_field('F%s Numeric'))
                   || (writeback('W', last, NULL, 'Out', '') + '{"storageType": "Analytics"}'));
    CALL bench.time(shape, $run$CALL hierroll.run_definition('d')$run$);
    CALL bench.report(shape, at_most => 2);
END
$$;
SELECT array_agg(formula('N' || i, 'N' || i - 1, 'F1 Numeric {F1} + {F1} - {F2}')) AS graph FROM generate_series(1, 400) i \gset
CALL time_graph('400 formulas in a chain', :'graph', 'N400');
SELECT array_agg(joined('N' || i, (ARRAY['LeftOuter', 'Lookup', 'Inner'])[1 + i % 3], 'N' || i - 1, 'N0', 'F1 F1',
                        each_field('%2$s F%1$s', 'N' || i - 1))) AS graph FROM generate_series(1, 400) i \gset
CALL time_graph('400 joins in a chain', :'graph', 'N400');
SELECT array_agg(node) AS graph
FROM generate_series(1, 134) i,
     unnest(ARRAY[filter('A' || i, 'N' || i - 1, 'F1 Equals 1'), filter('B' || i, 'N' || i - 1, 'F1 NotEquals 1'),
                  appended('N' || i, ARRAY['A' || i, 'B' || i])]) node \gset
CALL time_graph('400 nodes in shared diamonds', :'graph', 'N134');

CALL hierroll.drop_definition('d');
DROP SCHEMA definition CASCADE;
