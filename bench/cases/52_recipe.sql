-- A recipe of lookups, formulas and an aggregate, against SQL that fills the same table; and a very long recipe.
CALL bench.section('Definitions and pipelines');
CREATE SCHEMA recipe;
SET search_path = recipe;
\i :root/test/lib/dpe.sql
\i :root/test/lib/recipe.sql

CREATE TABLE seller AS
SELECT '005' || lpad(i::text, 15, '0') AS id, 'Seller ' || i AS name, 'Team ' || i % 20 AS team, (i % 7 / 4.0)::numeric(3, 2) AS fee
FROM generate_series(1, 1000) i;
CREATE TABLE account AS
SELECT '001' || lpad(i::text, 15, '0') AS id, 'Firm ' || i AS name, 'Industry ' || i % 12 AS industry,
       (i % 30 / 100.0)::numeric(3, 2) AS discount
FROM generate_series(1, :nodes / 10) i;
CREATE TABLE opportunity AS
SELECT '006' || lpad(i::text, 15, '0') AS id, '001' || lpad((1 + abs(hashint4(i) % (:nodes / 10)))::text, 15, '0') AS account_id,
       '005' || lpad((1 + abs(hashint4(-i) % 1000))::text, 15, '0') AS owner_id, (ARRAY['Won', 'Lost', 'Open'])[1 + i % 3] AS stage,
       (abs(hashint4(i + 1) % 10000000) / 100.0)::numeric(12, 2) AS amount, date '2020-01-01' + i % 1800 AS close_date
FROM generate_series(1, :nodes) i;
CREATE TABLE recent AS SELECT * FROM opportunity LIMIT :nodes / 100;
ALTER TABLE seller ADD PRIMARY KEY (id);
ALTER TABLE account ADD PRIMARY KEY (id);
ALTER TABLE opportunity ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE) seller, account, opportunity, recent;

SELECT recipe(
    load('Deals', 'Opportunity', 'Id AccountId OwnerId Stage Amount CloseDate'),
    load('Accounts', 'Account', 'Id Name Industry Discount'), load('Sellers', 'Seller', 'Id Name Team'),
    join_on('J1', 'LOOKUP', 'Deals Accounts', 'AccountId', 'Id', 'Account', '{"slice": {"mode": "DROP", "fields": ["Account.Id"]}}'),
    join_on('J2', 'LOOKUP', 'J1 Sellers', 'OwnerId', 'Id', 'Owner', '{"slice": {"mode": "DROP", "fields": ["Owner.Id"]}}'),
    computed('F1', 'J2', 'Net', 'NUMBER', 'Amount * (1 - "Account.Discount")', '{"precision": 18, "scale": 2}'),
    computed('F2', 'F1', 'Won', 'NUMBER', $$case when Stage = 'Won' then Net else 0 end$$, '{"precision": 18, "scale": 2}'),
    computed('F3', 'F2', 'Year', 'NUMBER', 'year(CloseDate)', '{"precision": 4, "scale": 0}'),
    computed('F4', 'F3', 'Segment', 'TEXT', $$concat("Owner.Team", ': ', "Account.Industry")$$, '{"precision": 255}'),
    step('E', 'extractGrains', 'F4', '{"grainExtractions": []}'),
    step('A', 'aggregate', 'E', '{"groupings": ["Segment", "Year"], "aggregations": [{"action": "SUM", "source": "Net", "name": "Net"},
        {"action": "SUM", "source": "Won", "name": "Won"}, {"action": "COUNT", "name": "Deals"}]}'),
    save('S', 'A', 'segments')) \gset

-- CREATE TABLE AS may use parallel workers, as a run may, and INSERT may not.
CALL bench.time('recipe of two lookups, four formulas and an aggregate', $$CALL hierroll.run_definition('d')$$,
                before => 'DROP TABLE IF EXISTS segments', before_sql => 'DROP TABLE IF EXISTS segments_by_hand', sql => $$
    CREATE TABLE segments_by_hand AS
    SELECT s.team || ': ' || a.industry AS segment, extract(year FROM o.close_date) AS year, sum(round(o.amount * (1 - a.discount), 2)) AS net,
           sum(CASE WHEN o.stage = 'Won' THEN round(o.amount * (1 - a.discount), 2) ELSE 0.00 END) AS won, count(*) AS deals
    FROM opportunity o LEFT JOIN account a ON a.id = o.account_id LEFT JOIN seller s ON s.id = o.owner_id
    GROUP BY 1, 2$$);
CALL bench.agree('recipe', 'SELECT sum(hashtext(s::text)) FROM segments s', 'SELECT sum(hashtext(s::text)) FROM segments_by_hand s');
CALL bench.report('recipe of two lookups, four formulas and an aggregate', against => 'SQL', at_most => 1.2);

-- A load, 233 rounds of six nodes, and a save. Each round adds a field, and adds a number that it looks up to a running total.
CREATE PROCEDURE time_long_recipe(work text, object text, key text, number text) LANGUAGE plpgsql AS $body$
BEGIN
    PERFORM recipe(VARIADIC ARRAY[load('R0', 'Recent', format('Id %s Amount', key)), save('S', 'R233', 'rounds')] || array_agg(
        load('L' || i, object, 'Id ' || number)
        || join_on('J' || i, 'LOOKUP', format('R%s L%s', i - 1, i), key, 'Id', 'A', '{"slice": {"mode": "DROP", "fields": ["A.Id"]}}')
        || computed('F' || i, 'J' || i, 'Total', 'NUMBER', format('Amount + coalesce("A.%s", 0)', number), '{"scale": 2}')
        || computed('G' || i, 'F' || i, 'Size' || i, 'TEXT', $$case when Total > 50000 then 'big' else 'small' end$$)
        || step('K' || i, 'filter', 'G' || i, '{"filterExpressions": [{"field": "Total", "type": "NUMBER", "operator": "GREATER_OR_EQUAL", "operands": ["0"]}]}')
        || step('R' || i, 'schema', 'K' || i, format('{"slice": {"mode": "DROP", "fields": ["Amount", "A.%s"]},
                                                       "fields": [{"name": "Total", "newProperties": {"name": "Amount"}}]}', number)::jsonb)))
    FROM generate_series(1, 233) i;
    CALL bench.time(work, $$CALL hierroll.run_definition('d')$$, before => 'DROP TABLE IF EXISTS rounds');
    CALL bench.report(work, at_most => 10);
END
$body$;

CALL time_long_recipe('recipe of 1,400 nodes, small lookups', 'Seller', 'OwnerId', 'Fee');
CALL bench.agree('small lookups', 'SELECT sum("Amount") FROM rounds',
                 'SELECT sum(r.amount + 233 * s.fee) FROM recent r JOIN seller s ON s.id = r.owner_id');
CALL time_long_recipe('recipe of 1,400 nodes, large lookups', 'Account', 'AccountId', 'Discount');
CALL bench.agree('large lookups', 'SELECT sum("Amount") FROM rounds',
                 'SELECT sum(r.amount + 233 * a.discount) FROM recent r JOIN account a ON a.id = r.account_id');

CALL hierroll.drop_definition('d');
DROP SCHEMA recipe CASCADE;
