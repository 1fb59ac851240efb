// Requests to the server, as the person who is signed in.

/** @type {Session} */
export let session;

/** The longest that a request waits for the rate limit before it reports it. */
const PATIENT_SECONDS = 10;
/** The part of the rate limit that pages may use to keep themselves current. */
const POLLING_SHARE = 1 / 3;

let requestsMade = 0;
/** @type {Promise<unknown>} */
let polls = Promise.resolve();

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class ServerError extends Error {
  /** @param {Problem} problem */
  constructor({ message, code, hint }) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/**
 * A proposal has an agent's numbers as it wrote them, and nobody should approve a rounded one.
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
const keepDigits = (_key, value, context) => (typeof value === 'number' && context?.source && context.source !== String(value) ? context.source : value);

/**
 * @param {string} endpoint
 * @param {Json} [body]
 * @returns {Promise<any>}
 */
export async function ask(endpoint, body) {
  const options = body && { method: 'POST', headers: { 'Howdah-Request-Token': session.request_token }, body: JSON.stringify(body) };
  let response, answer;
  requestsMade++;
  try {
    response = await fetch(`api/${endpoint}`, options);
    answer = JSON.parse(await response.text(), endpoint === 'run' ? keepDigits : undefined);
  } catch {
    throw new ServerError({ message: 'the server does not answer', hint: 'Check that `howdah serve` is running, and try again.' });
  }
  const seconds = Number(response.headers.get('Retry-After'));
  if (response.status === 429 && seconds > 0 && seconds <= PATIENT_SECONDS) return pause(seconds * 1000).then(() => ask(endpoint, body));
  if (response.status === 401) dispatchEvent(new Event('signedout'));
  if (!response.ok) throw new ServerError(answer.error);
  return answer;
}

/**
 * Runs a look that nobody asked for. Under a rate limit such looks take turns, with pauses that
 * leave most of the limit to the person.
 * @param {() => Promise<unknown>} look
 * @returns {Promise<unknown>}
 */
export function poll(look) {
  if (!session.rate_limit) return look();
  const turn = polls.then(async () => {
    const before = requestsMade;
    await look();
    return requestsMade - before;
  });
  polls = turn.then((requests) => pause((requests * 60000) / (session.rate_limit * POLLING_SHARE)));
  return turn;
}

export async function loadSession() {
  session = await ask('session');
}

/** @param {string} name A tool or a command. */
export const may = (name) => session.tools.includes(name) || session.commands.includes(name);

/**
 * @param {string} tool
 * @param {Json} values
 * @returns {Promise<Json>}
 */
export const call = (tool, values = {}) => ask('call', { tool, arguments: values });

/**
 * Every page of a listing.
 * @param {string} tool
 * @param {string} key
 * @param {Json} values
 * @returns {Promise<any[]>}
 */
export async function collect(tool, key, values = {}) {
  const items = [];
  for (let cursor; ; ) {
    const page = await call(tool, { ...values, cursor });
    items.push(...page[key]);
    if (!(cursor = page.next_cursor)) return items;
  }
}

/**
 * One of the host's commands.
 * @param {string} command
 * @param {string[]} words
 * @param {Record<string, string | true | undefined>} options
 * @returns {Promise<{result: Json, text?: string}>}
 */
export const run = (command, words = [], options = {}) => ask('run', { command, arguments: words, options });

/** Not randomUUID(), which a page on plain HTTP lacks. */
export const makeKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');
