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
\endif
