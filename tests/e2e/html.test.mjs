// The HTML report in headless Chromium, used as a person would, against the JSON report's figures.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import { commandPath, functionRow, nodes, Scratch, shared, workload } from './lib/harness.mjs';
import { ownRecord, whyCannotRecord } from './lib/record.mjs';

const MARKUP = '</script><img src=x onerror=window.ran=1>';
const ROW_HEIGHT = 19;

const [node] = nodes;
const executablePath = new Scratch().run(['sh', '-c', 'command -v chromium']).stdout.trim();
const skip =
  (!executablePath && 'there is no chromium') ||
  (parseInt(process.versions.node) < 20 && 'Playwright needs Node 20') ||
  whyCannotRecord(node);

function writePage({ scratch }, name, ...options) {
  const { stderr } = scratch.check([scratch.command, 'report', '-o', name, ...options]);
  return { file: scratch.file(name), stderr, text: fs.readFileSync(scratch.file(name), 'utf8') };
}

const number = (text) => Number(text.replaceAll(',', ''));
const samplesIn = (text) => number(/([\d,]+) sample/.exec(text)[1]);

describe('the HTML report', { skip }, () => {
  const recording = shared(() => ownRecord([node.path, workload('page.js')]));
  const report = shared(() => writePage(recording(), 'report.html'));
  const problems = [];
  let browser;
  let page;

  const open = (file = report().file) => page.goto(pathToFileURL(file).href);
  const text = (selector) => page.textContent(selector);
  const selected = async () => samplesIn(await text('#selection'));
  const clickFlame = (x, row) =>
    page.click('#flame', { position: { x, y: (row + 0.5) * ROW_HEIGHT } });

  const tableRows = () =>
    page.$$eval('#functions tbody tr', (lines) =>
      lines.map(({ cells, title }) => ({
        self: Number(cells[0].textContent.replaceAll(',', '')),
        total: cells[2].textContent,
        name: cells[4].textContent,
        totalText: title.split('Total: ')[1],
      })),
    );

  async function namesMatching(words) {
    await page.fill('#search', words);
    return (await tableRows()).map((row) => row.name);
  }

  async function dragTimeline(from, to) {
    const { x, y, width } = await page.locator('#timeline').boundingBox();

    await page.mouse.move(x + width * from, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width * to, y + 20);
    await page.mouse.up();
  }

  /** Walks the flame graph's heaviest path with the keyboard, and gives the names on it. */
  async function heaviestPath() {
    await page.focus('#flame');
    return page.evaluate(() => {
      const names = [];

      for (let depth = 0; depth < 60; depth++) {
        names.push(document.getElementById('frame').textContent.split(' · ')[0]);
        document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowDown' }));
      }
      return names;
    });
  }

  async function assertTableAgrees(json) {
    const rows = (await tableRows()).slice(0, 20);

    assert.equal(await selected(), json.samples);
    assert.ok(rows.length >= 5);
    for (const { name, self, totalText } of rows.filter((row) => !/^\((?!anon)/.test(row.name))) {
      const total = samplesIn(totalText);
      const agrees = (row) => row.name === name && row.self === self && row.total === total;
      assert.ok(json.functions.some(agrees), `${name}: ${self} of ${total}`);
    }
  }

  before(async () => {
    const { chromium } = await import('playwright-core');

    browser = await chromium.launch({ executablePath });
    page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    page.on('pageerror', (error) => problems.push(error.stack));
    page.on('console', (message) => problems.push(message.text()));
    page.on('request', (request) => request.isNavigationRequest() || problems.push(request.url()));
  });

  afterEach(() => assert.deepEqual(problems.splice(0), []));
  after(() => browser?.close());

  it('has the figures of the JSON report, and sorts them', async () => {
    await open();
    await assertTableAgrees(recording().json);
    assert.match(await text('#legend'), /TurboFan \d/);

    await page.click('th[data-key=total] button');
    const totals = (await tableRows()).map((row) => parseFloat(row.total));
    assert.deepEqual(
      totals,
      totals.toSorted((a, b) => b - a),
    );
  });

  it('zooms by pointer and keyboard', async () => {
    await open();
    assert.ok((await heaviestPath()).includes('firstPhase'));
    while (!(await text('#frame')).startsWith('firstPhase')) await page.keyboard.press('ArrowUp');
    assert.equal(
      samplesIn(await text('#frame')),
      functionRow(recording().json, 'firstPhase').total,
    );

    await page.keyboard.press('Enter');
    assert.equal(await text('#annotation h2'), 'firstPhase');
    await page.keyboard.press('Escape');

    // A frame that is zoomed spans the graph.
    await clickFlame(5, 1);
    const zoomed = await text('#frame');
    assert.ok(samplesIn(zoomed) < 0.95 * recording().json.samples);
    await clickFlame(1200, 1);
    assert.equal(await text('#frame'), zoomed);

    await page.click('#reset-zoom');
    assert.match(await text('#frame'), /^All samples/);
    assert.ok(await page.isHidden('#reset-zoom'));
  });

  it('searches', async () => {
    const { json } = recording();
    const picture = () => page.$eval('#flame', (canvas) => canvas.toDataURL());

    await open();
    const plain = await picture();
    await page.keyboard.press('/');
    await page.keyboard.type('FIRSTph');

    const share = ((100 * functionRow(json, 'firstPhase').totalWeight) / json.weight).toFixed(1);
    assert.equal(await text('#matches'), `1 function, ${share}% of the samples`);
    assert.equal((await tableRows()).length, 1);
    assert.notEqual(await picture(), plain);
  });

  it('filters by a range of time', async () => {
    await open();
    await dragTimeline(0.01, 0.3);
    const early = await selected();
    assert.ok(early > 0 && early < recording().json.samples);
    assert.equal(samplesIn(await text('#frame')), early);
    assert.deepEqual(await namesMatching('inWorker'), []);

    await dragTimeline(0.3, 1);
    assert.deepEqual(await namesMatching('inWorker'), ['inWorker']);

    await page.click('#clear-range');
    assert.equal(await selected(), recording().json.samples);
  });

  it('steps through time with the keyboard', async () => {
    await open();
    await page.press('#timeline', 'ArrowRight');
    assert.match(await text('#selection'), /^0 ms to /);
    await page.keyboard.press('ArrowRight');
    assert.doesNotMatch(await text('#selection'), /^0 ms to /);
    await page.keyboard.press('Escape');
    assert.equal(await selected(), recording().json.samples);
  });

  it('turns the graph bottom-up', async () => {
    await open();
    await page.check('#bottom-up');
    await clickFlame(5, 1);

    assert.match(await text('#frame'), /^crunch/);
    assert.equal(samplesIn(await text('#frame')), functionRow(recording().json, 'crunch').self);
    assert.deepEqual((await heaviestPath()).slice(0, 3), ['crunch', 'spend', 'firstPhase']);
  });

  it('shows one thread', async () => {
    const worker = recording().json.threads.find((thread) => thread.contextIndex === 1);
    const option = page.locator('#thread option', { hasText: ` ${worker.tid} (` });

    await open();
    await page.selectOption('#thread', await option.getAttribute('value'));
    assert.equal(await selected(), worker.samples);
    assert.deepEqual(await namesMatching('firstPhase'), []);
    assert.deepEqual(await namesMatching('inWorker'), ['inWorker']);
  });

  it('hides and shows native frames', async () => {
    const isNative = (name) => name.startsWith('Builtins_');

    await open();
    assert.ok(!(await heaviestPath()).some(isNative));
    assert.deepEqual(await namesMatching('Builtins_'), []);

    await page.uncheck('#hide-native');
    assert.ok((await tableRows()).length > 0);
    assert.ok((await heaviestPath()).some(isNative));
  });

  it('annotates a function', async () => {
    await open();
    await page.click('#functions td button:text-is("spend")');
    assert.match(await text('#annotation .source'), /function spend\(ms\)/);

    await page.click('#functions td button:text-is("crunch")');
    assert.match(await text('#annotation .source .hot'), /Math\.sqrt.*<\/script><img src=x>/);
    assert.match(await text('#annotation .bytecode'), /JumpLoop/);
    assert.match(await text('#annotation .history'), /compiled/);
  });

  it('lists the findings', async () => {
    const scratch = new Scratch();
    const script = scratch.write(
      'match.js',
      "function check() { while (process.cpuUsage().user < 4e5) /^(a+)+$/.test('a'.repeat(20) + '!'); }\ncheck();",
    );
    const slow = ownRecord([node.path, script], { scratch });
    const [finding] = slow.json.findings;

    await open(writePage(slow, 'slow.html').file);
    assert.equal(await text('#findings p'), finding.explanation);
    await page.click('#findings button');
    assert.equal(await text('#annotation h2'), 'check');
  });

  it('keeps a name that looks like markup as text', async () => {
    await open();
    assert.deepEqual(await namesMatching('onerror'), [MARKUP]);
    await page.click('#functions td button');

    assert.equal(await text('#annotation h2'), MARKUP);
    assert.deepEqual(await page.evaluate(() => [document.images.length, window.ran]), [
      0,
      undefined,
    ]);
  });

  it('follows the theme', async () => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

    await page.emulateMedia({ colorScheme: 'dark' });
    await open();
    const dark = await background();
    await page.click('#theme');
    assert.notEqual(await background(), dark);
  });

  it('holds only sampled source, says so, and can leave it out', async () => {
    const bare = writePage(recording(), 'bare.html', '--no-source');

    assert.match(report().stderr, /holds source code.*--no-source/);
    assert.ok(!report().text.includes('text of a function without samples'));
    assert.doesNotMatch(bare.stderr, /source code/);
    assert.ok(!bare.text.includes('sum += Math.sqrt'));

    await open(bare.file);
    assert.match(await text('#annotation'), /left out with --no-source/);
  });

  it('holds only windows of a minified line', async () => {
    const scratch = new Scratch();
    const padding = `"${'😀'.repeat(200)}far away${'é'.repeat(200)}";`;
    const hot = 'function hot(){let s=0;for(let i=0;i<5e7;i++)s+=i%7;return s}hot();';
    const script = scratch.write('min.js', padding + hot + padding);
    const minified = writePage(ownRecord([node.path, script], { scratch }), 'min.html');

    assert.ok(!minified.text.includes('far away'));
    await open(minified.file);
    await page.click('#functions td button:text-is("hot")');
    assert.match(await text('#annotation .source .hot'), /….*▸/);
    assert.ok((await text('#annotation .source')).replaceAll('▸', '').includes('s+=i%7'));
  });

  it('stays small and true with a million samples', async () => {
    const scratch = new Scratch();

    scratch.check([path.join(path.dirname(commandPath), 'large-page'), 'large.html', 'large.json']);
    const json = JSON.parse(fs.readFileSync(scratch.file('large.json'), 'utf8'));

    assert.equal(json.samples, 1e6);
    assert.ok(fs.statSync(scratch.file('large.html')).size < 10e6);

    await open(scratch.file('large.html'));
    await assertTableAgrees(json);
    assert.ok(await page.isVisible('#folded'));

    await page.check('#bottom-up');
    await page.press('#flame', 'ArrowDown');
    const [name] = (await text('#frame')).split(' · ');
    assert.equal(samplesIn(await text('#frame')), functionRow(json, name).self);

    await dragTimeline(0.3, 0.8);
    assert.ok(Math.abs((await selected()) - 0.52e6) < 0.02e6);
    assert.match((await tableRows())[0].total, /^≥/);
  });
});
