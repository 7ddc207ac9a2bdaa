-- How arguments are read, and what is said about bad ones.
CREATE SCHEMA arguments;
SET search_path = arguments;
CREATE TABLE account ("Account ID" int PRIMARY KEY, "ParentId" int REFERENCES account, "user" text UNIQUE, doc json, ids int[]);
CREATE TABLE sale ("Owner's, ID" int REFERENCES account, "Account ID" int REFERENCES account, amount numeric, "cost as is" int, note text);
INSERT INTO account VALUES (1, NULL, 'ann'), (2, 1, 'bob');
INSERT INTO sale VALUES (1, 2, 10, 3, 'ann'), (NULL, 2, 5, 3, 'x');

CREATE FUNCTION try(arguments text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    totals text;
    hint text;
BEGIN
    EXECUTE format('SELECT string_agg(concat(node_id, group_values, ''='', total_value), '' '' ORDER BY node_id, group_values)
                    FROM hierroll.rollup(%s)', arguments) INTO totals;
    RETURN totals;
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN format(E'%s %s\n      %s', SQLSTATE, SQLERRM, hint);
END
$$;
CREATE FUNCTION try_value(value text) RETURNS text RETURN try(format($$'account', 'sale', %L, 'Account ID'$$, value));
\pset tuples_only on
\pset format unaligned

-- An exact name is that column; anything else is an expression.
SELECT try($$'account', 'sale', 'cost as is', 'Owner''s, ID, Account ID', 'Account ID', 'ParentId'$$);
SELECT try($$'account', 'sale', 'AMOUNT', 'note', link_to => 'user'$$);
SELECT try($$'account', 'sale', ' amount ', '"Account ID"', group_by => 'cost as is, cast(amount AS int) as "a, b", ARRAY[1, 2]', aggregate => 'MAX'$$);
SELECT try_value('fact.amount * 2 -- doubled');
SELECT try_value($$(SELECT count(*) FROM account a, account b WHERE a."user" = fact.note) /* ) */ + length(';)')$$);
SELECT try($$'account', 'sale', 'amount', '(SELECT min(x) FROM (VALUES (1)) a(x), account b)', node_filter => 'node."user" = ''ann'''$$);

-- One expression and nothing more.
SELECT try_value(value) FROM unnest(ARRAY[
    'amount; DROP TABLE sale', 'amount) FROM sale --', '1) + (2', 'amount, 1', 'amount FROM sale', 'amount AS a', 'amount a',
    '1 UNION SELECT 2', 'DISTINCT amount', 'SELECT 1', '', '''open', 'amount /* open', 'fact.*', '$1',
    'sum(amount)', 'rank() OVER ()', 'generate_series(1, 2)', 'pg_sleep(0)']) value;
SELECT count(*) FROM sale;

-- Near misses and wrong types.
SELECT * FROM hierroll.rollup('account', 'sale', 'amont', 'Account ID');
SELECT try_value('amont * 2');
SELECT try_value('note');
SELECT try_value('amount > 5');
SELECT try_value(NULL);
SELECT try($$'account', 'sale', 'amount', 'account id'$$);
SELECT try($$'account', 'sale', 'amount', 'Account ID', parent => 'parentid'$$);
SELECT try($$'account', 'sale', 'amount', 'note'$$);
SELECT try($$'account', 'sale', 'amount', 'Account ID', id => 'doc'$$);
SELECT try($$'account', 'sale', 'amount', 'Account ID', path_to_root => 'doc'$$);
SELECT try(format($$'account', 'sale', 'amount', 'Account ID', %s$$, more)) FROM unnest(ARRAY[
    $$fact_filter => 'amount'$$, $$node_filter => 'true) OR (true'$$, $$aggregate => 'median'$$, $$group_by => 'note,'$$,
    $$group_by => 'note AS a FROM sale'$$, $$group_by => 'to_json(note)'$$, $$fact_id => 'nope'$$, $$weight => 'user'$$,
    $$link_to => 'Account ID, ParentId'$$, $$separator => ''$$, $$parent => 'ParentId', path_to_root => 'user'$$,
    $$edge_child => 'x'$$, $$edges => 'sale'$$, $$id => 'ParentId', parent => 'ParentId'$$]) more;

-- While the nodes are read, rate() comes to mean a function of another type.
CREATE FUNCTION rate() RETURNS numeric RETURN 1.5;
CREATE SCHEMA arguments_other;
CREATE FUNCTION arguments_other.rate() RETURNS int RETURN 2;
SELECT try($$'account', 'sale', 'rate()', 'Account ID', node_filter => 'set_config(''search_path'', ''arguments_other'', true) > '''''$$);
SET search_path = arguments;

-- An id that is NULL on a second look, when it is read as a parent would be, still makes a node.
CREATE SEQUENCE looks;
SELECT try($$'account', 'sale', 'amount', '1', 'nullif(nextval(''looks''), 2)', '0.0', node_filter => '"Account ID" = 1'$$);

-- What cannot be inferred lists the candidates.
SELECT try($$'account', 'sale', 'amount'$$);
SELECT try($$'sale', 'sale', 'amount'$$);
SELECT try($$'sale', 'sale', 'amount', id => 'amount'$$);
ALTER TABLE account DROP CONSTRAINT account_pkey CASCADE;
SELECT try($$'account', 'sale', 'amount'$$);

SELECT try($$NULL, 'sale', 'amount'$$);
SELECT try($$'account_user_key', 'sale', 'amount'$$);
SELECT try($$'account', NULL, 'amount', id => 'user', parent => 'user'$$);
SELECT try($$0::oid::regclass, 'sale', 'amount'$$);

-- The caller's rights and policies hold, and nothing can be written.
CREATE ROLE regress_arguments_reader;
GRANT USAGE ON SCHEMA arguments TO regress_arguments_reader;
GRANT SELECT ("Account ID", "ParentId") ON account TO regress_arguments_reader;
\set call '''account'', ''sale'', ''amount'', ''Account ID'', ''Account ID'', ''ParentId'''
SET ROLE regress_arguments_reader;
SELECT try(:'call');
RESET ROLE;
GRANT SELECT ON sale TO regress_arguments_reader;
ALTER TABLE sale ENABLE ROW LEVEL SECURITY;
CREATE POLICY small ON sale USING (amount < 10);
SET ROLE regress_arguments_reader;
SELECT try(:'call');
SELECT try(:'call' || $$, link_to => 'length("user")'$$);
RESET ROLE;
SELECT try(:'call' || $$, fact_filter => 'EXISTS (SELECT FROM sale FOR UPDATE)'$$);

-- Nor does the search path matter.
SET search_path = '';
SELECT sum(total_value) FROM hierroll.rollup('arguments.account', 'arguments.sale', 'amount::float8', 'Account ID', 'Account ID', 'ParentId');

-- A foreign key that is declared twice is one key. One that only a partition has is none.
SET search_path = arguments;
CREATE TABLE region (id int PRIMARY KEY, parent int, code text UNIQUE);
CREATE TABLE visit (code text REFERENCES region (code) REFERENCES region (code), amount int);
CREATE TABLE trip (region int, amount int) PARTITION BY LIST (amount);
CREATE TABLE any_trip PARTITION OF trip (FOREIGN KEY (region) REFERENCES region) DEFAULT;
INSERT INTO region VALUES (1, NULL, 'eu'), (2, 1, 'fr');
INSERT INTO visit VALUES ('eu', 3), ('fr', 4);
SELECT try($$'region', 'visit', 'amount', parent => 'parent'$$);
SELECT try($$'region', 'trip', 'amount', parent => 'parent'$$);

SET client_min_messages = warning;
DROP SCHEMA arguments, arguments_other CASCADE;
DROP ROLE regress_arguments_reader;
