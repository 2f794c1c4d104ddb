import type { Confiner } from './confiner.ts';

/**
 * Node cannot make system calls, and Perl is on every distribution. 444 to 446 create a rule set, add a rule and
 * enforce it, on every architecture. The rights are: write; remove and make; move (from version 2, without which no
 * file could change folders); truncate (from version 3). The arguments are folders, `--` and the program.
 */
const PROGRAM = `
sub refuse { print STDERR "overtime: $_[0]\\n"; exit 126 }
delete $ENV{PERL_BADLANG};
($version = syscall(444, 0, 0, 1)) >= 2 or refuse "the kernel has no Landlock, or is older than Linux 5.19";
$rights = 2 | 0x1ff << 4 | 1 << 13 | ($version > 2) << 14;
$set = syscall(444, $handled = pack("Q", $rights), 8, 0);
while (($folder = shift) ne "--") {
  open(F, "<", "$folder/.") and syscall(445, $set, 1, $rule = pack("Ql", $rights, fileno F), 0);
}
syscall(446, $set, 0) == 0 or refuse "Landlock refused to start: $!";
exec { $ARGV[0] } @ARGV or refuse "cannot start $ARGV[0]: $!";
`;

export const landlock: Confiner = {
  name: 'Landlock',
  nests: true,
  // Perl would otherwise complain of a missing locale.
  exports: { PERL_BADLANG: '0' },
  words: (folders, find) => [
    // With -t, Perl does not load what PERL5OPT names.
    ...[find('setpriv'), '--no-new-privs', find('perl'), '-tXe', PROGRAM],
    ...folders,
    '--',
  ],
};
