// The page as a whole, and its views.
/* global report, byId, fill, html, appendInBatches, setUpKernels, setUpList, followAddress, updateAddress */

const tabs = [...document.querySelectorAll('nav button')];

function drawProblems() {
  const problems = [...report.errors, ...report.notices];
  appendInBatches(fill(byId('problems'), html('h2', 'Bad inputs and notices')), problems, problem => {
    const level = report.errors.includes(problem) ? 'error' : 'note';
    const where = problem.file && html('span.where', problem.line ? `${problem.file}:${problem.line}` : problem.file);
    const tags = html('p.tags', html(`span.level.${level}`, level), where);
    return html('section.card', tags, html('pre', problem.message));
  });
}

/** @param {string} view */
function show(view) {
  for (const tab of tabs) {
    const name = tab.getAttribute('data-view') || '';
    tab.setAttribute('aria-pressed', String(name === view));
    byId(name).hidden = name !== view;
  }
}

function setUpHeader() {
  const counts = [report.findings.length, report.kernels.length, report.errors.length + report.notices.length];
  document.title = `ptxlint: ${report.summary}`;
  fill(byId('summary'), report.summary);
  tabs.forEach((tab, i) => {
    fill(tab.children[0], String(counts[i]));
    tab.toggleAttribute('hidden', i > 0 && !counts[i]);
    tab.addEventListener('click', () => {
      const view = tab.getAttribute('data-view') || '';
      show(view);
      if (view === 'findings') updateAddress();
      else history.replaceState(null, '', `#${view}`);
    });
  });
  const root = document.documentElement;
  const darkness = matchMedia('(prefers-color-scheme: dark)');
  root.classList.toggle('dark', darkness.matches);
  darkness.addEventListener('change', () => root.classList.toggle('dark', darkness.matches));
  byId('theme').addEventListener('click', () => root.classList.toggle('dark'));
}

/** With no findings, what matters is what was not checked. */
function firstView() {
  if (report.findings.length) return 'findings';
  return report.errors.length ? 'problems' : report.kernels.length ? 'kernels' : 'findings';
}

function onAddress() {
  const view = tabs.map(tab => tab.getAttribute('data-view') || '').find(name => `#${name}` === location.hash);
  if (location.hash) show(view || 'findings');
  if (location.hash && !view) followAddress();
}

setUpHeader();
setUpKernels();
drawProblems();
show(firstView());
setUpList();
onAddress();
addEventListener('hashchange', onAddress);
