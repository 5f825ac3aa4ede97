// The list of findings: its filters, its keys, and the address that names the one that is open.
/* global report, byId, fill, html, prose, spotOf, spotName, baseName, counted, BATCH, moreButton, filterSwitch,
   findingView */
/* exported setUpList, followAddress, updateAddress */

/** @type {Level[]} */
const LEVELS = ['error', 'warning', 'note'];

const textFilter = /** @type {HTMLInputElement} */ (byId('text'));
const ruleFilter = /** @type {HTMLSelectElement} */ (byId('rule'));

/** The gravest first, and otherwise in the report's order. */
const entries = LEVELS.flatMap(level => report.findings.filter(finding => finding.level === level))
  .map(finding => ({finding, words: searchText(finding)}));

const state = {
  levels: new Set(LEVELS),
  /** @type {Finding[]} */
  matches: [],
  /** @type {HTMLElement[]} for the first of the matches */
  rows: [],
  selected: -1,
};

/** @param {Finding} finding */
function searchText({rule, kernels, places, witness}) {
  const spots = places.map(place => `${place.message} ${spotName(spotOf(place))} ${spotName(place.ptx)}`);
  return [rule, ...kernels, ...spots, witness && witness.story].join(' ').toLowerCase();
}

/** @param {number} index */
function findingRow(index) {
  const finding = state.matches[index];
  const where = spotName(spotOf(finding.places[0]));
  const row = html(`button.row.${finding.level}`,
    html('span.head', html('span.where', baseName(where)), html('span.faint', finding.rule)),
    html('span.message', prose(finding.message)));
  row.title = `${finding.level} at ${where}`;
  row.tabIndex = -1;
  row.addEventListener('click', () => choose(index));
  return row;
}

/** @param {number} count */
function growList(count) {
  const list = byId('list');
  for (const button of list.querySelectorAll('.more')) button.remove();
  while (state.rows.length < Math.min(count, state.matches.length)) {
    state.rows.push(list.appendChild(findingRow(state.rows.length)));
  }
  const left = state.matches.length - state.rows.length;
  if (left) list.appendChild(moreButton(left, () => growList(state.rows.length + BATCH))).tabIndex = -1;
}

/**
 * Tab stops only at the row that is open, so the list is one stop however long it is.
 * @param {number} index
 */
function select(index) {
  if (index >= state.rows.length) growList(index + BATCH);
  if (state.selected >= 0) {
    state.rows[state.selected].removeAttribute('aria-current');
    state.rows[state.selected].tabIndex = -1;
  }
  state.selected = index;
  state.rows[index].setAttribute('aria-current', 'true');
  state.rows[index].tabIndex = 0;
  state.rows[index].scrollIntoView({block: 'nearest'});
  fill(byId('detail'), findingView(state.matches[index])).scrollTop = 0;
}

function updateAddress() {
  const finding = state.matches[state.selected];
  history.replaceState(null, '', finding ? `#${finding.id}` : '#');
}

/** @param {number} index */
function choose(index) {
  select(index);
  state.rows[index].focus();
  updateAddress();
}

/** @param {Finding | undefined} wanted the finding to open, if it passes */
function drawList(wanted) {
  const words = textFilter.value.toLowerCase().split(/\s+/);
  state.matches = entries
    .filter(({finding}) => state.levels.has(finding.level) && ['', finding.rule].includes(ruleFilter.value))
    .filter(entry => words.every(word => entry.words.includes(word)))
    .map(({finding}) => finding);
  state.rows = [];
  state.selected = -1;
  fill(byId('list'));
  fill(byId('shown'), `${state.matches.length} of ${counted(entries.length, 'finding')}`);
  growList(BATCH);
  if (state.matches.length) select(Math.max(wanted ? state.matches.indexOf(wanted) : 0, 0));
  else fill(byId('detail'), html('p.empty', entries.length ? 'No finding matches the filters.' : `${report.summary}.`));
}

function applyFilters() {
  drawList(state.matches[state.selected]);
  updateAddress();
}

function clearFilters() {
  textFilter.value = ruleFilter.value = '';
  for (const level of LEVELS) state.levels.add(level);
  for (const button of byId('levels').children) button.setAttribute('aria-pressed', 'true');
}

function setUpFilters() {
  for (const id of Object.keys(report.rules).sort()) {
    ruleFilter.add(new Option(`${id} (${report.findings.filter(({rule}) => rule === id).length})`, id));
  }
  for (const level of LEVELS) {
    const count = report.findings.filter(finding => finding.level === level).length;
    if (count) byId('levels').append(filterSwitch(level, counted(count, level), state.levels, applyFilters));
  }
  textFilter.addEventListener('input', applyFilters);
  ruleFilter.addEventListener('change', applyFilters);
}

/** Opens the finding that the address names, whatever the filters were hiding. */
function followAddress() {
  const finding = report.findings.find(({id}) => `#${id}` === location.hash);
  if (!finding) {
    const absence = html('p.notice', 'The finding that the link names is not in this report.');
    if (!byId('detail').querySelector('.notice')) byId('detail').prepend(absence);
    return;
  }
  if (!state.matches.includes(finding)) clearFilters();
  drawList(finding);
}

function focusCode() {
  const code = byId('detail').querySelector('.pane .scroll');
  (code instanceof HTMLElement ? code : byId('detail')).focus();
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionOf({key, target}) {
  /** @param {number} index */
  const goTo = index => () => state.matches[index] && choose(index);
  const here = goTo(state.selected), next = goTo(state.selected + 1), previous = goTo(state.selected - 1);
  /** @type {Record<string, () => void>} */
  const inList = {
    ArrowDown: next, ArrowUp: previous, Home: goTo(0), End: goTo(state.matches.length - 1), Enter: focusCode,
  };
  /** @type {Record<string, () => void>} */
  const anywhere = {'j': next, 'k': previous, '/': () => textFilter.focus(), 'Escape': here};
  if (target === textFilter) return key === 'Enter' || key === 'ArrowDown' ? here : undefined;
  if (target === ruleFilter) return undefined;
  return byId('list').contains(document.activeElement) && inList[key] || anywhere[key];
}

function setUpList() {
  setUpFilters();
  byId('findings').classList.toggle('none', !entries.length);
  drawList(undefined);
  addEventListener('keydown', event => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey || byId('findings').hidden) && actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
