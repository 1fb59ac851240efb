// The frame around every page, and the choice of page from the address.
import { ask, collect, loadSession, may, session } from './api.js';
import { fill, locate, make } from './dom.js';
import { spell } from './format.js';
import { button, field, ignoreRepeatedPresses, labelled, listOptions } from './forms.js';
import approvals from './pages/approvals.js';
import audit from './pages/audit.js';
import connect from './pages/connect.js';
import credits from './pages/credits.js';
import graph from './pages/graph.js';
import imports from './pages/import.js';
import manual from './pages/manual.js';
import members from './pages/members.js';
import metrics from './pages/metrics.js';
import operations from './pages/operations.js';
import projects from './pages/projects.js';
import search from './pages/search.js';
import sync from './pages/sync.js';
import tables from './pages/tables.js';
import tokens from './pages/tokens.js';
import { complaint, emptiness, heading } from './widgets.js';

const PAGES = [tables, imports, search, graph, metrics, connect, projects, sync, operations, approvals, credits, members, tokens, audit, manual];

const main = make('main');
const navigation = make('nav', { 'aria-label': 'Pages' });
const brand = () => make('a', { class: 'brand', href: '#/' }, make('img', { src: 'icon.svg', alt: '' }), 'Howdah');
let showing = new AbortController();

const listPages = () => PAGES.filter(({ needs }) => !needs || may(needs));

/**
 * @param {Page | undefined} current
 * @param {Project[]} all
 * @param {Project | undefined} project
 */
function showNavigation(current, all, project) {
  const links = (/** @type {Page['group']} */ group) => listPages().filter((page) => page.group === group).map((page) =>
    make('a', { href: locate(page.name, group === 'Project' && project ? { project: project.id } : {}), 'aria-current': page === current && 'page' }, page.title));
  const chooser = make('select', {}, listOptions(all.map(({ id, name }) => [id, name]), project?.id));
  chooser.addEventListener('change', () => {
    const page = current?.group === 'Project' ? current : listPages()[0];
    location.hash = locate(page.name, { project: chooser.value });
  });
  fill(navigation, project && [labelled('Project', chooser), links('Project')], make('span', { class: 'group' }, 'Server'), links('Server'));
}

/**
 * @param {Page | undefined} page
 * @param {Visit} visit
 * @returns {Promise<Child> | Child}
 */
function showPage(page, visit) {
  const toProjects = make('a', { class: 'button', href: locate('projects') }, 'Go to projects');
  if (!page) return [heading('Not here', null), emptiness('There is no such page', 'Its feature may be off, or your role may not include it.', toProjects)];
  if (page.group === 'Project' && !visit.project) return [heading(page.title, null), emptiness('No such project', 'Choose one, or create one.', toProjects)];
  return page.show(visit);
}

async function refresh() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const [name, query] = location.hash.slice(2).split('?');
  const parameters = new URLSearchParams(query);
  const offered = listPages();
  const page = name ? offered.find((other) => other.name === name) : offered.find(({ group }) => group === 'Server');
  let content;
  main.ariaBusy = 'true';
  try {
    /** @type {Project[]} */
    const all = may('list_projects') ? await collect('list_projects', 'projects') : [];
    const find = (/** @type {string | null} */ id) => all.find((project) => project.id === id);
    const project = parameters.has('project') ? find(parameters.get('project')) : (find(localStorage.getItem('project')) ?? all[0]);
    if (signal.aborted) return;
    if (project) localStorage.setItem('project', project.id);
    showNavigation(page, all, project ?? all[0]);
    content = await showPage(page, { project: /** @type {Project} */ (project), projects: all, parameters, signal, refresh });
  } catch (error) {
    content = [heading(page?.title ?? 'Howdah', null, button('Try again', refresh)), complaint(error)];
  }
  if (signal.aborted) return;
  document.title = `${page?.title ?? 'Not here'} · Howdah`;
  main.ariaBusy = null;
  fill(main, content);
  main.querySelector('h1')?.focus();
}

function showSignIn() {
  showing.abort();
  if (document.querySelector('.entrance')) return;
  fill(document.body, make('main', { class: 'entrance card stack' }, brand(), make('h1', {}, 'Sign in'),
    make('p', {}, 'Get a one-time link from an owner, or run this on the server:'), make('pre', {}, 'howdah login'),
    make('form', { class: 'stack', method: 'post', action: '../account/sign-in' },
      field('Paste the link here', 'code', { autofocus: true }), make('div', { class: 'actions' }, make('button', { class: 'primary' }, 'Sign in')))));
}

/** @param {string} theme */
function applyTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem('theme', theme);
}

function showFrame() {
  const themes = make('select', { 'aria-label': 'Theme', change: ({ target }) => applyTheme(target.value) },
    listOptions([['system', 'System theme'], ['light', 'Light'], ['dark', 'Dark']], document.documentElement.dataset.theme));
  const signOut = session.signed_in && button('Sign out', () => ask('sign-out', {}).then(showSignIn));
  fill(document.body,
    make('button', { class: 'skip', click: () => main.querySelector('h1')?.focus() }, 'Skip to content'),
    make('aside', {}, brand(), navigation,
      make('footer', {}, make('div', {}, make('bdi', {}, session.name), make('small', {}, spell(session.role))), signOut, themes)),
    main);
}

applyTheme(localStorage.getItem('theme') ?? 'system');
ignoreRepeatedPresses();
addEventListener('signedout', showSignIn);
try {
  await loadSession();
  showFrame();
  addEventListener('hashchange', refresh);
  await refresh();
} catch (error) {
  if (!document.querySelector('.entrance')) fill(document.body, make('main', { class: 'entrance' }, complaint(error)));
}
