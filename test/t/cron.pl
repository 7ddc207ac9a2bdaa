# schedule and unschedule, with the real pg_cron.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server has_cron preload_cron);
use Test::More;

my $node = start_server('cron');
plan skip_all => 'pg_cron is not installed' unless has_cron($node);

sub sql
{
	my ($sql, $database) = @_;
	return $node->safe_psql($database // 'postgres', "SET ROLE analyst; $sql");
}

sub error_of
{
	my ($sql, $database) = @_;
	return ($node->psql($database // 'postgres', "SET ROLE analyst; $sql"))[2];
}

$node->safe_psql('postgres', 'CREATE ROLE analyst LOGIN; CREATE DATABASE other');
for my $database (qw(postgres other))
{
	$node->safe_psql($database, 'CREATE EXTENSION hierroll; CREATE SCHEMA x AUTHORIZATION analyst');
	sql(q{
		CREATE TABLE x.n AS SELECT * FROM (VALUES (1, NULL), (2, 1)) v (id, parent);
		CREATE TABLE x.f AS SELECT 2 AS node, 5 AS amount;
		CALL hierroll.create_hierarchy('x.h', 'x.n', 'id', 'parent');
		CALL hierroll.add_measure('x.h', 'm', 'x.f', 'amount', 'node')}, $database);
}

my $schedule = q{CALL hierroll.schedule('h', '@reboot')};
like(error_of($schedule), qr/not loaded.*shared_preload_libraries/s, 'says how to get pg_cron');
preload_cron($node);
like(error_of($schedule), qr/CREATE EXTENSION pg_cron/, 'says to create the extension');
$node->safe_psql('postgres', 'CREATE EXTENSION pg_cron');
like(error_of($schedule), qr/GRANT USAGE ON SCHEMA cron TO analyst/, 'says which grant is missing');
$node->safe_psql('postgres', 'GRANT USAGE ON SCHEMA cron TO analyst');

like(error_of(q{CALL hierroll.schedule('h', 'often')}), qr/invalid schedule/, 'refuses a bad schedule');
like(error_of(q{CALL hierroll.schedule('h', '@daily', '{"a": 1}')}),
	qr/Only a definition/, 'a hierarchy takes no variables');
is( sql(qq{CALL hierroll.schedule('h', '0 3 1 1 *'); $schedule;
		CALL hierroll.create_hierarchy('x.h', 'x.n', 'id', 'parent', replace => true);
		SELECT schedule, command FROM cron.job}),
	q{@reboot|CALL hierroll.refresh('x.h')},
	'a hierarchy has one job, which replacing it keeps');

my ($grants, $call) = error_of($schedule, 'other') =~ /(GRANT USAGE.*)\n.*Run this there: (SELECT cron.schedule_in_database.*)/;
$node->safe_psql('postgres', $grants);
sql($call);

# A job written by hand, and one whose owner is under a policy that reads a setting.
$node->safe_psql(
	'postgres', q{
	CREATE TABLE x.guarded AS TABLE x.f;
	GRANT SELECT ON x.guarded TO analyst;
	ALTER TABLE x.guarded ENABLE ROW LEVEL SECURITY;
	CREATE POLICY tenant ON x.guarded USING (current_setting('app.tenant', true) = 'a')});
sql(q{
	CALL hierroll.create_hierarchy('x.by_hand', 'x.n', 'id', 'parent');
	SELECT cron.schedule('by hand', '@reboot', $$SET search_path = x; CALL hierroll.refresh('by_hand')$$);
	CALL hierroll.create_hierarchy('x.tenant', 'x.n', 'id', 'parent');
	CALL hierroll.add_measure('tenant', 'm', 'x.guarded', 'amount', 'node');
	CALL hierroll.schedule('tenant', '@reboot')});

$node->safe_psql('postgres', 'CREATE SCHEMA y AUTHORIZATION analyst');
sql(q{
	CREATE TABLE x.item AS SELECT 7 AS id;
	CREATE TABLE y.item (id int PRIMARY KEY);
	CALL hierroll.create_pipeline('x.copy', 'x', 'y');
	CALL hierroll.add_object('copy', 'item', 'id');
	CALL hierroll.build_pipeline('copy');
	CALL hierroll.schedule('copy', '@reboot')});

# The first of these two has no job of its own.
sql(q{
	CALL hierroll.create_hierarchy('x.first', 'x.n', 'id', 'parent');
	CALL hierroll.add_measure('first', 'm', 'x.f', 'amount', 'node');
	CALL hierroll.create_hierarchy('x.second', 'x.n', 'id', 'parent');
	CALL hierroll.add_measure('second', 'm', 'x.first_report', 'node_value', 'node_id');
	CALL hierroll.schedule('second', '@reboot')});

# Any other schedule would have the test wait for the next minute.
$node->restart;
ok( $node->poll_query_until(
		'postgres', q{SELECT count(DISTINCT jobid) = 6 FROM cron.job_run_details WHERE end_time IS NOT NULL}),
	'pg_cron runs the jobs');
my $total = 'SELECT total_value FROM x.h_summary WHERE node_id = 1';
is(sql($total), '5', 'the job refreshed the summary');
is(sql($total, 'other'), '5', 'so did the call printed for another database');
is(sql('SELECT count(*) FROM x.by_hand_node'), '2', 'so did a job that sets search_path');
is(sql(q{SELECT total_value FROM x.second_summary WHERE node_id = 1; CALL hierroll.unschedule('second')}),
	'5', 'a job refreshes what is upstream');
is(sql(q{TABLE y.item; CALL hierroll.drop_pipeline('copy')}), '7', 'a job ran the pipeline');
like(sql(q{SELECT return_message FROM cron.job_run_details WHERE command LIKE '%tenant%'}),
	qr/row-level security/, 'a policy fails the job');
is(sql('SELECT count(*) FROM x.tenant_summary'), '0', 'and no zeros are written');

my $jobs = q{SELECT string_agg(database, ' ' ORDER BY database) FROM cron.job WHERE jobname LIKE 'hierroll%'};
is(sql("CALL hierroll.unschedule('tenant'); $jobs"), 'other postgres', 'unschedule removes the job');
like(error_of(q{CALL hierroll.unschedule('tenant')}), qr/NOTICE.*not scheduled/, 'and may be repeated');
is($node->safe_psql('postgres', "CALL hierroll.drop_hierarchy('h'); $jobs"),
	'other', 'dropping removes the job of any role, in this database only');
($call) = error_of(q{CALL hierroll.unschedule('h')}, 'other') =~ /Run this there: (.*)/;
sql($call);
is(sql($jobs), '', 'the call printed by unschedule works');

done_testing();
