# Writers of facts and nodes, refreshes and live_total beside routine maintenance, checked all along against plain SQL.
# It does each job once. "make soak" sets SOAK_SECONDS and SOAK_SEED, and it then goes on that long.
use strict;
use warnings;
use List::Util qw(shuffle);
use PostgreSQL::Test::Utils;
use Servers qw(start_server start_pgbench);
use Test::More;

my $seconds = $ENV{SOAK_SECONDS} // 0;
my $seed = $ENV{SOAK_SEED} // 1;
srand($seed);

my $server = start_server('maintenance',
	settings => "log_statement = none\ndeadlock_timeout = 200ms\nautovacuum = on\njit = off\n"
	  . "client_min_messages = error\nlog_min_messages = error");

sub sql
{
	my ($statement, $database) = @_;
	return $server->safe_psql($database // 'postgres', $statement);
}

sql(q{
	CREATE EXTENSION hierroll;
	CREATE TABLE node (id int PRIMARY KEY, parent int, name text);
	INSERT INTO node SELECT i, nullif(i / 3, 0), 'first' FROM generate_series(1, 60) i;
	CREATE TABLE fact (id int, part int, node int, partner int, amount numeric(9, 2), month int,
	                   PRIMARY KEY (id, part)) PARTITION BY LIST (part);
	CREATE TABLE fact_0 PARTITION OF fact FOR VALUES IN (0);
	CREATE TABLE fact_1 PARTITION OF fact FOR VALUES IN (1);
	CREATE INDEX ON node (parent);
	CREATE INDEX ON fact (node);
	CREATE INDEX ON fact (partner);
	CREATE INDEX ON fact ((id % 90));
	CALL hierroll.create_hierarchy('org', 'node', parent => 'parent', label => 'name');
	CALL hierroll.add_measure('org', 'sum', 'fact', 'amount', 'node, partner');
	CALL hierroll.add_measure('org', 'mean', 'fact', 'amount', 'node', aggregate => 'avg', group_by => 'month');
	CALL hierroll.add_measure('org', 'min', 'fact', 'amount', 'node', aggregate => 'min');
	CALL hierroll.add_measure('org', 'max', 'fact', 'amount', 'node, partner', aggregate => 'max');
	CALL hierroll.add_measure('org', 'distinct', 'fact', 'id % 90', 'node', aggregate => 'count_distinct');
	CALL hierroll.add_measure('org', 'once', 'fact', 'id % 90', 'node', fact_id => 'id % 90');
	CALL hierroll.track_changes('org');
	CALL hierroll.refresh('org');

	-- These leave out totals that are 0 or NULL. A node on a loop has none.
	CREATE VIEW expected AS
	WITH RECURSIVE below (top, id) AS (
	    SELECT parent, id FROM node UNION SELECT top, n.id FROM below b JOIN node n ON n.parent = b.id),
	under AS (
	    SELECT * FROM (TABLE below UNION SELECT id, id FROM node) u
	    WHERE top IN (SELECT id FROM node EXCEPT SELECT id FROM below WHERE id = top)),
	own AS (SELECT top, f.* FROM fact f JOIN under u ON u.id = f.node),
	either AS (TABLE own UNION SELECT top, f.* FROM fact f JOIN under u ON u.id = f.partner)
	SELECT * FROM (
	    SELECT 'sum', top, NULL::int, sum(amount) FROM either GROUP BY top
	    UNION ALL SELECT 'mean', top, month, avg(amount) FROM own GROUP BY top, month
	    UNION ALL SELECT 'min', top, NULL, min(amount) FROM own GROUP BY top
	    UNION ALL SELECT 'max', top, NULL, max(amount) FROM either GROUP BY top
	    UNION ALL SELECT 'distinct', top, NULL, count(DISTINCT id % 90) FROM own GROUP BY top
	    UNION ALL SELECT 'once', top, NULL, sum(DISTINCT id % 90) FROM own GROUP BY top) e (measure, node, month, total)
	WHERE total <> 0;
	CREATE VIEW stored AS
	SELECT measure_type, node_id, NULL::int, total_value FROM org_summary WHERE total_value <> 0
	UNION ALL
	SELECT measure_type, node_id, month, total_value FROM org_mean WHERE total_value <> 0;
	CREATE VIEW wrong AS
	SELECT node FROM (TABLE expected UNION ALL TABLE stored) both_sides GROUP BY measure, node, month, total HAVING count(*) <> 2
	UNION ALL
	SELECT id FROM node FULL JOIN org_node ON node_id = id WHERE (id, parent, name) IS DISTINCT FROM (node_id, parent_id, label);
	CREATE VIEW wrong_live AS
	SELECT * FROM (SELECT * FROM expected ORDER BY random() LIMIT 2) e
	LEFT JOIN hierroll.live_total('org', measure, node, CASE measure WHEN 'mean' THEN ARRAY[month::text] END) ON true
	WHERE total_value IS DISTINCT FROM total;

	CREATE SEQUENCE writes;
	CREATE TABLE refreshed (run bigint PRIMARY KEY, mode text, facts bigint, wrong_rows bigint);
	CREATE PROCEDURE refresh(compare boolean) LANGUAGE plpgsql AS $$
	DECLARE
	    partitions regclass[] := ARRAY(SELECT relid FROM pg_partition_tree('fact'));
	    wrong_rows bigint;
	BEGIN
	    IF compare THEN
	        wrong_rows := count(*) FROM wrong_live;
	    END IF;
	    CALL hierroll.refresh('org');
	    IF compare THEN
	        wrong_rows := wrong_rows + count(*) FROM wrong;
	    END IF;

	    -- No snapshot hides a partition that was attached after the refresh had read the facts.
	    IF partitions <> ARRAY(SELECT relid FROM pg_partition_tree('fact')) THEN
	        wrong_rows := NULL;
	    END IF;
	    INSERT INTO refreshed SELECT run, mode, facts, wrong_rows FROM hierroll.runs ORDER BY run DESC LIMIT 1;
	END
	$$;
});

my $directory = PostgreSQL::Test::Utils::tempdir;
append_to_file(
	"$directory/write", q{
\set node random(1, 60)
\set partner random(1, 60)
\set id random(1, 500)
\set choice random(1, 10)
BEGIN;
SELECT nextval('writes');
\if :choice <= 2
DELETE FROM fact WHERE id = :id;
\elif :choice <= 5
UPDATE fact SET node = :partner, amount = amount + 1 WHERE id = :id;
\else
INSERT INTO fact VALUES (:id, :id % 2, :node, :partner, :id / 100.0, :node % 3)
ON CONFLICT (id, part) DO UPDATE SET partner = excluded.partner, month = excluded.month;
\endif
\sleep 1 ms
\if :choice = 10
ROLLBACK;
\else
COMMIT;
\endif
});

# A node that goes leaves orphans and unplaced facts until it comes back. One move in four closes a loop if the node has a child.
append_to_file(
	"$directory/reshape", q{
\set node random(2, 60)
\set earlier random(1, :node - 1)
\set any random(1, 60)
\set choice random(1, 10)
\if :choice = 1
DELETE FROM node WHERE id = :node;
\elif :choice <= 4
INSERT INTO node SELECT min(i), min(i) / 2, 'new' FROM generate_series(2, 60) i WHERE i NOT IN (SELECT id FROM node) HAVING count(*) > 0;
\elif :choice <= 6
UPDATE node SET name = 'name ' || :any WHERE id = :node;
\elif :choice <= 9
UPDATE node SET parent = :earlier WHERE id = :node;
\else
UPDATE node SET parent = coalesce((SELECT max(id) FROM node WHERE parent = :node), nullif(:any, :node)) WHERE id = :node;
\endif
});

# Only under REPEATABLE READ does the comparison see just the facts that the refresh saw.
append_to_file("$directory/refresh", "CALL refresh(false);\n\\sleep 5 ms\n");
append_to_file("$directory/compare",
	"BEGIN ISOLATION LEVEL REPEATABLE READ;\nCALL refresh(true);\nCOMMIT;\n\\sleep 5 ms\n");

# Maintenance takes tables in its own order, and so may lose a deadlock.
my $deadlocks = 0;

sub run_patiently
{
	my @command = @_;
	my $said;
	until (IPC::Run::run(\@command, '>&', \$said))
	{
		die "@command: $said" if $said !~ /deadlock detected/;
		$deadlocks++;
	}
	return;
}

sub maintain
{
	run_patiently(qw(psql -Xq -v ON_ERROR_STOP=1 -d), $server->connstr('postgres'), '-c', $_) for @_;
	return;
}

my $wrong_in_copies = 0;
my $next_part = 2;

# These jobs leave the sources as they are, and so must cause no full refresh.
my %quiet_jobs = (
	'reindexdb --concurrently' =>
	  sub { run_patiently(qw(reindexdb --concurrently -d), $server->connstr('postgres')) },
	'REINDEX of the log' => sub { maintain('REINDEX TABLE hierroll.change_log') },
	'VACUUM FULL of the log' =>
	  sub { maintain('VACUUM FULL hierroll.change_log', 'VACUUM FULL hierroll.logging_trigger') },
	'CLUSTER of the log' => sub { maintain('CLUSTER hierroll.change_log USING change_log_index') },
	'a dump' => sub {
		run_patiently(qw(pg_dump -Fc -f), "$directory/dump", $server->connstr('postgres'));
		sql('CREATE DATABASE copy');
		run_patiently(qw(pg_restore -e -j2 -d), $server->connstr('copy'), "$directory/dump");
		$wrong_in_copies += sql("CALL hierroll.refresh('org'); SELECT count(*) FROM wrong", 'copy');
		sql('DROP DATABASE copy');
	});
my %jobs = (
	%quiet_jobs,
	'VACUUM FULL' => sub { maintain(map { "VACUUM FULL $_" } qw(fact node org_summary org_mean_tally)) },
	'CLUSTER' => sub { maintain('CLUSTER fact USING fact_pkey', 'CLUSTER org_node USING org_node_pkey') },
	'a partition is attached, and the one before it goes' => sub {
		my $part = $next_part++;
		my $last = 'fact_' . ($part - 1);
		maintain(
			"CREATE TABLE fact_$part (LIKE fact)",
			"INSERT INTO fact_$part SELECT i, $part, i % 60 + 1, 1, i, 0 FROM generate_series(1, 100) i",
			"ALTER TABLE fact ATTACH PARTITION fact_$part FOR VALUES IN ($part)");
		maintain(rand() < 0.5 ? "ALTER TABLE fact DETACH PARTITION $last" : (), "DROP TABLE $last")
		  if $part > 2;
	},
	'a partition is detached, changed and attached' => sub {
		maintain(
			'CREATE TABLE spare PARTITION OF fact FOR VALUES IN (-1)',
			'INSERT INTO fact SELECT i, -1, 7, 8, 1, 1 FROM generate_series(1, 100) i',
			'ALTER TABLE fact DETACH PARTITION spare',
			'UPDATE spare SET amount = 2',
			'ALTER TABLE fact ATTACH PARTITION spare FOR VALUES IN (-1)',
			'TRUNCATE spare',
			'DROP TABLE spare');
	});

sub last_run
{
	return sql('SELECT coalesce(max(run), 0) FROM refreshed');
}

# A full refresh would wipe out any drift, so each job is followed by incremental ones.
sub await_incremental_runs
{
	my $run = last_run();
	$server->poll_query_until('postgres',
		"SELECT count(*) >= 3 FROM refreshed
		 WHERE run > $run AND mode = 'incremental' AND facts > 0 AND wrong_rows IS NOT NULL")
	  or die 'refreshes are no longer incremental';
	return;
}

my @until_stopped = ('-T', $seconds + 600, '--random-seed', $seed);
my $writers = start_pgbench($server, \my $writers_said, @until_stopped, '-c4', '-R500', '--verbose-errors', '-f', "$directory/write");
my $reshaper = start_pgbench($server, \my $reshaper_said, @until_stopped, '-R30', '--verbose-errors', '-f', "$directory/reshape");
my $refresher = start_pgbench($server, \my $refresher_said, @until_stopped, '-f', "$directory/refresh", '-f', "$directory/compare");
await_incremental_runs();

my (%done, %full_runs);
my $end = time + $seconds;
do
{
	for my $job (shuffle sort keys %jobs)
	{
		my $run = last_run();
		$jobs{$job}->();
		await_incremental_runs();
		$done{$job}++;
		$full_runs{$job} += sql("SELECT count(*) FROM refreshed WHERE run > $run AND mode = 'full'");
		$_->pump_nb for $writers, $reshaper, $refresher;
	}
} while (time < $end);
$_->signal('TERM') for $writers, $reshaper, $refresher;
$_->finish for $writers, $reshaper, $refresher;

unlike($writers_said . $reshaper_said, qr/ERROR|aborted/, 'no write failed');
unlike($refresher_said, qr/ERROR|aborted/, 'no refresh failed, but for those that can be retried');
is($full_runs{$_}, 0, "refreshes stay incremental beside $_") for sort keys %quiet_jobs;
is(sql('SELECT sum(wrong_rows) FROM refreshed'), 0, 'every comparison agreed');
is($wrong_in_copies, 0, 'and so did those in restored copies');
is(sql("CALL refresh(true); SELECT wrong_rows FROM refreshed ORDER BY run DESC LIMIT 1"), 0, 'and the last one');

note "seed $seed";
note "$_: $done{$_} times, with $full_runs{$_} full refreshes" for sort keys %jobs;
note "deadlocks that maintenance lost: $deadlocks";
note sql(q{
	SELECT format('%s writing transactions; %s refreshes, %s of them incremental; %s compared, with %s wrong rows',
	              (SELECT last_value FROM writes), count(*), count(*) FILTER (WHERE mode = 'incremental'),
	              count(wrong_rows), sum(wrong_rows))
	FROM refreshed});

done_testing();
