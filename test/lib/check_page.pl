# Runs a manual page's SQL examples, in order, in one psql session on a new database.
#
# A "text" block straight after an "sql" block is the output that psql must print, errors
# included; any other block must succeed. A block under "<!-- not run: why -->" is left out.
# A line 'psql -XAt -c "QUERY" > NAME.svg' must give the picture of that name in docs.
use strict;
use warnings;
use IPC::Run qw(run);

my $page = shift;
my $markdown = do { local (@ARGV, $/) = $page; <> };
my $marker = '--next example--';
my @examples;

my $sql_block = qr/(<!-- not run:[^\n]*-->\n)?^```sql\n(.*?)^```\n(?:\n?```text\n(.*?)^```\n)?/ms;
my $picture_line = qr/^psql -XAt -c "([^"]*)" > ([\w-]+\.svg)$/m;

while ($markdown =~ /$sql_block|$picture_line/g)
{
	if (defined $4)
	{
		push @examples,
		  {
			sql => "\\set picture `cat docs/$5`\nSELECT ($4) = :'picture' AS is_current \\gset\n\\echo :is_current\n",
			expected => "t\n"
		  };
	}
	elsif (!$1)
	{
		push @examples, { sql => $2, expected => $3 };
	}
}

sub psql
{
	my ($database, $script) = @_;
	run [ qw(psql -X -q -d), $database ], '<', \$script, '>&', \my $output
	  or die "psql failed\n";
	return $output;
}

# Trailing blanks do not survive editors.
sub trimmed
{
	return $_[0] =~ s/ +$//mgr =~ s/\n+/\n/gr =~ s/\A\n//r;
}

psql('postgres', 'DROP DATABASE IF EXISTS manual; CREATE DATABASE manual;');
psql('manual', 'CREATE EXTENSION hierroll;') unless $markdown =~ /^CREATE EXTENSION hierroll;/m;
local $ENV{PGCLIENTENCODING} = 'UTF8';
my @outputs = split /^$marker\n/m,
  psql('manual', join '', map { "$_->{sql}\\warn $marker\n" } @examples), -1;

my $wrong = 0;
for my $example (@examples)
{
	my $output = trimmed(shift(@outputs) // "ERROR: not reached\n");
	next
	  if defined $example->{expected}
	  ? $output eq trimmed($example->{expected})
	  : $output !~ /\bERROR:|\berror:|^invalid command/m;
	print "In $page:\n$example->{sql}\nprinted:\n$output\n";
	$wrong++;
}
exit($wrong > 0);
