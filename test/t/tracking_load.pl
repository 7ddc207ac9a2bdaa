# Writers beside a refresh loop, a crash in the midst of it, and no drift.
use strict;
use warnings;
use PostgreSQL::Test::Utils;
use Servers qw(start_server start_pgbench);
use Test::More;

my $server = start_server('load');

sub sql
{
	my ($statement) = @_;
	return $server->safe_psql('postgres', $statement);
}

sql(q{
	CREATE EXTENSION hierroll;
	CREATE TABLE node (id int PRIMARY KEY, parent int REFERENCES node);
	INSERT INTO node SELECT i, nullif(i / 3, 0) FROM generate_series(1, 200) i;
	CREATE TABLE fact (id serial PRIMARY KEY, node int, partner int, amount numeric(9, 2), month int);
	CALL hierroll.create_hierarchy('org', 'node');
	CALL hierroll.add_measure('org', 'sum', 'fact', 'amount', 'node, partner');
	CALL hierroll.add_measure('org', 'mean', 'fact', 'amount', 'node', aggregate => 'avg', group_by => 'month');
	CALL hierroll.track_changes('org');
	CALL hierroll.refresh('org');
});

my $directory = PostgreSQL::Test::Utils::tempdir;
append_to_file(
	"$directory/write", q{
\set node random(1, 200)
\set partner random(1, 200)
\set id random(1, 500)
\set choice random(1, 10)
BEGIN;
INSERT INTO fact (node, partner, amount, month) VALUES (:node, :partner, :id / 100.0, :id % 3);
\if :choice <= 2
DELETE FROM fact WHERE id = :id;
\else
UPDATE fact SET node = :partner, amount = amount + 1 WHERE id = :id;
\endif
\if :choice = 10
ROLLBACK;
\else
COMMIT;
\endif
});
append_to_file("$directory/refresh", "CALL hierroll.refresh('org');\n");

my @until_stopped = qw(-T 600 --random-seed 1);

# At full speed, the writers could log enough during a short pause of the refreshes to make one full.
my $writers = start_pgbench($server, \my $writers_said, @until_stopped, '-c4', '-R500', '-f', "$directory/write");
my $refreshers = start_pgbench($server, \my $refreshers_said, @until_stopped, '-c2', '-f', "$directory/refresh");
ok( $server->poll_query_until(
		'postgres',
		"SELECT count(*) >= 100 FROM hierroll.runs WHERE mode = 'incremental' AND rows_written > 0"),
	'refreshes go on beside the writers');
$server->stop('immediate');
$_->finish for $writers, $refreshers;
unlike($writers_said . $refreshers_said, qr/ERROR/, 'no write and no refresh failed');

$server->start;
sql("CALL hierroll.refresh('org')");

# A full refresh at the end would have wiped out any drift.
is(sql("SELECT count(*) FROM hierroll.runs WHERE mode = 'full' AND run > (SELECT max(run) - 20 FROM hierroll.runs)"),
	0, 'the last refreshes were incremental');
is(sql("SELECT count(*) FROM hierroll.verify('org')"), 0, 'nothing has drifted');
is( sql('SELECT sum(node_value) FROM org_summary'),
	sql('SELECT sum(amount * CASE WHEN node = partner THEN 1 ELSE 2 END) FROM fact'),
	'the nodes hold every fact');

done_testing();
