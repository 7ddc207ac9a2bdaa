# One query on hierroll.health catches each way in which a job under pg_cron goes wrong.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server start_standby has_cron preload_cron);
use Test::More;

my $node = start_server('health', allows_streaming => 1);
plan skip_all => 'pg_cron is not installed' unless has_cron($node);
preload_cron($node, 'max_connections = 30');

sub sql
{
	my ($sql, $role) = @_;
	return $node->safe_psql('postgres', 'SET ROLE ' . ($role // 'analyst') . "; $sql");
}

# Any schedule but @reboot would have the test wait for the next minute.
sub run_jobs
{
	$node->safe_psql('postgres', 'TRUNCATE cron.job_run_details');
	$node->restart;
	$node->poll_query_until('postgres',
		q{SELECT count(*) = (SELECT count(*) FROM cron.job) FROM cron.job_run_details WHERE status IN ('succeeded', 'failed')})
	  or die 'the jobs did not run';
	return;
}

my @cases = qw(well accepted renamed orphaned unknown emptied untriggered locked_out);
$node->safe_psql(
	'postgres', q{
	CREATE EXTENSION hierroll;
	CREATE EXTENSION pg_cron;
	CREATE ROLE analyst LOGIN;
	CREATE ROLE remote LOGIN;
	GRANT remote TO analyst;
	GRANT USAGE ON SCHEMA cron TO PUBLIC;
	GRANT CREATE ON SCHEMA public TO PUBLIC});
for my $case (@cases)
{
	my $rule = $case eq 'accepted' ? q{'ignore'} : 'NULL';
	sql(qq{
		CREATE TABLE ${case}_n AS SELECT * FROM (VALUES (1, NULL), (2, 1), (3, 2)) v (id, parent);
		CREATE TABLE ${case}_f AS SELECT 3 AS node, 5 AS amount;
		CALL hierroll.create_hierarchy('$case', '${case}_n', 'id', 'parent');
		CALL hierroll.add_measure('$case', 'm', '${case}_f', 'amount', 'node', unplaced => $rule);
		CALL hierroll.track_changes('$case');
		CALL hierroll.schedule('$case', '\@reboot')}, $case eq 'locked_out' ? 'remote' : undef);
}

my $alert = 'SELECT name FROM hierroll.health WHERE problem IS NOT NULL ORDER BY 1';
run_jobs();
is(sql('SELECT problem, last_error FROM hierroll.health WHERE problem IS NOT NULL'), '', 'all is well at first');

# The owner can no longer put the trigger back, since the table is now another's.
sql(q{
	INSERT INTO accepted_f VALUES (9, 1);
	ALTER TABLE renamed_f RENAME amount TO value;
	DELETE FROM orphaned_n WHERE id = 2;
	INSERT INTO unknown_f VALUES (9, 880), (8, 1);
	DELETE FROM emptied_n;
	RESET ROLE;
	ALTER TABLE untriggered_f OWNER TO CURRENT_USER, DISABLE TRIGGER ALL;
	GRANT SELECT ON untriggered_f TO analyst});
unlink $node->data_dir . '/pg_hba.conf';
$node->append_conf('pg_hba.conf', "local all remote reject\nlocal all all trust\nlocal replication all trust");
run_jobs();

is(sql($alert), join("\n", sort @cases[ 2 .. $#cases ]), 'one query finds each fault, and no other');
my %expected = (
	well => qr/^0\|0\|t\|\|$/,
	accepted => qr/^1\|0\|t\|\|$/,
	renamed => qr/^0\|0\|f\|.*"amount" does not exist.*\|It cannot be refreshed: .*"amount" does not exist\.$/s,
	orphaned => qr/^0\|1\|t\|\|Missing parents or loops break 1 of its nodes/,
	unknown => qr/^2\|0\|t\|\|Measure "m" leaves out 2 of its facts/,
	emptied => qr/^1\|0\|t\|\|It had no nodes/,
	untriggered => qr/^0\|0\|f\|\|.*trigger/,
	locked_out => qr/^0\|0\|t\|connection failed\|Its last scheduled run failed/);
my $columns = 'SELECT unplaced_facts, broken_nodes, incremental, last_error, problem FROM hierroll.health';
like(sql("$columns WHERE name = '$_'"), $expected{$_}, $_) for @cases;
is(sql('SELECT name FROM hierroll.health', 'remote'), 'locked_out', 'a role sees just its own');

sql(q{
	CALL hierroll.create_hierarchy('downstream', 'unknown_node', 'node_id', 'parent_id');
	SET client_min_messages = error;
	CALL hierroll.refresh('downstream');
	UPDATE unknown_f SET amount = amount + 1});
like(sql("$columns WHERE name = 'downstream'"), qr/depends on hierarchy "unknown"/, 'a problem upstream shows');

my $standby = start_standby($node);
is($standby->safe_psql('postgres', $alert), sql($alert), 'a standby says the same');
is($standby->safe_psql('postgres', q{SELECT DISTINCT relation FROM hierroll.verify('downstream')}),
	'unknown_summary', 'and verifies what is upstream');

$node->safe_psql('postgres', q{CALL hierroll.set_owner('well', 'remote'); REVOKE remote FROM analyst; GRANT SELECT ON well_n, well_f TO remote});
like(sql("$columns WHERE name = 'well'", 'remote'), qr/logs in as role "analyst"/, 'a job of the former owner is a problem');

done_testing();
