-- A small production schema, an empty sandbox whose ids start at 100, and a pipeline "west" that
-- copies the West's accounts with their contacts and owners. Run it with
--   CALL hierroll.run_pipeline('west');
SELECT format($$
    CREATE SCHEMA %1$s;
    CREATE TABLE %1$s.staff (
        id int GENERATED ALWAYS AS IDENTITY (START %2$s) PRIMARY KEY, login text NOT NULL UNIQUE,
        manager_id int REFERENCES %1$s.staff);
    CREATE TABLE %1$s.account (
        id int GENERATED ALWAYS AS IDENTITY (START %2$s) PRIMARY KEY, number text NOT NULL UNIQUE, region text,
        owner_id int REFERENCES %1$s.staff, parent_id int REFERENCES %1$s.account);
    CREATE TABLE %1$s.contact (
        id int GENERATED ALWAYS AS IDENTITY (START %2$s) PRIMARY KEY, email text NOT NULL UNIQUE, phone text,
        account_id int NOT NULL REFERENCES %1$s.account)$$, schema, first_id)
FROM (VALUES ('production', 1), ('sandbox', 100)) AS schemas (schema, first_id) \gexec

INSERT INTO production.staff (login, manager_id) VALUES ('chief', NULL), ('wes', 1), ('eve', 1);
INSERT INTO production.account (number, region, owner_id, parent_id) VALUES
    ('A-1', 'West', 2, NULL), ('A-2', 'West', 2, 1), ('A-3', 'East', 3, NULL), ('A-4', 'West', 2, 3);
INSERT INTO production.contact (email, phone, account_id) VALUES
    ('ann@example.com', '555-0101', 1), ('bob@example.com', '555-0102', 2), ('cy@example.com', '555-0103', 3);

CALL hierroll.create_pipeline('west', 'production', 'sandbox');
CALL hierroll.add_object('west', 'contact', 'email');
CALL hierroll.add_object('west', 'account', 'number', criteria => $$region = 'West'$$, cascade_criteria => true);
CALL hierroll.add_object('west', 'staff', 'login', referenced_only => true);
CALL hierroll.build_pipeline('west');
