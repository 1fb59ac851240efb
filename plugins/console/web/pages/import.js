// From a dropped file to a table: upload, preview, adjust, start, watch.
import { call, may } from '../api.js';
import { fill, locate, make } from '../dom.js';
import { countOf, formatBytes, formatCount, formatTime } from '../format.js';
import { act, button, choice, field, form, listOptions, readValues, tickBox } from '../forms.js';
import { actionColumn, badge, card, caution, complaint, datum, emptiness, follow, heading, progress, table } from '../widgets.js';

// A call takes strings of 64 KiB, and 1 MiB in all. Both are multiples of base64's three bytes.
const STRING_BYTES = 24000;
const PIECE_BYTES = 30 * STRING_BYTES;
const TYPES = ['text', 'boolean', 'integer', 'bigint', 'numeric', 'double precision', 'date', 'time', 'timestamp', 'timestamptz', 'uuid', 'jsonb'];
const MODES = [['create_table', 'Create a new table'], ['append_existing', 'Add to a table'], ['replace_existing', "Replace a table's rows"]];
const DETECT = ['', 'Work it out'];
const LINE = { required: false, type: 'number', min: '1' };

/**
 * @param {Visit} visit
 * @param {File} file
 * @param {HTMLProgressElement} bar
 * @returns {Promise<string>} The upload's id.
 */
async function upload({ project, signal }, file, bar) {
  let id;
  for (let offset = 0; !signal.aborted && (offset < file.size || !id); offset += PIECE_BYTES) {
    const bytes = new Uint8Array(await file.slice(offset, offset + PIECE_BYTES).arrayBuffer());
    const data = [];
    for (let start = 0; start < bytes.length; start += STRING_BYTES) data.push(btoa(String.fromCharCode(...bytes.subarray(start, start + STRING_BYTES))));
    ({ upload_id: id } = await act('upload_import_file', { project_id: project.id, upload_id: id, offset, data }));
    bar.value = offset + bytes.length;
  }
  return id;
}

/** @param {File} file */
function listSettings(file) {
  const name = file.name.replace(/(\.\w+)?(\.gz)?$/, '').toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '_').replace(/^_|_$/g, '');
  return [
    make('div', { class: 'columns' }, field('Table', 'target_table', { value: name || 'imported' }),
      field('Schema', 'target_schema', { value: 'public' }), choice('Mode', 'mode', MODES)),
    make('details', {}, make('summary', {}, 'How the file is read'), make('div', { class: 'columns' },
      choice('Order of dates', 'date_order', [DETECT, ['dmy', 'Day, month, year'], ['mdy', 'Month, day, year'], ['ymd', 'Year, month, day']]),
      choice('Decimal mark', 'decimal_mark', [DETECT, ['point', 'Point'], ['comma', 'Comma']]),
      choice('Delimiter', 'delimiter', [DETECT, [',', 'Comma'], [';', 'Semicolon'], ['\t', 'Tab'], ['|', 'Pipe']]),
      field('Encoding', 'encoding', { required: false }), field('Sheet', 'sheet', { required: false }), field('Time zone', 'time_zone', { required: false }),
      field('Header line', 'header_line', LINE), field('Last line', 'last_line', LINE)),
    tickBox('Verbatim: keep spaces, accents and rows that may repeat the header', 'verbatim', { value: 'true' }),
    tickBox("Allow rounding to each column's precision", 'allow_rounding', { value: 'true' })),
  ];
}

/**
 * @param {Json} preview
 * @param {Map<string, Json>} changes By the column's header, or by its number where that repeats.
 * @param {boolean} isNew
 */
function showColumns(preview, changes, isNew) {
  /** @type {Json[]} */
  const columns = preview.columns.map((/** @type {Json} */ column, /** @type {number} */ index) => ({ ...column, index }));
  function change(/** @type {number} */ index, /** @type {Json} */ more) {
    const { source, position } = columns[index];
    const key = source && columns.filter((column) => column.source === source).length === 1 ? source : String(position);
    changes.set(key, { source: key, ...changes.get(key), ...more });
  }
  return table('Columns', [
    { title: 'Import', cell: ({ source, index }) => make('input', {
      type: 'checkbox', checked: true, 'aria-label': `Import ${source}`, change: ({ target }) => change(index, { ignore: !target.checked }),
    }) },
    { title: 'In the file', cell: ({ source }) => datum(source) },
    { title: 'Column', cell: ({ source, name, index }) => make('input', {
      value: name, required: true, 'aria-label': `Name of ${source}`, change: ({ target }) => change(index, { target: target.value }),
    }) },
    { title: 'Type', cell: ({ source, type, index }) => (!isNew ? type : make('select', {
      'aria-label': `Type of ${source}`, change: ({ target }) => change(index, { type: target.value }),
    }, listOptions([...new Set([type, ...TYPES])].map((name) => [name]), type))) },
    { title: 'First values', class: 'samples', cell: ({ index }) => preview.sample_rows.slice(0, 3).map((/** @type {Json} */ row) => datum(row[index])) },
  ], columns);
}

/**
 * @param {Visit} visit
 * @param {File} file
 * @param {string} id
 * @param {() => unknown} finish
 */
async function review({ project }, file, id, finish) {
  const common = { project_id: project.id, upload_id: id, original_filename: file.name };
  const findings = make('div', { class: 'stack' });
  const settings = make('div', { class: 'stack', change: preview }, listSettings(file));
  /** @type {Map<string, Json>} */
  const changes = new Map();
  const element = form({ submit: 'Start the import', cancel: finish }, [settings, findings], async (values) => {
    await act('start_import', { ...common, ...values, columns: [...changes.values()] });
    await finish();
  });
  let shown = '';
  let latest = 0;
  async function preview() {
    const values = readValues(element);
    const turn = ++latest;
    try {
      const result = await call('preview_import', { ...common, ...values });
      if (turn !== latest) return;
      const likeness = JSON.stringify([result.row_count, result.columns, result.notes, values.mode]);
      if (likeness === shown) return;
      shown = likeness;
      changes.clear();
      fill(findings, make('p', {}, countOf(result.row_count, 'row'), result.primary_key?.length > 0 && `, with the key ${result.primary_key.join(', ')}`),
        result.notes.map(caution), showColumns(result, changes, values.mode === 'create_table'));
    } catch (error) {
      if (turn !== latest) return;
      shown = '';
      settings.querySelector('details')?.setAttribute('open', '');
      fill(findings, complaint(error));
    }
  }
  await preview();
  return card([make('bdi', {}, file.name), ` · ${formatBytes(file.size)}`], element);
}

/**
 * @param {Visit} visit
 * @param {() => unknown} onStart
 */
function showIntake(visit, onStart) {
  const element = make('div', { class: 'stack' });
  /** @param {File | undefined} file */
  async function take(file) {
    if (!file) return;
    const bar = progress('Upload', 0, file.size);
    fill(element, card(`Reading ${file.name}`, bar));
    try {
      const id = await upload(visit, file, bar);
      if (!visit.signal.aborted) fill(element, await review(visit, file, id, () => reset() ?? onStart()));
      element.querySelector('input')?.focus();
    } catch (error) {
      reset(complaint(error));
    }
  }
  /** @param {Child} [remark] */
  function reset(remark) {
    const zone = make('label', { class: 'drop' }, make('strong', {}, 'Drop a file here, or choose one'),
      make('span', { class: 'quiet' }, 'CSV, TSV, JSON Lines or Excel. You see a preview before anything is imported.'),
      make('input', { type: 'file', class: 'unseen', change: ({ target }) => take(target.files[0]) }));
    for (const name of ['dragover', 'dragleave', 'drop'])
      zone.addEventListener(name, (event) => {
        event.preventDefault();
        zone.classList.toggle('over', name === 'dragover');
        if (name === 'drop') take(/** @type {DragEvent} */ (event).dataTransfer?.files[0]);
      });
    fill(element, remark, zone);
  }
  reset();
  return element;
}

/** @param {Json} job */
function showOutcome({ status, progress: done, notes = [], error_message: message, error_hint: hint, row_errors: rows = [] }) {
  if (status === 'succeeded') return [countOf(done.rows_imported, 'row'), notes.map((/** @type {string} */ note) => make('small', {}, note))];
  if (status === 'failed') return [message, rows.slice(0, 5).map((/** @type {Json} */ row) => make('small', {}, `Line ${row.line}: ${row.message}`)), make('small', {}, hint)];
  return status !== 'cancelled' && [progress('Import', done.bytes_read, done.bytes_total), make('small', {}, `${formatCount(done.rows_read)} rows read`)];
}

/** @type {Page} */
export default {
  name: 'import',
  title: 'Import',
  group: 'Project',
  needs: 'list_imports',
  async show(visit) {
    const { id, project_mode: mode } = visit.project;
    const title = heading('Import', 'An import is one transaction: all its rows arrive, or none.');
    if (mode === 'synced') return [title, emptiness('A synced project takes no imports', 'Its rows come from its source.')];
    /** @type {Column<Json>[]} */
    const columns = [
      { title: 'File', cell: (job) => [datum(job.original_filename), make('small', {}, formatTime(job.created_at))] },
      { title: 'Table', cell: ({ status, target_schema: schema, target_table: name }) =>
        (status === 'succeeded' ? make('a', { href: locate('tables', { project: id, schema, table: name }) }, name) : name) },
      { title: 'Status', cell: (job) => badge(job.status) },
      { title: 'Progress', cell: showOutcome },
      actionColumn((job) => ['queued', 'running'].includes(job.status) && may('cancel_import')
        && button('Cancel', () => act('cancel_import', { project_id: id, job_id: job.id }), 'risky')),
    ];
    const history = await follow(visit, 1, () => call('list_imports', { project_id: id, limit: 20 }), ({ imports }) =>
      (imports.length ? card('Latest imports', table('Imports', columns, imports)) : emptiness('Nothing imported yet', 'Imports of the last 30 days are listed here.')));
    return [title, may('start_import') && showIntake(visit, history.update), history.element];
  },
};
