# What the functions promise that needs a server of its own, or one built with ICU.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server start_standby);
use Test::More;

my $primary = start_server('primary', allows_streaming => 1, extra => [ '--encoding=UTF8', '--no-locale' ]);
$primary->safe_psql('postgres', 'CREATE EXTENSION hierroll; ' . slurp_file('examples/dreamhouse.sql') . q{
	CREATE TABLE bonus WITH (parallel_workers = 1) AS SELECT 1 + i % 3 AS role, 1 AS amount FROM generate_series(1, 3000) i;
	ANALYZE bonus;});

my $standby = start_standby($primary);
is( $standby->safe_psql('postgres', q{
		SET parallel_setup_cost = 0;
		SELECT pg_is_in_recovery(), (SELECT count(*) FROM hierroll.flatten('role')), (SELECT count(*) FROM hierroll.ancestry('role')),
		       (SELECT total_value FROM hierroll.rollup('role', 'bonus', 'amount', 'role') WHERE node_id = '10')}),
	't|8|15|2000', 'the functions work on a standby');
$standby->stop;

SKIP:
{
	skip 'this PostgreSQL is built without ICU', 3 unless $primary->safe_psql('postgres', "SELECT count(*) FROM pg_collation WHERE collprovider = 'i'");

	$primary->safe_psql('postgres', q{
		CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TABLE team (id text COLLATE any_case PRIMARY KEY, parent text, exact text COLLATE "C");
		INSERT INTO team VALUES ('Sales', NULL, NULL), ('East', 'SALES', 'SALES');
		CREATE VIEW cost(team, amount) AS VALUES ('EAST', 1), ('East', 10);});
	my $totals = "SELECT string_agg(node_id || ' ' || total_value, ', ' ORDER BY node_id) FROM hierroll.rollup('team', 'cost', 'amount', %s)";
	is($primary->safe_psql('postgres', sprintf $totals, "'team', parent => 'parent'"), 'East 11, Sales 11', 'a nondeterministic collation decides equality');
	is($primary->safe_psql('postgres', sprintf $totals, q{'team COLLATE "C"', parent => 'parent'}), 'East 10, Sales 10', 'unless a COLLATE clause overrides it');
	$primary->psql('postgres', sprintf($totals, "'team', parent => 'exact'"), stderr => \my $error);
	like($error, qr/"id" and "parent" have different collations/, 'two that disagree are refused');
}

# A thousand calls of each, with errors among them, in one connection.
my $growth = $primary->safe_psql('postgres', q{
	CREATE PROCEDURE call_all(rounds int) LANGUAGE plpgsql AS $$
	BEGIN
	    FOR round IN 1..rounds LOOP
	        PERFORM FROM hierroll.flatten('hierarchy_node', path_to_root => 'path_to_root');
	        PERFORM hierroll.ancestry('role', descendant => '1') LIMIT 1;
	        PERFORM FROM hierroll.rollup('role', 'role', 'id::numeric', '(id), parent_id', aggregate => (ARRAY['avg', 'count_distinct'])[1 + round % 2], group_by => 'name');
	        BEGIN
	            PERFORM FROM hierroll.rollup('role', 'role', '1 / (id - 1)', 'id');
	        EXCEPTION WHEN division_by_zero THEN
	        END;
	    END LOOP;
	END $$;
	CALL call_all(20);
	SELECT sum(used_bytes) AS before FROM pg_backend_memory_contexts \gset
	CALL call_all(1000);
	SELECT sum(used_bytes) - :before FROM pg_backend_memory_contexts;});
cmp_ok($growth, '<', 32_000, 'calls leave no memory behind');

done_testing();
