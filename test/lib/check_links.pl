# perl check_links.pl PAGE...: checks that each link between Markdown pages leads to a file, and to a heading if it names one.
use strict;
use warnings;
use File::Basename qw(dirname);

sub without_code_blocks
{
	my $markdown = do { local (@ARGV, $/) = @_; <> };

	return $markdown =~ s/^```.*?^```$//msgr;
}

# GitHub names a heading by its words in lower case, joined by hyphens.
sub has_heading
{
	my ($page, $anchor) = @_;

	return grep { $anchor eq lc($_) =~ s/[^\w -]//gr =~ tr/ /-/r } without_code_blocks($page) =~ /^#+ (.*)$/mg;
}

my @pages = @ARGV;
my $broken = 0;

for my $page (@pages)
{
	for my $link (without_code_blocks($page) =~ s/`[^`\n]*`//gr =~ /\]\((?!\w+:)([^)\s]+)\)/g)
	{
		my ($path, $anchor) = split /#/, $link;
		my $target = $path eq '' ? $page : dirname($page) . "/$path";

		next if -e $target && (!defined $anchor || has_heading($target, $anchor));
		warn "$page: the link to $link leads nowhere\n";
		$broken++;
	}
}
exit($broken > 0);
