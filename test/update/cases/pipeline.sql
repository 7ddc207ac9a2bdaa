-- A pipeline that was built and run, with a mapping of the user's. It needs no new build.
\if :old
\i examples/sandbox.sql
CALL hierroll.set_mapping('west', 'contact', 'phone', $$'masked'$$);
CALL hierroll.run_pipeline('west');
\elif :between
CALL test.expect_error($$CALL hierroll.run_pipeline('west')$$, 'ALTER EXTENSION hierroll UPDATE');
CALL test.expect_error($$CALL hierroll.add_object('west', 'staff', 'login')$$, 'ALTER EXTENSION hierroll UPDATE');
CALL test.expect_error($$SELECT FROM hierroll.validate_pipeline('west')$$, 'ALTER EXTENSION hierroll UPDATE');
CALL test.expect($$SELECT DISTINCT child FROM hierroll.child_objects('sandbox.account') ORDER BY 1$$, 'sandbox.account sandbox.contact');
\else
INSERT INTO production.contact (email, phone, account_id) VALUES ('late', '555-0104', 1);
CALL hierroll.run_pipeline('west');
CALL test.expect('SELECT sum(inserted), sum(updated) FROM hierroll.executables', '1,0');
CALL test.expect($$SELECT a.number, c.phone FROM sandbox.contact c JOIN sandbox.account a ON a.id = c.account_id
                   WHERE email = 'late'$$, 'A-1,masked');

-- It takes the new calls too.
CREATE TABLE production.memo AS SELECT 1 AS id, 2 AS about;
CREATE TABLE sandbox.memo (id serial PRIMARY KEY, about int);
CALL hierroll.add_reference('west', 'memo', 'about', 'account');
CALL hierroll.add_object('west', 'memo', NULL, with_children => true);
CALL hierroll.build_pipeline('west');
CALL hierroll.run_pipeline('west');
CALL test.expect('SELECT number FROM sandbox.memo JOIN sandbox.account a ON a.id = about', 'A-2');
\endif
