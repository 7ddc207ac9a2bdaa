-- The two example dataflows.
CREATE SCHEMA dataflow_examples;
SET search_path = dataflow_examples;
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- An outer join, against FULL JOIN. Every third lead is converted, each to an opportunity of its own.
CREATE TABLE opportunity AS
SELECT i AS id, 'Deal ' || i AS name, nullif(i % 7, 0) * 10.25 AS amount FROM generate_series(1, 200) i;
CREATE TABLE lead AS
SELECT i AS id, 'Firm ' || i % 50 AS company, CASE WHEN i % 3 = 0 THEN i / 3 END AS converted_opportunity_id
FROM generate_series(1, 300) i;
\set document `cat examples/lead_funnel.json`
CALL hierroll.import_definition('funnel', :'document');
CALL hierroll.run_definition('funnel');
CALL hierroll.run_definition('funnel');
WITH ours AS (SELECT "Id"::int, "Name", "Amount", "Lead.Id"::int, "Lead.Company" FROM lead_funnel),
     joined AS (SELECT o.*, l.id, l.company FROM lead l FULL JOIN opportunity o ON o.id = l.converted_opportunity_id)
(TABLE ours EXCEPT ALL TABLE joined) UNION ALL (TABLE joined EXCEPT ALL TABLE ours);
SELECT count(*) FILTER (WHERE "Id" IS NOT NULL AND "Lead.Id" IS NOT NULL) AS converted,
       count(*) FILTER (WHERE "Id" IS NULL) AS unconverted, count(*) FILTER (WHERE "Lead.Id" IS NULL) AS without_lead
FROM lead_funnel;
CALL hierroll.drop_definition('funnel', drop_datasets => true);
DROP TABLE opportunity;

-- Roles: 1 is over 10 and 2, and 10 is over 11. Ann and Bea share the role 10.
CREATE TABLE user_role (id int, name text, parent_role_id int);
INSERT INTO user_role VALUES (1, 'Chief', NULL), (10, 'East', 1), (11, 'East rep', 10), (2, 'West', 1);
CREATE TABLE "user" (id text, name text, user_role_id int);
INSERT INTO "user" VALUES ('c', 'regress_chief', 1), ('a', 'regress_ann', 10), ('b', 'regress_bea', 10),
                          ('r', 'regress_rep', 11), ('w', 'regress_west', 2);
CREATE TABLE opportunity (name text, amount numeric, owner_id text);
INSERT INTO opportunity VALUES ('by chief', 1, 'c'), ('by ann', 2, 'a'), ('by bea', 4, 'b'), ('by rep', 8, 'r'),
                               ('by west', 16, 'w'), ('by nobody', 32, NULL);
\set document `cat examples/opportunities_by_role.json`
CALL hierroll.import_definition('by_role', :'document');
CALL hierroll.run_definition('by_role');
SELECT "Name", "Owner.Role.Roles", "Owner.Role.RolePath" FROM opportunities_by_role ORDER BY "Amount";
SELECT obj_description('opportunities_by_role'::regclass);

CREATE ROLE regress_sales;
CREATE ROLE regress_chief IN ROLE regress_sales;
CREATE ROLE regress_ann IN ROLE regress_sales;
CREATE ROLE regress_rep IN ROLE regress_sales;
GRANT USAGE ON SCHEMA dataflow_examples TO regress_sales;
GRANT SELECT ON opportunities_by_role, "user" TO regress_sales;
\set seen 'SELECT current_user, string_agg("Name", '', '' ORDER BY "Amount") FROM opportunities_by_role'

-- Until there is a policy, a grant shows nothing.
SET ROLE regress_chief;
:seen;
RESET ROLE;
CREATE POLICY by_role ON opportunities_by_role USING (EXISTS (
    SELECT FROM "user" u WHERE u.name = current_user AND (u.user_role_id::text = ANY ("Owner.Role.Roles") OR u.id = "OwnerId")));
SET ROLE regress_chief;
:seen;
SET ROLE regress_ann;
:seen;
SET ROLE regress_rep;
:seen;
RESET ROLE;

-- The policy outlives a run, and follows a role that moves.
UPDATE user_role SET parent_role_id = 2 WHERE id = 11;
CALL hierroll.run_definition('by_role');
SET ROLE regress_ann;
:seen;
RESET ROLE;

CALL hierroll.drop_definition('by_role');
SET client_min_messages = warning;
DROP SCHEMA dataflow_examples CASCADE;
DROP ROLE regress_chief, regress_ann, regress_rep, regress_sales;
