# Tracking on a logical subscriber and on a publisher, after a dump is restored, and with prepared transactions.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server refreshed);
use Test::More;

my $publisher = start_server('publisher', allows_streaming => 'logical', settings => 'max_prepared_transactions = 2');
my $subscriber = start_server('subscriber');
for my $server ($publisher, $subscriber)
{
	$server->safe_psql(
		'postgres', q{
		CREATE EXTENSION hierroll;
		CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
		INSERT INTO node VALUES (1, NULL), (2, 1);
		CREATE TABLE fact (id int PRIMARY KEY, node int, amount numeric(9, 2));
		CALL hierroll.create_hierarchy('org', 'node');
		CALL hierroll.add_measure('org', 'sum', 'fact', 'amount', 'node');
		CALL hierroll.add_measure('org', 'mean', 'fact', 'amount', 'node', aggregate => 'avg');
		CALL hierroll.track_changes('org');
		CALL hierroll.refresh('org');
	});
}

sub replicated
{
	my ($change) = @_;
	$publisher->safe_psql('postgres', $change);
	$publisher->wait_for_catchup('facts');
	return refreshed($subscriber);
}

$publisher->safe_psql('postgres',
	'INSERT INTO fact VALUES (1, 2, 10), (2, 1, 5); CREATE PUBLICATION facts FOR TABLE fact');
$subscriber->safe_psql('postgres',
	"CREATE SUBSCRIPTION facts CONNECTION '@{[ $publisher->connstr ]} dbname=postgres' PUBLICATION facts");
$subscriber->poll_query_until('postgres', q{SELECT every(srsubstate = 'r') FROM pg_subscription_rel})
  or die 'the first copy did not end';
is(refreshed($subscriber), 'incremental|15.00|0', 'the first copy');
is( replicated(
		'INSERT INTO fact VALUES (3, 2, 100); UPDATE fact SET amount = 20 WHERE id = 1; DELETE FROM fact WHERE id = 2'),
	'incremental|120.00|0', 'replicated inserts, updates and deletes');
is(replicated('TRUNCATE fact'), 'full|0.00|0', 'a replicated TRUNCATE');

$publisher->safe_psql(
	'postgres', q{
	CREATE PUBLICATION everything FOR ALL TABLES;
	SELECT pg_create_logical_replication_slot('all_tables', 'pgoutput');
	CALL hierroll.refresh('org');
	INSERT INTO fact VALUES (4, 2, 7);
});
is(refreshed($publisher), 'incremental|7.00|0', 'a refresh with all tables published');
is( $publisher->safe_psql(
		'postgres', q{
		SELECT bool_or(position('org_summary' IN data) > 0), bool_or(position('change_log' IN data) > 0)
		FROM pg_logical_slot_get_binary_changes('all_tables', NULL, NULL, 'proto_version', '1',
												'publication_names', 'everything')}),
	't|f', 'the summary is published, but the log is not');

# The dump has a change that no refresh has seen, and no log.
my $dump = PostgreSQL::Test::Utils::tempdir . '/dump';
$publisher->safe_psql('postgres', 'INSERT INTO fact VALUES (5, 2, 1); CREATE DATABASE restored');
$publisher->command_ok([ 'pg_dump', '-Fc', '-f', $dump, 'postgres' ], 'dump');
$publisher->command_ok([ 'pg_restore', '-j2', '-e', '-d', 'restored', $dump ], 'restore');
is(refreshed($publisher, 'restored'), 'full|8.00|0', 'the first refresh after a restore');
$publisher->safe_psql('restored', 'INSERT INTO fact VALUES (6, 2, 5)');
is(refreshed($publisher, 'restored'), 'incremental|13.00|0', 'tracking goes on with no manual step');

# A prepared transaction has all its rows in the log, whoever ends it and when.
for my $name ('kept', 'undone')
{
	my $first = $name eq 'kept' ? 100 : 200;
	$publisher->safe_psql('restored',
		"BEGIN; INSERT INTO fact SELECT $first + i, 2, 1 FROM generate_series(1, 10) i; PREPARE TRANSACTION '$name'");
}
is(refreshed($publisher, 'restored'), 'incremental|13.00|0', 'prepared transactions do not count yet');
$publisher->restart;
$publisher->safe_psql('restored', "COMMIT PREPARED 'kept'; ROLLBACK PREPARED 'undone'");
is(refreshed($publisher, 'restored'), 'incremental|23.00|0', 'the one that commits counts whole');

done_testing();
