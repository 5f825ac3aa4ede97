// Each kernel's verdict, and what stands behind it.
/* global report, byId, fill, html, prose, spotOf, spotName, appendInBatches, filterSwitch */
/* exported setUpKernels */

/** @type {Record<Verdict, string>} the gravest first */
const VERDICTS = {
  faulty: 'It has an error or a warning, even if that is ignored or in the baseline.',
  unknown: 'Some of it was not checked, and a fault there may have gone unreported.',
  conditional: 'A fault was seen, which cannot happen if the host keeps to an assumption.',
  clean: 'All of it was checked, and no fault was seen.',
};

/** @type {Record<string, string | undefined>} */
const BLOCK_ORIGINS = {option: 'as given', directive: 'from its directive', host: 'from the host code'};

/** @type {Record<string, string | undefined>} */
const PROOFS = {
  'convergence': 'No barrier, shuffle or aligned instruction can diverge',
  'shared-races': 'No race can happen in shared memory',
  'global-races': 'No race can happen in global memory',
};

const LINES_SHOWN = 8;

const findingsById = new Map(report.findings.map(finding => [finding.id, finding]));

/**
 * @param {string} term
 * @param {Child[][]} items
 */
function itemised(term, items) {
  const list = html('ul', items.map(item => html('li', item)));
  return items.length > 0 && html(`div.${term.toLowerCase()}`, html('dt', term), html('dd', list));
}

/** @param {Finding} finding */
function findingLink({id, message, places}) {
  const link = html('a', prose(message));
  link.setAttribute('href', `#${id}`);
  return [link, ' ', html('span.where', spotName(spotOf(places[0])))];
}

/**
 * Each sentence once, with the lines that it is said of.
 * @param {[string, number][]} remarks
 */
function withLines(remarks) {
  /** @type {Map<string, Set<number>>} */
  const lines = new Map();
  for (const [text, line] of remarks) lines.set(text, (lines.get(text) || new Set()).add(line));
  return [...lines].map(([text, [...numbers]]) => {
    const rest = numbers.length > LINES_SHOWN ? ` and ${numbers.length - LINES_SHOWN} more` : '';
    const listed = `PTX line${numbers.length > 1 ? 's' : ''} ${numbers.slice(0, LINES_SHOWN).join(', ')}${rest}`;
    return [...prose(text), ' ', html('span.where', listed)];
  });
}

/** @param {Kernel['launches'][number]} launch */
function launchLine({source, grid, block, dynamic_shared: shared}) {
  /** @param {Size[]} sizes */
  const shape = sizes => `(${sizes.map(size => size === null ? '?' : size).join(', ')})`;
  const words = [shape(grid), shape(block), ...shared === 0 ? [] : [shared === null ? '?' : shared]];
  const where = source && html('span.where', `${source.path}:${source.line}`);
  return [html('code', `<<<${words.join(', ')}>>>`), ' ', where];
}

/** @param {Kernel} kernel */
function kernelCard({name, file, arch, verdict, block, blockFrom, findings, gaps, conditions, proved, launches}) {
  const shown = [...new Set(findings)].flatMap(id => findingsById.get(id) || []);
  const label = html(`span.level.${verdict}`, verdict);
  label.title = VERDICTS[verdict];
  const launch = block ? `, a ${block.join('x')} block (${BLOCK_ORIGINS[blockFrom] || blockFrom})` : '';
  const scope = blockFrom === 'inferred' ? ', if the block is as guessed' : ' in this launch';
  return html('section.card', html('div.tags', label, html('h3', html('code', name))),
    html('p.faint', html('span.where', file), ` for ${arch}${launch}`),
    verdict === 'faulty' && shown.every(({level}) => level === 'note') && html('p.faint', VERDICTS.faulty),
    html('dl',
      itemised('Findings', shown.filter(({rule}) => rule !== 'analysis-limit').map(findingLink)),
      itemised('Unchecked', withLines(gaps.map(({reason, line}) => [reason, line]))),
      itemised('Conditions', withLines(conditions.map(({assumption, message, ptx}) =>
        [`${message} \`[${assumption}]\``, ptx.line]))),
      itemised('Proved', proved.map(property => [`${PROOFS[property] || property}${scope}`])),
      itemised('Launched', launches.map(launchLine))));
}

function setUpKernels() {
  const chosen = new Set(Object.keys(VERDICTS));
  const kernels = [...chosen].flatMap(verdict => report.kernels.filter(kernel => kernel.verdict === verdict));
  const text = /** @type {HTMLInputElement} */ (byId('kernel-text'));

  function draw() {
    const words = text.value.toLowerCase().split(/\s+/);
    const matches = kernels.filter(({name, file, verdict}) =>
      chosen.has(verdict) && words.every(word => `${name} ${file}`.toLowerCase().includes(word)));
    const cards = fill(byId('cards'), !matches.length && html('p.empty', 'No kernel matches the filters.'));
    appendInBatches(cards, matches, kernelCard);
  }

  for (const [verdict, meaning] of Object.entries(VERDICTS)) {
    const count = kernels.filter(kernel => kernel.verdict === verdict).length;
    if (count) byId('verdicts').appendChild(filterSwitch(verdict, `${count} ${verdict}`, chosen, draw)).title = meaning;
  }
  text.addEventListener('input', draw);
  draw();
}
