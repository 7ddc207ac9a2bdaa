# A subscriber and a standby get the rows that a refresh writes, and the indexes are sound after them.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server start_standby);
use Test::More;

my $server = start_server('publisher', allows_streaming => 'logical');
$server->safe_psql(
	'postgres', q{
	CREATE EXTENSION hierroll;
	CREATE EXTENSION amcheck;
	CREATE TABLE node AS SELECT i AS id, nullif(i / 2, 0) AS parent FROM generate_series(1, 5000) i;
	CREATE TABLE fact AS SELECT i AS node, 1 AS amount, nullif(i % 3, 0) AS kind FROM generate_series(1, 5000) i;
	CALL hierroll.create_hierarchy('org', 'node', 'id', 'parent');
	CALL hierroll.add_measure('org', 'amount', 'fact', 'amount', 'node');
	CALL hierroll.add_measure('org', 'by kind', 'fact', 'amount', 'node', group_by => 'kind', target => 'org_kinds');
	CREATE INDEX ON org_summary (total_value);
	CREATE PUBLICATION totals FOR TABLE org_summary, org_kinds;
});
my $standby = start_standby($server);

my $subscriber = start_server('subscriber');
my $publisher = $server->connstr('postgres');
$subscriber->safe_psql(
	'postgres', qq{
	CREATE TABLE org_summary (node_id int, measure_type text, measure_unit text, node_value numeric,
	                          child_value numeric, total_value numeric, PRIMARY KEY (node_id, measure_type));
	CREATE TABLE org_kinds (LIKE org_summary, kind int);
	ALTER TABLE org_kinds REPLICA IDENTITY FULL;
	CREATE SUBSCRIPTION totals CONNECTION \$\$$publisher\$\$ PUBLICATION totals WITH (copy_data = false);
});

my $rows = 'TABLE org_summary ORDER BY 1; TABLE org_kinds ORDER BY node_id, kind';
my $check_indexes = q{
	SELECT count(bt_index_check(indexrelid, heapallindexed => true)) FROM pg_index
	WHERE indrelid IN ('org_summary'::regclass, 'org_kinds'::regclass) OR indexrelid = 'org_node_pkey'::regclass};

for my $step (
	[ 'a first refresh', 'SELECT', 5000 ],
	[ 'changed facts', 'UPDATE fact SET amount = 2 WHERE node % 100 = 0', 5050 ],
	[ 'a moved node', 'UPDATE node SET parent = 3 WHERE id = 64', 5050 ])
{
	my ($name, $change, $total) = @$step;
	$server->safe_psql('postgres', "$change; CALL hierroll.refresh('org')");
	$server->wait_for_catchup('totals');
	$server->wait_for_catchup($standby);
	my $stored = $server->safe_psql('postgres', $rows);
	is($subscriber->safe_psql('postgres', 'SELECT total_value FROM org_summary WHERE node_id = 1'),
		$total, "$name: the subscriber's total");
	is($subscriber->safe_psql('postgres', $rows), $stored, "$name: the subscriber's rows");
	is($standby->safe_psql('postgres', $rows), $stored, "$name: the standby's rows");
	is($_->safe_psql('postgres', $check_indexes), 4, "$name: the indexes of the " . $_->name) for $server, $standby;
}

my (undef, undef, $errors) = $server->psql(
	'postgres', q{
	ALTER TABLE org_summary REPLICA IDENTITY NOTHING;
	UPDATE fact SET amount = 3 WHERE node = 1;
	CALL hierroll.refresh('org');
});
like($errors, qr/does not have a replica identity/, 'an update that cannot be published is refused');

done_testing();
