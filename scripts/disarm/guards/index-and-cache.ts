import type { Guard } from '../guard.ts';

const TREE_TESTS = 'test/quick/tree.test.ts';

export const INDEX_AND_CACHE: Guard[] = [
  {
    name: 'git-booleans',
    edits: [{ find: "!/^(false|no|off|[-+]?(0x)?0+[kmg]?|)$/i.test(value ?? 'true')", replace: "value === 'true'" }],
    test: { file: TREE_TESTS, title: 'every spelling of a boolean' },
    message: 'not the files that git lists',
  },
  {
    name: 'watcher-hard-links',
    edits: [{ find: ' && !this.sharedInodes.has(known.stamp.ino)', replace: '' }],
    test: { file: TREE_TESTS, title: 'a write through a hard link is seen at the next question' },
    message: 'a write through a hard link',
  },
  {
    name: 'absent-grouped',
    edits: [{ find: 'gaps.length <= NAMED_IN_A_FOLDER', replace: 'gaps.length > 0' }],
    test: { file: TREE_TESTS, title: 'many that are missing from one folder are one gap' },
    message: 'a gap for each file',
  },
  {
    name: 'empty-submodule',
    edits: [{ find: 'if (tracked.submodules.has(inRepository))', replace: 'if (false)' }],
    test: { file: TREE_TESTS, title: 'a submodule is a gap until it is initialised' },
    message: 'an empty submodule',
  },
  {
    name: 'no-checkout',
    edits: [{ find: 'this.lacksCheckout(repository, listing) ?', replace: 'false ?' }],
    test: { file: TREE_TESTS, title: 'a repository with nothing checked out is a gap' },
    message: 'no checkout in bare.git',
  },
  {
    name: 'link-to-indexed',
    edits: [{ find: 'isIndexed(snapshot, inner) || ', replace: '' }],
    test: { file: TREE_TESTS, title: 'a tracked link is a gap if it hides source, and only then' },
    message: 'the links that are gaps',
  },
  {
    name: 'tree-settings',
    edits: [{ find: 'this.worktrees.delete(key);\n    return remember', replace: 'void key;\n    return remember' }],
    test: { file: TREE_TESTS, title: 'each way to write a glob takes effect at the next question' },
    message: 'not left out by vendor',
  },
  {
    name: 'barrier',
    edits: [{ find: '      this.queued = undefined;\n', replace: '' }],
    test: {
      file: 'test/freshness.test.ts',
      title: '200 rounds of change-then-ask through MCP are all correct, by sweep',
    },
    message: 'a stale answer in round 1',
  },
  {
    name: 'ctime',
    edits: [{ find: '    stamp.ctimeMs === stats.ctimeMs &&\n', replace: '' }],
    test: { file: 'test/freshness.test.ts', title: 'an edit that keeps size and mtime is seen, by sweep' },
    message: 'the edit was missed',
  },
  {
    name: 'recent-stamp',
    edits: [{ find: 'settled: nowMs - changedMs > tickMs', replace: 'settled: true' }],
    test: { file: 'test/freshness.test.ts', title: 'a stamp taken within a clock tick of the write is never trusted' },
    message: 'a fresh stamp was trusted',
  },
  {
    name: 'build-comparison',
    edits: [{ find: "theirs === build.id ? 'matched' : 'skewed'", replace: "'matched'" }],
    test: {
      file: 'test/daemon.test.ts',
      title: 'another build of one version is answered and disclosed on every reply, over CLI and MCP',
    },
    message: 'the skew was not disclosed',
  },
  {
    name: 'database-check',
    edits: [{ find: 'if (identity.db === db) return undefined;', replace: 'if (db) return undefined;' }],
    test: {
      file: 'test/daemon.test.ts',
      title: 'a daemon of another database at this address is refused, naming both and the pid',
    },
    message: 'the wrong daemon was asked',
  },
  {
    name: 'ownership-lock',
    edits: [{ find: "tryLock(address.lock, 'exclusive')", replace: "tryLock(address.lock, 'shared')" }],
    test: { file: 'test/daemon.test.ts', title: 'a second daemon for one database gives way to the first' },
    message: 'a second daemon took the address',
  },
  {
    name: 'socket-owner',
    edits: [{ find: 'if (this.ownsSocket()) rmSync(', replace: 'rmSync(' }],
    test: { file: 'test/daemon.test.ts', title: "a daemon that exits late leaves its successor's socket alone" },
    message: "the successor's socket was removed",
  },
  {
    name: 'private-socket',
    edits: [{ find: 'if (stats.mode & 0o077) chmodSync(path, stats.mode & 0o700);', replace: '' }],
    test: {
      file: 'test/daemon.test.ts',
      title: 'one daemon is started on demand, reused, and reachable by its user alone',
    },
    message: 'other users can reach the socket',
  },
  {
    name: 'parser-build',
    edits: [{ find: ' || hello.ready !== build.id', replace: '' }],
    test: {
      file: 'test/daemon.test.ts',
      title: 'an upgrade under a running server is disclosed, and no process loads code of another build',
    },
    message: 'a parser of another build was used',
  },
  {
    name: 'foreign-database',
    edits: [{ find: 'if (isManaged || mayHoldIndex(path)) return;', replace: 'if (path) return;' }],
    test: {
      file: 'test/daemon.test.ts',
      title: 'a file named by --db that is not an index is refused and left untouched',
    },
    message: 'a foreign file was used',
  },
  {
    name: 'git-programs',
    edits: [{ find: "'core.fsmonitor=false', ", replace: '' }],
    test: { file: 'test/files.test.ts', title: "programs named by the repository's git config never run" },
    message: 'the program was run',
  },
  {
    name: 'gaps',
    edits: [{ find: 'if (gap && pattern.test(', replace: 'if (false && pattern.test(' }],
    test: { file: 'test/files.test.ts', title: "'bundle.js' is a gap where it could matter, and only there" },
    message: 'the gap was not reported',
  },
  {
    name: 'mcp-root',
    edits: [
      {
        find: 'const isWithin = (base: string): boolean => relativeInside(base, folder) !== undefined;',
        replace: 'const isWithin = (): boolean => true;',
      },
    ],
    test: { file: 'test/mcp.test.ts', title: 'a nested worktree and its parent each answer for themselves' },
    message: 'a foreign root was answered',
  },
  {
    name: 'inert-text',
    edits: [{ find: 'line.replace(ACTIVE,', replace: 'line.replace(/$^/g,' }],
    test: { file: 'test/cli.test.ts', title: "a repository's text cannot drive the terminal or forge a line" },
    message: 'a control character got through',
  },
  {
    name: 'volume-check',
    edits: [{ find: '!isSameVolume(volumeOf(nearest.path), volume)', replace: 'false' }],
    test: {
      file: 'test/cache-prune.test.ts',
      title: 'is kept when its nearest folder is on another volume than was recorded',
    },
    message: 'a root that is not proven gone was pruned',
  },
  {
    name: 'in-use-check',
    edits: [{ find: "'exclusive', PROBE_MS", replace: "'shared', PROBE_MS" }],
    test: {
      file: 'test/cache-prune.test.ts',
      title: 'never evicts an entry in use, with or without a daemon, and says that it is still over',
    },
    message: 'an entry in use was removed',
  },
  {
    name: 'cache-boundary',
    edits: [{ find: '  checkBoundary(home, entriesFolder(home), path);\n', replace: '' }],
    test: {
      file: 'test/cache-prune.test.ts',
      title: 'pruning cannot reach state, anything outside the cache, or the home folder',
    },
    message: 'could be removed',
  },
  {
    name: 'marker-after-success',
    edits: [
      {
        find: '        onProgress,\n        evidence,\n        answer: (view) => handler({ view, folder }, input),',
        replace:
          '        onProgress,\n        evidence,\n        answer: (view) => this.recordUse(root) && handler({ view, folder }, input),',
      },
    ],
    test: {
      file: 'test/cache-prune.test.ts',
      title: 'a failed or killed build adds no root and leaves no unmarked entry',
    },
    message: 'a root was added for a failure',
  },
  {
    name: 'verify-afresh',
    edits: [{ find: "FROM terms WHERE terms MATCH 'a' LIMIT 1", replace: 'FROM roots' }],
    test: {
      file: 'test/cache-prune.test.ts',
      title: 'is pruned by its running daemon, which leaves with the last one',
    },
    message: 'the prune harmed a live index',
  },
  {
    name: 'request-size',
    edits: [{ find: 'line.length > LIMITS.requestBytes', replace: 'false' }],
    test: {
      file: 'test/mcp.test.ts',
      title: 'answers and errors end with the receipt line, and carry the whole receipt',
    },
    message: 'request-too-large',
  },
  {
    name: 'import-layers',
    edits: [{ find: 'layerOf(other) > layerOf(own)', replace: 'false' }],
    test: { file: 'test/project/imports.test.ts', title: 'refuses code importing app' },
    message: 'expected [] to deeply equal',
  },
  {
    name: 'gate-isolation',
    edits: [{ find: 'return { folder, supply,', replace: 'return { folder, supply: original,' }],
    test: { file: 'test/project/gate.test.ts', title: 'one failing entry point changes no other verdict' },
    message: 'to deeply equal',
  },
  {
    name: 'watcher-second-turn',
    edits: [
      { find: '      await setImmediate();\n      await setImmediate();\n', replace: '      await setImmediate();\n' },
    ],
    test: { file: 'test/watcher.test.ts', title: 'a write made in the poll phase is heard' },
    message: 'a write was not heard',
  },
  {
    name: 'watcher-overflow',
    edits: [{ find: ' overflows++;', replace: ' overflows += 0;' }],
    test: { file: 'test/watcher.test.ts', title: 'an overflow of the queue is swept' },
    message: 'a write lost in an overflow',
  },
  {
    name: 'watcher-renames',
    edits: [{ find: 'this.moved.add(subject);', replace: 'this.moved.clear();' }],
    test: { file: 'test/watcher.test.ts', title: 'folders that change places are watched anew' },
    message: 'a write in a moved folder',
  },
  {
    name: 'watcher-cited-files',
    edits: [{ find: '        this.checkCited(file);\n', replace: '' }],
    test: {
      file: 'test/watcher.test.ts',
      title: 'a write through a link elsewhere is seen in a file that the answer quotes',
    },
    message: 'a quoted file was stale',
  },
  {
    name: 'watcher-own-process',
    edits: [{ find: 'this.options.watches === true && ', replace: '' }],
    test: { file: 'test/watcher.test.ts', title: "a program's own watches cannot hide a write from the library" },
    message: "a write lost in another's overflow",
  },
  {
    name: 'cold-definitions',
    edits: [{ find: '    this.files.want(name, folder);\n', replace: '' }],
    test: { file: 'test/quick/resolve-go.test.ts', title: 'a cold tree finds a declaration however it is laid out' },
    message: 'to deeply equal',
  },
  {
    name: 'cache-slack',
    edits: [{ find: 'bytes.buffer.byteLength === bytes.length', replace: 'bytes' }],
    test: { file: 'test/growth.test.ts', title: 'a cached file keeps no bytes alive but its own' },
    message: 'what the cache holds',
  },
  {
    name: 'heap-headroom',
    edits: [{ find: 'used < SHARE.suspect', replace: 'used' }],
    test: {
      file: 'test/limits.test.ts',
      title: 'a question with too many definitions is refused, and the daemon goes on',
    },
    message: 'heap out of memory',
  },
  {
    name: 'heap-flags',
    edits: [{ find: `.replaceAll('"', '')`, replace: '' }],
    test: { file: 'test/limits.test.ts', title: 'the heap is known however its size is given' },
    message: 'heap out of memory',
  },
  {
    name: 'refused-counts-dropped',
    edits: [{ find: '    this.ofStore?.kept.clear();\n', replace: '' }],
    test: { file: 'test/limits.test.ts', title: 'a refused `map` leaves nothing in the heap' },
    message: 'its counts were kept',
  },
  {
    name: 'folder-not-held',
    edits: [{ find: 'peek(file)?.symbols', replace: 'load(file.path)?.facts.symbols' }],
    test: { file: 'test/limits.test.ts', title: '`map` does not hold all of a folder at once' },
    message: 'the folder was held',
  },
  {
    name: 'search-left-in-time',
    edits: [{ find: '    if (!(await this.hasTimeFor(def))) return [];\n', replace: '' }],
    test: { file: 'test/structure.test.ts', title: 'is not searched for each further definition once the time is up' },
    message: 'the files that were looked at',
  },
  {
    name: 'tree-layout',
    edits: [{ find: 'production: 66', replace: 'production: 64' }],
    test: { file: 'test/syntax-trees.test.ts', title: 'tree-sitter-go.wasm' },
    message: 'to deeply equal',
  },
  {
    name: 'walk-deadline',
    edits: [
      {
        find: 'if (performance.now() < this.setting.deadline + GRACE_MS) return true;',
        replace:
          'if (performance.now() < this.setting.deadline + GRACE_MS || !file.path.endsWith("9.ts")) return true;',
      },
    ],
    test: { file: 'test/structure.test.ts', title: 'is left when the time is up, and `map` goes on from there' },
    message: 'the files that were left',
  },
  {
    name: 'map-of-this-tree',
    edits: [
      {
        find: 'remember(this.known().kept, Kind,',
        replace: 'remember(Object.assign(Kind, { all: Reflect.get(Kind, "all") ?? new Map() }).all, Kind,',
      },
    ],
    test: { file: 'test/structure.test.ts', title: 'is answered as a whole' },
    message: 'a count of an earlier tree',
  },
  {
    name: 'impact-stop',
    edits: [{ find: 'stopped: { depth, unfollowed: frontier.length, why }', replace: 'stopped: null' }],
    test: { file: 'test/structure.test.ts', title: 'says where it stopped, also over MCP' },
    message: 'an impact that stopped early',
  },
  {
    name: 'release-check',
    edits: [{ find: 'if (code.length > 0)', replace: 'if (false)' }],
    test: { file: 'test/project/release.test.ts', title: 'refuses changed code under a tagged version' },
    message: /No code has changed since v1\.2\.3.*expected \+0 to be 1/s,
  },
  {
    name: 'marker-digest',
    edits: [{ find: 'data.digest !== digestOf(data)', replace: 'false' }],
    test: {
      file: 'test/fuzz/markers.test.ts',
      title: 'a damaged marker deletes nothing, and questions are still answered',
    },
    message: 'to match object { removed: [], failed: [] }',
  },
  {
    name: 'daemon-answer',
    edits: [{ find: 'fault === undefined', replace: 'true' }],
    test: {
      file: 'test/fuzz/replies.test.ts',
      title: 'a damaged reply is answered in process, or still reads as a reply',
    },
    message: 'Property failed',
  },
  {
    name: 'suspended-parser',
    edits: [{ find: 'const TICKS = 10;', replace: 'const TICKS = 1;' }],
    test: {
      file: 'test/suspension.test.ts',
      title: 'a parser is not blamed for the time that its parent was held up',
    },
    message: 'the gaps after a suspension',
  },
];
