import { test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

test('definitions, in a script with no extension', () =>
  checkOutline(
    'deploy',
    `#!/usr/bin/env bash
readonly ROOT=/srv
count=0
count=1
DEBUG=1 make
# Logs.
log::info() {
  local level=1
  inner() { :; }
}
function clean-up { :; }
`,
    [
      'variable ROOT 2-2: readonly ROOT=/srv',
      'variable count 3-3: count=0',
      'function log::info 7-10: log::info()',
      'function inner 9-9: inner()',
      'function clean-up 11-11: function clean-up',
    ],
  ));

test('a function is certain in its own file and wherever that is sourced', () =>
  checkSites(`
=== lib/log.sh
say() { :; } # def
say hello # certain
=== lib/all.sh
. "$(dirname "\${BASH_SOURCE[0]}")/log.sh"
=== bin/a.sh
source "$(dirname "$0")/../lib/all.sh"
x="$(say a)" # certain
=== bin/b.bash
source $ROOT/lib/log.sh
if true; then A=1 say b | cat; fi # certain
=== bin/unsourced.sh
say c # possible
=== bin/own.sh
say() { :; }
say d
=== other/log.sh
say() { :; }
=== other/c.sh
. ./log.sh
say e
=== bin/either.sh
. "$DIR/log.sh"
say f # possible
`));

test('a function that is named as an argument may be called', () =>
  checkSites(`
=== a.sh
cleanup() { :; } # def
trap cleanup EXIT # possible
trap 'rm -f x; cleanup' INT # possible
ls | xargs cleanup # possible
echo cleanup
command cleanup
rm cleanup.log "$cleanup" ./cleanup
cleanup=1
`));

test('a variable is hidden by a local, and is not the function of its name', () =>
  checkSites(
    `
=== conf.sh
limit=3 # def
limit() { echo "\${limit:-1}"; } # certain
=== a.sh
. conf.sh
limit
f() { local limit=1; echo $limit; }
g() { limit=4; } # certain
echo $((limit + 1)) '$limit' # certain
read limit # certain
for ((i = 0; i < limit; i++)); do :; done # certain
=== b.sh
. conf.sh
limit=5 # possible
`,
    'refs',
  ));

test('code in a here-document runs unless its marker is quoted', () =>
  checkSites(`
=== a.sh
now() { :; } # def
cat <<END
$(now) # certain
now
END
cat <<'END'
$(now)
END
`));

test('a half-edited file keeps its calls', () =>
  checkSites(`
=== a.sh
save() { :; } # def
save # certain
other() {
  if true; then
    save # certain
`));

test('a base before a variable, `<>` and a here-string after a redirection are no syntax errors', () =>
  checkOutline(
    'a.sh',
    `run() {
  echo $((10#$1 + 16#\${2}))
  exec 3<>/tmp/lock
  cat > out <<< "$1"
}
`,
    ['function run 1-5: run()'],
  ));
