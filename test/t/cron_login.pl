# schedule refuses a job that pg_cron could never log in for, and each of its hints works.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server has_cron preload_cron);
use Test::More;

my $node = start_server('cron_login');
plan skip_all => 'pg_cron is not installed' unless has_cron($node);

# As under Debian's defaults, any role but the superuser is asked for a password.
my $superuser = $node->safe_psql('postgres', 'SELECT current_user');
unlink $node->data_dir . '/pg_hba.conf';
$node->append_conf('pg_hba.conf', "local all $superuser trust\nlocal all all scram-sha-256");
my $passwords = $node->basedir . '/pgpass';
local $ENV{PGPASSFILE} = $passwords;
preload_cron($node);
$node->safe_psql(
	'postgres', q{
	CREATE EXTENSION hierroll;
	CREATE EXTENSION pg_cron;
	CREATE ROLE analyst PASSWORD 'secret';
	GRANT USAGE ON SCHEMA cron TO analyst;
	GRANT CREATE ON SCHEMA public TO analyst;
	REVOKE CONNECT ON DATABASE postgres FROM PUBLIC;
	SET ROLE analyst;
	CREATE TABLE n AS SELECT * FROM (VALUES (1, NULL), (2, 1)) v (id, parent);
	CALL hierroll.create_hierarchy('h', 'n', 'id', 'parent')});

sub schedule
{
	return ($node->psql('postgres', q{SET ROLE analyst; CALL hierroll.schedule('h', '@reboot')}))[2];
}

sub follow_hint
{
	my ($cause) = @_;
	my $error = schedule();
	like($error, $cause, 'the job is refused');
	$node->safe_psql('postgres', $error =~ /HINT: +Have a superuser run (.*?)(?:, and restart the server)?\.$/m);
	return;
}

sub job_runs
{
	my ($how) = @_;
	is(schedule(), '', "the job is accepted $how");
	$node->safe_psql('postgres', 'TRUNCATE h_node, cron.job_run_details');
	$node->restart;
	ok($node->poll_query_until('postgres', 'SELECT count(*) = 2 FROM h_node'), 'and it runs');
	$node->safe_psql('postgres', q{CALL hierroll.unschedule('h')});
	return;
}

follow_hint(qr/may not log in/);
follow_hint(qr/may not connect to this database/);

append_to_file($passwords, "*:*:*:analyst:secret\n");
chmod 0600, $passwords;
job_runs('with a password file');
unlink $passwords;

follow_hint(qr/cannot connect as role "analyst".*no password supplied/s);
is($node->safe_psql('postgres', 'SELECT count(*) FROM cron.job'), '0', 'no job is left');
$node->restart;
job_runs('with background workers');

done_testing();
