// A home that imports files, and the files.
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { makeFolder } from '../support/basics.js';

const folder = makeFolder();
let count = 0;

export function save(content, name = `file-${++count}.csv`) {
  fs.writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

export class Importer {
  constructor(home) {
    this.home = home;
  }

  args(content, table, flags) {
    return ['import', save(content), '--project', this.home.project, '--table', table, ...flags];
  }

  /** An import that must succeed. Returns the contract's `import`. */
  load(content, table, ...flags) {
    return this.home.json(...this.args(content, table, flags)).import;
  }

  /** An import that must fail. Returns the error. */
  refuse(content, table, ...flags) {
    const { status, stdout, stderr } = this.home.run([...this.args(content, table, flags), '--json']);
    if (status !== 1) throw new Error(`it ended with ${status}: ${stdout}${stderr}`);
    return JSON.parse(stdout || stderr).error;
  }

  /** The table's columns as "name type", and its rows as PostgreSQL's text. */
  async dump(table) {
    const columns = await this.home.sql(
      'SELECT quote_ident(attname) AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 ORDER BY attnum',
      [table],
    );
    const rows = await this.home.sql(`SELECT ARRAY[${columns.map(({ name }) => `${name}::text`)}] AS cells FROM ${table} ORDER BY ctid`);
    return { columns: columns.map(({ name, type }) => `${name} ${type}`), rows: rows.map(({ cells }) => cells) };
  }

  /** Imports into a new table, and dumps it. */
  make(content, ...flags) {
    const table = `made_${++count}`;
    this.load(content, table, ...flags);
    return this.dump(table);
  }
}

function zip(files, options) {
  const bodies = [];
  const directory = [];
  const words = (...pairs) => Buffer.concat(pairs.map(([size, value]) => {
    const bytes = Buffer.alloc(size);
    bytes.writeUIntLE(value, 0, size);
    return bytes;
  }));
  for (const [name, text] of Object.entries(files)) {
    // gzip's body is a raw deflate stream, and its trailer holds the checksum that ZIP wants too.
    const packed = zlib.gzipSync(text, options);
    const body = packed.subarray(10, -8);
    const facts = Buffer.concat([words([2, 20], [2, 0], [2, 8], [4, 0]), packed.subarray(-8, -4), words([4, body.length]), packed.subarray(-4), words([2, name.length], [2, 0])]);
    directory.push(words([4, 0x02014b50], [2, 20]), facts, words([6, 0], [4, 0], [4, Buffer.concat(bodies).length]), Buffer.from(name));
    bodies.push(words([4, 0x04034b50]), facts, Buffer.from(name), body);
  }
  const [front, back] = [Buffer.concat(bodies), Buffer.concat(directory)];
  const entries = Object.keys(files).length;
  return Buffer.concat([front, back, words([4, 0x06054b50], [4, 0], [2, entries], [2, entries], [4, back.length], [4, front.length], [2, 0])]);
}

/** A workbook's cell as a writer spells it: its attributes and its content. */
export const cell = (attributes, content) => ({ attributes, content });
/** The styles of `workbook`, as attributes. */
export const [DATE, MOMENT, ZIP_CODE, ELAPSED] = [1, 2, 3, 4].map((style) => `s="${style}"`);

/**
 * An .xlsx file as Excel lays it out. A cell is a string, number, boolean, Date, `cell` or null.
 * `settings` are more elements for the workbook's own part, and the other options are zlib's.
 */
export function workbook(sheets, { settings = '', ...zlibOptions } = {}) {
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const links = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const relate = (list) => `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${list.map(([type, target], i) => `<Relationship Id="r${i}" Type="${links}/${type}" Target="${target}"/>`).join('')}</Relationships>`;
  const strings = [];
  const spell = (value, place) => {
    if (value === null) return '';
    if (value instanceof Date) return `<c r="${place}" s="1"><v>${value / 86400000 + 25569}</v></c>`;
    if (typeof value === 'object') return `<c r="${place}" ${value.attributes}>${value.content}</c>`;
    if (typeof value === 'string') return `<c r="${place}" t="s"><v>${strings.push(value) - 1}</v></c>`;
    return `<c r="${place}"${typeof value === 'boolean' ? ' t="b"' : ''}><v>${Number(value)}</v></c>`;
  };
  const names = Object.keys(sheets);
  const files = {
    '_rels/.rels': relate([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${links}">${settings}<sheets>${names.map((name, i) => `<sheet name="${name}" sheetId="${i + 1}" r:id="r${i}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relate([...names.map((_, i) => ['worksheet', `worksheets/sheet${i}.xml`]), ['styles', 'styles.xml'], ['sharedStrings', 'sharedStrings.xml']]),
    'xl/styles.xml': `<styleSheet ${main}><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellXfs>${[0, 14, 22, 164, 46].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
  };
  names.forEach((name, i) => {
    const rows = sheets[name].map((row, y) => `<row r="${y + 1}">${row.map((value, x) => spell(value, `${String.fromCharCode(65 + x)}${y + 1}`)).join('')}</row>`);
    files[`xl/worksheets/sheet${i}.xml`] = `<worksheet ${main}><sheetData>${rows.join('')}</sheetData></worksheet>`;
  });
  const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  files['xl/sharedStrings.xml'] = `<sst ${main}>${strings.map((text) => `<si><t xml:space="preserve">${escape(text)}</t></si>`).join('')}</sst>`;
  return zip(files, zlibOptions);
}
