-- hierroll.live_total for callers without the owner's rights.
SET client_min_messages = error;
CREATE ROLE regress_live_owner;
CREATE ROLE regress_live_reader;
CREATE SCHEMA live_rights AUTHORIZATION regress_live_owner;
GRANT USAGE ON SCHEMA live_rights TO regress_live_reader;
SET search_path = live_rights;
SET ROLE regress_live_owner;

-- 1 > 2 > 4, and 1 > 3. The value fails for anybody but the owner, and is loud about a secret.
CREATE TABLE account (id int PRIMARY KEY, parent_id int);
CREATE TABLE deal (account_id int, amount text, price numeric DEFAULT 1.0);
INSERT INTO account VALUES (1, NULL), (2, 1), (3, 1), (4, 2);
INSERT INTO deal VALUES (2, '10'), (4, '5'), (3, '100');
CREATE FUNCTION number(amount text) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
    ASSERT current_user = 'regress_live_owner';
    IF amount = '7' THEN RAISE WARNING 'a secret'; END IF;
    RETURN amount::int;
END
$$;
CALL hierroll.create_hierarchy('sales', 'account', parent => 'parent_id');
CALL hierroll.add_measure('sales', 'amount', 'deal', 'number(amount)', 'account_id');
CALL hierroll.add_measure('sales', 'priced', 'deal', 'number(amount)', 'account_id', group_by => 'price', live => true);
CALL hierroll.track_changes('sales');
CALL hierroll.refresh('sales');
CREATE VIEW seen AS
SELECT string_agg(n || ': ' || total_value, ', ' ORDER BY n) FROM generate_series(1, 6) n, hierroll.live_total('sales', 'amount', n);
GRANT SELECT ON seen, sales_summary TO regress_live_reader;

-- It takes both a live measure and SELECT. Making a measure live leaves its rows current.
SET ROLE regress_live_reader;
TABLE seen;
SELECT * FROM hierroll.live_total('sales', 'priced', 1, '{1}');
SET ROLE regress_live_owner;
CALL hierroll.add_measure('sales', 'amount', 'deal', 'number(amount)', 'account_id', replace => true, live => true);
SELECT measure_type, live, refreshed_at IS NOT NULL AS is_refreshed FROM hierroll.measures WHERE schema_name = 'live_rights' ORDER BY 1;
GRANT SELECT (node_id, measure_type, node_value, child_value, total_value) ON sales_priced TO regress_live_reader;
INSERT INTO deal VALUES (4, '7');
SET ROLE regress_live_reader;
SET client_min_messages = notice;
TABLE seen;
SET client_min_messages = error;
SELECT * FROM hierroll.live_total('sales', 'priced', 1, '{1}');
SET ROLE regress_live_owner;
GRANT SELECT (price) ON sales_priced TO regress_live_reader;

-- Policies judge the live row: its values, its groups as they are stored, and a node that is not stored yet.
ALTER TABLE sales_summary ENABLE ROW LEVEL SECURITY;
ALTER TABLE sales_priced ENABLE ROW LEVEL SECURITY;
CREATE POLICY spelled ON sales_priced USING (node_id = 2 OR price::text <> '1.0');
SET ROLE regress_live_reader;
TABLE seen;
SELECT n, t.* FROM generate_series(1, 2) n, hierroll.live_total('sales', 'priced', n, '{1.00}') t;
SET ROLE regress_live_owner;
CREATE TABLE manages AS SELECT 'regress_live_reader'::name AS login, unnest('{2,4,5}'::int[]) AS id;
GRANT SELECT ON manages TO regress_live_reader;
CREATE POLICY managed ON sales_summary USING (EXISTS (SELECT FROM manages WHERE login = current_user AND id = node_id));
CREATE POLICY small ON sales_summary AS RESTRICTIVE USING (total_value < 20);
INSERT INTO account VALUES (5, 3), (6, 3);
TABLE seen;
SET ROLE regress_live_reader;
TABLE seen;
SET row_security = off;
TABLE seen;
RESET row_security;

-- A user's column is as it is stored, and unknown for a new row. A generated one follows the values.
SET ROLE regress_live_owner;
DROP POLICY small ON sales_summary;
ALTER TABLE sales_summary ADD gone int, ADD is_secret boolean DEFAULT false, ADD is_large boolean GENERATED ALWAYS AS (total_value > 20) STORED;
ALTER TABLE sales_summary DROP gone;
CREATE POLICY extra ON sales_summary AS RESTRICTIVE USING (NOT is_large);
SET ROLE regress_live_reader;
TABLE seen;
SET ROLE regress_live_owner;
UPDATE sales_summary SET is_secret = true WHERE node_id = 4;
ALTER POLICY extra ON sales_summary USING (to_jsonb(sales_summary) ->> 'is_secret' IS DISTINCT FROM 'true');
SET ROLE regress_live_reader;
TABLE seen;
SET ROLE regress_live_owner;
ALTER POLICY extra ON sales_summary USING (tableoid <> 0);
SET ROLE regress_live_reader;
TABLE seen;
SET ROLE regress_live_owner;
DROP POLICY extra ON sales_summary;

-- An error names no fact, and a hidden node is still like an unknown one.
CALL hierroll.track_changes('sales', enable => false);
INSERT INTO deal VALUES (3, 'a secret'), (4, 'a secret');
SET ROLE regress_live_reader;
SELECT * FROM hierroll.live_total('sales', 'amount', 3);
SELECT * FROM hierroll.live_total('sales', 'amount', 4);
SELECT * FROM hierroll.live_total('sales', 'amount', 5);
SET ROLE regress_live_owner;
\set VERBOSITY terse
SELECT * FROM hierroll.live_total('sales', 'amount', 4);

RESET ROLE;
DROP SCHEMA live_rights CASCADE;
DROP ROLE regress_live_owner, regress_live_reader;
