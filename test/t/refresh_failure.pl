# A cancel, an error or a crash in mid-refresh leaves the previous tables whole, and loses no change.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server);
use Test::More;

my $server = start_server('failure');

# The node table is written first, so a refresh that stops at the summary has written something.
$server->safe_psql(
	'postgres', q{
	CREATE EXTENSION hierroll;
	CREATE TABLE node AS SELECT i AS id, nullif(i / 2, 0) AS parent FROM generate_series(1, 1000) i;
	CREATE TABLE fact AS SELECT i AS node, 10 AS amount, 1 AS units FROM generate_series(1, 1000) i;
	CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
	CALL hierroll.add_measure('org', 'price', 'fact', 'amount / units', 'node');
	CALL hierroll.refresh('org');
	CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$
	BEGIN
		PERFORM pg_sleep(600) WHERE current_setting('application_name') = 'stalled';
		RETURN NULL;
	END $$;
	CREATE TRIGGER stall AFTER UPDATE ON org_summary EXECUTE FUNCTION stall();
});

sub sql
{
	my ($statement) = @_;
	return $server->safe_psql('postgres', $statement);
}

sub stored_rows
{
	return sql('TABLE org_node ORDER BY 1; TABLE org_summary ORDER BY 1');
}

# Starts a refresh, waits until it has written its rows, and returns what it said once it was stopped.
sub interrupt_refresh
{
	my ($interrupt) = @_;
	my $errors;
	my $client = IPC::Run::start(
		[
			'psql', '-X', '-d', $server->connstr('postgres') . ' application_name=stalled',
			'-c', "CALL hierroll.refresh('org')"
		],
		'2>', \$errors);
	$server->poll_query_until('postgres',
		"SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
	  or die "the refresh did not stall\n";
	$interrupt->();
	$client->finish;
	return $errors;
}

for my $mode ('full', 'incremental')
{
	sql("CALL hierroll.track_changes('org'); CALL hierroll.refresh('org')") if $mode eq 'incremental';
	my $before = stored_rows();
	sql('UPDATE node SET parent = 3 WHERE id = 4') if $mode eq 'full';

	sql('UPDATE fact SET amount = amount + 1, units = 0 WHERE node = 500');
	my (undef, undef, $errors) = $server->psql('postgres', "CALL hierroll.refresh('org')");
	like($errors, qr/division by zero/, "$mode: an expression fails");
	is(stored_rows(), $before, "$mode: an error changes nothing");
	sql('UPDATE fact SET units = 1 WHERE node = 500');

	$errors = interrupt_refresh(
		sub { sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") });
	like($errors, qr/canceling statement/, "$mode: a refresh is cancelled");
	is(stored_rows(), $before, "$mode: a cancel changes nothing");

	# The checkpoint puts the half-done refresh on disk.
	interrupt_refresh(sub { sql('CHECKPOINT'); $server->stop('immediate'); $server->start });
	is(stored_rows(), $before, "$mode: a crash changes nothing");

	sql("CALL hierroll.refresh('org')");
	is(sql('SELECT mode FROM hierroll.runs ORDER BY run DESC LIMIT 1'), $mode, "$mode: the next refresh");
	is(sql('SELECT total_value FROM org_summary WHERE node_id = 1'),
		sql('SELECT sum(amount) FROM fact'), "$mode: no change is lost");
}

done_testing();
