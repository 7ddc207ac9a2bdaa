-- A month-end pack for a made-up group of companies. docs/month-end.md walks through it.

-- Amounts are positive on an account's usual side, and its sign says how it counts toward its parent.
CREATE TABLE account (code int PRIMARY KEY, parent int REFERENCES account, name text, sign int);
INSERT INTO account VALUES
    (1, NULL, 'Difference', 1),
    (100, 1, 'Assets', 1), (110, 100, 'Cash', 1), (120, 100, 'Receivables', 1),
    (200, 1, 'Liabilities and equity', -1), (210, 200, 'Payables', 1), (220, 200, 'Capital', 1), (300, 200, 'Net income', 1),
    (400, 300, 'Revenue', 1), (410, 400, 'Sales', 1), (420, 400, 'Fees', 1),
    (500, 300, 'Costs', -1), (510, 500, 'Wages', 1), (520, 500, 'Services', 1);

-- The group raised its share of DE on 1 March.
CREATE TABLE entity (code text, owner text, share numeric, valid_from date, valid_to date);
INSERT INTO entity VALUES
    ('Group', NULL, 1, NULL, NULL), ('UK', 'Group', 1, NULL, NULL),
    ('DE', 'Group', 0.6, NULL, '2025-03-01'), ('DE', 'Group', 0.8, '2025-03-01', NULL);

-- Each entry has two lines. In February UK charged DE a fee, and DE sold nothing.
CREATE TABLE journal (day date, entity text, counterparty text, account int REFERENCES account, amount numeric(12, 2));
INSERT INTO journal
SELECT day::date, entity, counterparty, line.*
FROM (VALUES ('2025-01-02', 'UK', NULL, 220, 110, 1, 1000), ('2025-01-02', 'DE', NULL, 220, 110, 1, 500),
             ('2025-01-15', 'UK', NULL, 410, 110, 1, 400), ('2025-01-31', 'UK', NULL, 510, 110, -1, 150),
             ('2025-01-20', 'DE', NULL, 410, 110, 1, 300), ('2025-01-31', 'DE', NULL, 510, 110, -1, 100),
             ('2025-02-12', 'UK', NULL, 410, 110, 1, 500), ('2025-02-28', 'UK', NULL, 510, 110, -1, 150),
             ('2025-02-20', 'UK', 'DE', 420, 120, 1, 80), ('2025-02-20', 'DE', 'UK', 520, 210, 1, 80),
             ('2025-03-10', 'UK', NULL, 410, 110, 1, 450), ('2025-03-31', 'UK', NULL, 510, 110, -1, 150),
             ('2025-03-18', 'DE', NULL, 410, 110, 1, 600), ('2025-03-31', 'DE', NULL, 510, 110, -1, 100))
         entry (day, entity, counterparty, account, other_account, direction, amount),
     LATERAL (VALUES (account, amount), (other_account, direction * amount)) line;

CREATE TABLE budget (month date, account int REFERENCES account, amount numeric(12, 2));
INSERT INTO budget
SELECT make_date(2025, month, 1), account, amount FROM generate_series(1, 3) month, (VALUES (410, 800), (510, 240)) line (account, amount);

CREATE TABLE department (name text PRIMARY KEY, parent text REFERENCES department, headcount int);
INSERT INTO department VALUES ('Company', NULL, 0), ('Sales', 'Company', 1), ('North', 'Sales', 1), ('South', 'Sales', 1), ('Works', 'Company', 4);

-- The statements. All their measures share the table "monthly".
CALL hierroll.create_hierarchy('accounts', 'account', label => 'name', order_by => 'code');
CALL hierroll.add_measure('accounts', 'actual', 'journal', 'amount', weight => 'sign', target => 'monthly',
                          fact_time => 'day', every => 'month');
CALL hierroll.add_measure('accounts', 'budget', 'budget', 'amount', weight => 'sign', target => 'monthly',
                          fact_time => 'month', every => 'month');
CALL hierroll.add_measure('accounts', 'ytd', 'journal', 'amount', weight => 'sign', target => 'monthly',
                          fact_time => 'day', every => 'month', over_time => 'year_to_date');
CALL hierroll.add_measure('accounts', 'balance', 'journal', 'amount', weight => 'sign', target => 'monthly',
                          fact_time => 'day', every => 'month', over_time => 'running');

-- Consolidation. Ownership and eliminations come first, while each line still has its day.
CALL hierroll.create_hierarchy('entities', 'entity', 'code', 'owner', valid_during => 'valid_from, valid_to');
CALL hierroll.add_measure('entities', 'owned', 'journal', 'amount', 'entity', weight => 'share', counterparty => 'counterparty',
                          fact_time => 'day', every => 'month', group_by => 'account');
CALL hierroll.add_measure('accounts', 'consolidated', 'entities_owned', 'total_value', 'account', fact_filter => 'node_id = ''Group''',
                          weight => 'sign', target => 'monthly', fact_time => 'period', every => 'month');

-- This refreshes the entities first.
CALL hierroll.refresh('accounts');

SELECT repeat('  ', depth - 2) || label AS "March", actual, budget, actual - budget AS variance, ytd
FROM monthly_wide WHERE period = '2025-03-01' AND 300 = ANY (node_id || ancestors) ORDER BY sort_order;
