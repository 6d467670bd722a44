// The parts that no control changes: the heading, warnings, findings and the list of threads.
import { data, functions } from './data.mjs';
import { byId, element, find } from './dom.mjs';
import { percentText, plural, timeText } from './figures.mjs';

export function showOverview() {
  const facts = [data.engine, data.event, timeText(data.durationMs)];
  const { warnings } = data;

  if (data.lost) facts.push(plural(data.lost, 'lost record'));
  if (data.command) document.title = `${data.command} · perf-js`;
  byId('command').textContent = byId('command').title = data.command ?? 'Report';
  byId('facts').textContent = facts.filter(Boolean).join(' · ');

  byId('warnings').hidden = warnings.length === 0;
  find('#warnings summary', HTMLElement).textContent = plural(warnings.length, 'warning');
  for (const text of warnings) find('#warnings ul', HTMLElement).append(element('li', '', text));

  byId('thread').append(new Option(`All threads (${data.threads.length})`, ''));
  data.threads.forEach(({ name, tid, samples }, index) => {
    const label = `${name ?? 'Thread'} ${tid} (${plural(samples, 'sample')})`;
    byId('thread').append(new Option(label, String(index)));
  });
}

/** @param {(func: import('./data.mjs').Func) => void} choose */
export function showFindings(choose) {
  const items = data.findings.map((finding) => {
    const link = element('button', 'link', finding.name);
    const kind = element('span', 'kind', finding.kind);

    link.addEventListener('click', () => choose(functions[finding.function]));
    return element(
      'li',
      '',
      element('strong', 'number', percentText(finding.percent, 100)),
      element('div', '', kind, link, element('span', 'muted', finding.place)),
      element('p', '', finding.explanation),
    );
  });

  byId('findings').append(...items);
  if (!items.length) byId('findings').after(element('p', 'note', 'No known cause of slowness.'));
}
