// Each way to install runs the main job. Everything goes into scratch folders.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import { Scratch, commandPath, nodes, root, shared } from './lib/harness.mjs';

const [node] = nodes;
const build = path.relative(root, path.dirname(commandPath));

const BUSY = `function busy() {
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < 100_000) for (let i = 0; i < 1e6; i++);
}`;

function make(scratch, ...args) {
  return scratch.check(['make', '-s', '-C', root, `BUILD=${build}`, 'LDCONFIG=true', ...args]);
}

function filesIn(scratch, folder) {
  return scratch.check(['find', folder, '!', '-type', 'd']).stdout.split('\n').filter(Boolean);
}

function assertBusyIsHottest(json) {
  assert.equal(JSON.parse(json).functions[0].name, 'busy');
}

function assertRecords(scratch, command, options) {
  scratch.check([...command, 'record', '-q', '--', node.path, '-e', `${BUSY} busy()`], options);
  assertBusyIsHottest(scratch.check([...command, 'report', '--format=json'], options).stdout);
}

function assertProfiles(scratch, name) {
  const script = `${BUSY} JSON.stringify(require(${JSON.stringify(name)}).profile(busy).report)`;
  assertBusyIsHottest(scratch.check([node.path, '-p', script]).stdout);
}

/** The libraries that the loader takes from outside `scratch`. */
function systemLibraries(scratch, program) {
  const { stdout } = scratch.check(['ldd', program]);
  const libraries = [...stdout.matchAll(/(\S+) => (.*)/g)];

  return libraries.filter(([, , file]) => !file.startsWith(scratch.path)).map(([, name]) => name);
}

function assertNeedsOnlyGlibc(t, scratch, program) {
  const missing = make(scratch, 'print-MISSING_ARCHIVES').stdout.trim();

  if (missing) return t.skip(`this system lacks ${missing}`);
  assert.deepEqual(systemLibraries(scratch, program).sort(), ['libc.so.6', 'libm.so.6']);
}

describe('an installed tree that was moved', () => {
  const installed = shared(() => {
    const scratch = new Scratch();
    const prefix = scratch.file('new place');

    make(scratch, 'install', `DESTDIR=${scratch.file("stage's folder")}`, 'PREFIX=/opt/perf js');
    fs.renameSync(scratch.file("stage's folder/opt/perf js"), prefix);
    return { scratch, prefix, command: `${prefix}/bin/perf-js` };
  });

  it('records and reports', () => {
    const { scratch, command } = installed();
    assertRecords(scratch, [command]);
  });

  it('serves PERFJS_RECORD from a bare LD_PRELOAD', () => {
    const { scratch, prefix, command } = installed();
    const env = {
      LD_LIBRARY_PATH: `${prefix}/lib`,
      LD_PRELOAD: 'libperfjs.so',
      PERFJS_RECORD: 'self.data',
    };

    scratch.check([node.path, '-e', `${BUSY} busy()`], { env });
    assertBusyIsHottest(scratch.check([command, 'report', '-i', 'self.data', '--format=json']).stdout);
  });

  it('has a working npm package', () => {
    const { scratch, prefix } = installed();
    assertProfiles(scratch, `${prefix}/lib/node_modules/perf-js`);
  });

  it('builds a C program through pkg-config', () => {
    const { scratch, prefix } = installed();
    const env = { PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig`, LD_LIBRARY_PATH: `${prefix}/lib` };
    const flags = scratch.check(['pkg-config', '--cflags', '--libs', 'perfjs'], { env }).stdout;

    scratch.write(
      'use.c',
      '#include <perfjs.h>\nint main(void) { return !perfjs_measurement_new(PERFJS_PAGE_FAULTS); }\n',
    );
    scratch.check(['sh', '-c', `cc use.c -o use ${flags.trim()} && ./use`], { env });
  });

  it('has a manual page with every option of each subcommand', () => {
    const { scratch, prefix, command } = installed();

    for (const name of ['record', 'report', 'annotate', 'diff', 'script']) {
      const file = `${prefix}/share/man/man1/perf-js-${name}.1`;
      const page = fs.readFileSync(file, 'utf8').replaceAll('\\-', '-');

      assert.match(page, new RegExp(`^\\.SH NAME\nperf-js-${name} - `, 'm'));
      assert.match(page, /^\.SH EXAMPLES/m);
      for (const option of scratch.check([command, name, '--help']).stdout.match(/--[a-z-]+/g))
        assert.ok(page.includes(option), `${file} lacks ${option}`);
    }
  });

  it('completes commands, options and formats in bash', () => {
    const { scratch, prefix, command } = installed();
    const script = `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _perf_js "$1"
      echo "\${COMPREPLY[*]}"`;
    const file = `${prefix}/share/bash-completion/completions/perf-js`;
    const complete = (...words) =>
      scratch.check(['bash', '-c', script, file, command, ...words]).stdout.trim();
    const formats = scratch.run([command, 'report', '--format=?']).stderr.match(/one of (.*) \(/)[1];

    assert.equal(complete('re'), 'record report');
    assert.equal(complete('help', 'an'), 'annotate');
    assert.equal(complete('record', '-F', '99', '--of'), '--off-cpu');
    assert.equal(complete('record', '--sampler', '=', 't'), 'timer');
    assert.equal(complete('script', '--format', ''), 'text json');
    assert.deepEqual(complete('report', '--format', '=').split(' ').sort(), formats.split(', ').sort());
    assert.match(complete('record', '-q', '--', 'pkg-confi'), /^pkg-config/);
    assert.equal(complete('record', 'node', '--of'), '');
    assert.equal(complete('record', '-o', ''), '');
  });
});

describe('make uninstall', () => {
  it('removes what was installed and nothing else, and root refreshes the loader cache', () => {
    const scratch = new Scratch();
    const prefix = scratch.file('a prefix');
    const ldconfig = scratch.write('ldconfig', '#!/bin/sh\necho refreshed\n');
    const settings = [`PREFIX=${prefix}`, `LDCONFIG=${ldconfig}`];
    const expected = process.getuid() === 0 ? 'refreshed\n' : '';

    fs.chmodSync(ldconfig, 0o755);
    assert.equal(make(scratch, 'install', ...settings).stdout, expected);
    const other = scratch.write('a prefix/share/man/man1/perf.1', '');

    assert.equal(make(scratch, 'uninstall', ...settings, `DESTDIR=${scratch.path}`).stdout, '');
    assert.equal(make(scratch, 'uninstall', ...settings).stdout, expected);
    assert.deepEqual(filesIn(scratch, prefix), [other]);
  });
});

describe('make dist', () => {
  const tarballs = shared(() => make(new Scratch(), 'dist').stdout.trim().split('\n'));

  const project = shared(() => {
    const scratch = new Scratch();

    scratch.write('package.json', '{}');
    scratch.check(['npm', 'install', '--offline', '--no-audit', tarballs()[1]]);
    return scratch;
  });

  it('makes a tarball that runs where it is unpacked', (t) => {
    const scratch = new Scratch();

    scratch.check(['tar', '-xf', tarballs()[0], '--strip-components=1']);
    assertRecords(scratch, ['bin/perf-js']);
    assertNeedsOnlyGlibc(t, scratch, scratch.file('bin/perf-js'));
  });

  it('makes an npm package that serves npx and profile()', () => {
    assertRecords(project(), ['npx', '--offline', 'perf-js']);
    assertProfiles(project(), 'perf-js');
  });

  it('makes an npm package that needs only glibc', (t) => {
    assertNeedsOnlyGlibc(t, project(), project().file('node_modules/perf-js/perf-js'));
  });
});

describe('make deb', () => {
  const skip = !fs.existsSync('/usr/bin/dpkg-shlibdeps') && 'there is no dpkg-shlibdeps';

  it('makes a package that runs, with its dependencies and licence', { skip }, () => {
    const scratch = new Scratch();
    const file = make(scratch, 'deb').stdout.trim();

    scratch.check(['dpkg-deb', '-x', file, 'tree']);
    assertRecords(scratch, ['tree/usr/bin/perf-js']);
    assert.match(scratch.check(['dpkg-deb', '-f', file, 'Depends']).stdout, /libc6 .*libzydis/);
    assert.match(
      fs.readFileSync(scratch.file('tree/usr/share/doc/perf-js/copyright'), 'utf8'),
      /MIT License[^]*GPL-2\.0-only/,
    );
  });
});
