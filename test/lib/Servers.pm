# What several TAP tests do with their servers.
package Servers;

use strict;
use warnings;
use Exporter qw(import);
use IPC::Run;
use PostgreSQL::Test::Cluster;

our @EXPORT_OK = qw(start_server start_standby start_pgbench has_cron preload_cron refreshed);

# The options are those of Cluster's init, and "settings" for postgresql.conf.
sub start_server
{
	my ($name, %options) = @_;
	my $server = PostgreSQL::Test::Cluster->new($name);
	my $settings = delete $options{settings};

	$server->init(%options);
	$server->append_conf('postgresql.conf', $settings) if defined $settings;
	$server->start;
	return $server;
}

sub start_standby
{
	my ($primary) = @_;
	my $standby = PostgreSQL::Test::Cluster->new($primary->name . '_standby');

	$primary->backup('copy');
	$standby->init_from_backup($primary, 'copy', has_streaming => 1);
	$standby->start;
	return $standby;
}

# It runs in the background, and adds what it says to the string that $output refers to.
sub start_pgbench
{
	my ($server, $output, @options) = @_;

	return IPC::Run::start([ qw(pgbench -n), @options, $server->connstr('postgres') ], '>&', $output);
}

sub has_cron
{
	my ($server) = @_;

	return $server->safe_psql('postgres', q{SELECT 1 FROM pg_available_extensions WHERE name = 'pg_cron'});
}

# Restarts the server with pg_cron, whose jobs connect to it by its socket.
sub preload_cron
{
	my ($server, @settings) = @_;

	$server->append_conf('postgresql.conf', $_) for "shared_preload_libraries = 'pg_cron'", "cron.host = '" . $server->host . "'", @settings;
	$server->restart;
	return;
}

# Refreshes "org", and gives the mode, the root's total of the measure "sum" and the number of wrong rows.
sub refreshed
{
	my ($server, $database) = @_;

	return $server->safe_psql(
		$database // 'postgres', q{
		CALL hierroll.refresh('org');
		SELECT mode, total_value, (SELECT count(*) FROM hierroll.verify('org')) FROM hierroll.runs, org_summary
		WHERE name = 'org' AND node_id = 1 AND measure_type = 'sum' ORDER BY run DESC LIMIT 1});
}

1;
