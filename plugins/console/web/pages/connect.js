// A configuration to paste into an MCP client.
import { run, session } from '../api.js';
import { fill, make } from '../dom.js';
import { choice, readValues, tickBox } from '../forms.js';
import { card, complaint, copyable, heading } from '../widgets.js';

const CLIENTS = [
  ['claude-code', 'Claude Code', '.mcp.json'],
  ['cursor', 'Cursor', '~/.cursor/mcp.json'],
  ['vscode', 'VS Code', '.vscode/mcp.json'],
  ['codex', 'Codex', '~/.codex/config.toml'],
  ['gemini-cli', 'Gemini CLI', '~/.gemini/settings.json'],
];

/** @type {Page} */
export default {
  name: 'connect',
  title: 'Connect',
  group: 'Project',
  async show({ project }) {
    const output = make('div', { class: 'stack', 'aria-live': 'polite' });
    const options = make('form', { class: 'stack', change: update }, choice('Client', 'client', CLIENTS),
      tickBox('Read-only: offer no tool that writes', 'read-only'),
      tickBox('Compact: four tools that reach all the others', 'compact'),
      tickBox('Every project that I can reach, and not only this one', 'everywhere'));
    async function update() {
      const values = readValues(options);
      const flag = (/** @type {string} */ name) => (values[name] ? true : undefined);
      try {
        const { text } = await run('connect', [values.client],
          { oauth: true, project: values.everywhere ? undefined : project.id, 'read-only': flag('read-only'), compact: flag('compact') });
        fill(output, make('p', {}, 'Add this to ', make('code', {}, CLIENTS.find(([name]) => name === values.client)?.[2]), ':'), copyable(text ?? ''));
      } catch (error) {
        fill(output, complaint(error));
      }
    }
    await update();
    return [
      heading('Connect a client', session.signed_in && 'The configuration holds no secret. Your client opens a browser, where you allow what it may do.'),
      card(null, options, output),
      make('p', { class: 'quiet' }, 'Claude Desktop starts Howdah itself: on that machine, run ', make('code', {}, 'howdah connect claude-desktop'), '.'),
    ];
  },
};
