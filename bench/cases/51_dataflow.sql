-- Dataflows that do an outer join the only way they can, against SQL that fills the same tables.
CALL bench.section('Definitions and pipelines');
CREATE SCHEMA dataflow;
SET search_path = dataflow;
\i :root/test/lib/dpe.sql
\i :root/test/lib/dataflow.sql

-- Every other lead is converted, each to an opportunity of its own.
CREATE TABLE opportunity AS
SELECT '006' || lpad(i::text, 15, '0') AS id, 'Deal ' || i AS name, (abs(hashint4(i) % 10000000) / 100.0)::numeric(12, 2) AS amount,
       false AS is_deleted
FROM generate_series(1, :nodes) i;
CREATE TABLE lead AS
SELECT '00Q' || lpad(i::text, 15, '0') AS id, 'Firm ' || i AS company, abs(hashint4(-i) % 1000000)::numeric AS revenue,
       CASE WHEN i % 2 = 0 THEN '006' || lpad((1 + i::bigint * 7919 % :nodes)::text, 15, '0') END AS converted_opportunity_id,
       false AS is_deleted
FROM generate_series(1, :nodes) i;
ALTER TABLE opportunity ADD PRIMARY KEY (id);
ALTER TABLE lead ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE) opportunity, lead;

-- The long way: a list of the keys of both sides, with each side augmented onto it, and three datasets.
SELECT flow(
    digest('Leads', 'Lead', 'Id, Company, Revenue, ConvertedOpportunityId'), digest('Deals', 'Opportunity', 'Id, Name, Amount'),
    digest('LeadKeys', 'Lead', 'Id, ConvertedOpportunityId none, IsDeleted'), digest('DealKeys', 'Opportunity', 'Id, IsDeleted'),
    action('Open', 'filter', '{"source": "LeadKeys", "filter": "ConvertedOpportunityId:EQ:none"}'),
    action('Padded', 'computeExpression', '{"source": "DealKeys", "computedFields": [
        {"name": "ConvertedOpportunityId", "type": "Text", "saqlExpression": "\"none\""}]}'),
    action('OpenLeads', 'augment', '{"left": "Open", "right": "Leads", "left_key": ["Id"], "right_key": ["Id"],
        "relationship": "Lead", "right_select": ["Company", "Revenue", "ConvertedOpportunityId"]}'),
    action('DealLeads', 'augment', '{"left": "Padded", "right": "Leads", "left_key": ["Id"], "right_key": ["ConvertedOpportunityId"],
        "relationship": "Lead", "right_select": ["Company", "Revenue", "ConvertedOpportunityId"]}'),
    action('Both', 'append', '{"sources": ["OpenLeads", "DealLeads"]}'),
    action('Joined', 'augment', '{"left": "Both", "right": "Deals", "left_key": ["Id"], "right_key": ["Id"],
        "relationship": "Deal", "right_select": ["Name", "Amount"]}'),
    action('R1', 'sfdcRegister', '{"source": "Leads", "alias": "leads"}'),
    action('R2', 'sfdcRegister', '{"source": "Deals", "alias": "deals"}'),
    action('R3', 'sfdcRegister', '{"source": "Joined", "alias": "joined"}')) \gset
\set document `cat :root/examples/lead_funnel.json`
CALL hierroll.import_definition('funnel', :'document');

CREATE TABLE leads_by_hand (id text, company text, revenue numeric, converted_opportunity_id text);
CREATE TABLE deals_by_hand (id text, name text, amount numeric);
CREATE TABLE joined_by_hand (id text, padding text, is_deleted text, company text, revenue numeric, converted text, name text, amount numeric);
CREATE TABLE funnel_by_hand (id text, name text, amount numeric, lead_id text, company text);

-- Both sides start from empty tables.
CALL bench.time('outer-join dataflow with three datasets', $$CALL hierroll.run_definition('d')$$,
                before => 'DROP TABLE IF EXISTS leads, deals, joined',
                before_sql => 'TRUNCATE leads_by_hand, deals_by_hand, joined_by_hand', sql => $$
    INSERT INTO leads_by_hand SELECT id, company, revenue, converted_opportunity_id FROM lead;
    INSERT INTO deals_by_hand SELECT id, name, amount FROM opportunity;
    INSERT INTO joined_by_hand
    SELECT coalesce(o.id, l.id), 'none', coalesce(o.is_deleted, l.is_deleted)::text, l.company, l.revenue,
           l.converted_opportunity_id, o.name, o.amount
    FROM lead l FULL JOIN opportunity o ON o.id = l.converted_opportunity_id$$);
CALL bench.agree('dataflow', 'SELECT sum(hashtext(j::text)) FROM joined j', 'SELECT sum(hashtext(j::text)) FROM joined_by_hand j');
CALL bench.report('outer-join dataflow with three datasets', against => 'SQL', at_most => 2);

SELECT $$CALL hierroll.run_definition('funnel')$$ AS ours,
       $$INSERT INTO funnel_by_hand SELECT o.id, o.name, o.amount, l.id, l.company
         FROM lead l FULL JOIN opportunity o ON o.id = l.converted_opportunity_id$$ AS by_hand \gset
CALL bench.time('`examples/lead_funnel.json`: first run', :'ours', before => 'DROP TABLE IF EXISTS lead_funnel',
                sql => :'by_hand', before_sql => 'TRUNCATE funnel_by_hand');
CALL bench.report('`examples/lead_funnel.json`: first run', against => 'SQL', at_most => 2);

-- A later run deletes the rows first, so as not to block readers.
CALL bench.time('`examples/lead_funnel.json`: later run', :'ours', sql => 'DELETE FROM funnel_by_hand; ' || :'by_hand');
CALL bench.report('`examples/lead_funnel.json`: later run', against => 'SQL', at_most => 2);
CALL bench.agree('funnel', 'SELECT sum(hashtext(f::text)) FROM lead_funnel f', 'SELECT sum(hashtext(f::text)) FROM funnel_by_hand f');

CALL hierroll.drop_definition('d');
CALL hierroll.drop_definition('funnel');
DROP SCHEMA dataflow CASCADE;
