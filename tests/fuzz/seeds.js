// For each target, its program and the inputs to start from.
import zlib from 'node:zlib';
import { workbook } from '../imports/support.js';

const json = (...values) => values.map((value) => JSON.stringify(value));

function tinyModel() {
  const config = { model_type: 'bert', hidden_size: 2, intermediate_size: 2, num_attention_heads: 1, num_hidden_layers: 1, max_position_embeddings: 8, vocab_size: 4 };
  const tokenizer = { normalizer: { type: 'BertNormalizer' }, model: { vocab: { '[UNK]': 0, '[CLS]': 1, '[SEP]': 2, a: 3 } } };
  const layers = ['attention.self.query', 'attention.self.key', 'attention.self.value', 'attention.output.dense', 'attention.output.LayerNorm', 'intermediate.dense', 'output.dense', 'output.LayerNorm'];
  const stems = [...['word_embeddings', 'position_embeddings', 'token_type_embeddings', 'LayerNorm'].map((name) => `embeddings.${name}`), ...layers.map((name) => `encoder.layer.0.${name}`)];
  const tensors = stems.flatMap((stem, index) => ['weight', 'bias'].map((part) => [`${stem}.${part}`, { dtype: ['F32', 'F16', 'BF16'][index % 3], shape: [2], data_offsets: [0, 64] }]));
  return `${json(config, tokenizer, Object.fromEntries(tensors)).join('\0')}\0${'<'.repeat(64)}`;
}

const CSV = 'id,name,price,day\r\n1,"a ""b""\nc",1.234,2026-04-03T14:30:00+02:00\r\n2,é,"(1,2E+05)","April 3rd, 2026 2:30 PM"\r\n';
const nearest = { kind: 'nearest', text: 'a', limit: 5, filter: null };

export const TARGETS = {
  json: ['core', ['{"a": [1, -2.5e+10, true, null], "b\\u00e9\\ud83d\\ude00\\n": {"": "x"}}', '18446744073709551616']],
  filter: ['core', json(
    { must: [...'abcdefghijk'].map((key) => ({ key, match: '1' })) },
    { should: [{ key: 'A', match: { any: [1, 2] } }, { key: 'h', range: { gte: '2026-04-03T14:30:00+02:00', lt: '2027-01-01' } }], must_not: [{ key: 'b', is_null: true }, { key: 'c', is_empty: false }] },
    { must: [{ key: 'l', match: { except: [1.5, 'NaN'] } }, { key: 'k', match: { value: '\\x00ff' } }, { must: [{ key: 'g', range: { gt: 1 } }] }] })],
  cursor: ['core', ['[1, "a"]', 'AQIDBAUGBwgJWzFd']],
  script: ['core', ["SELECT 'a;''', E'\\';', \"b;\" -- c;\n/* d /* ; */ */; DO $x$ ; $x$; CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE END; END;"]],
  http: ['core', [
    'POST /mcp?a=%41 HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n{}GET',
    '\r\nPOST http://a/b/../c HTTP/1.0\nTransfer-Encoding: chunked\n\n2;a=b\r\n{}\r\n0\r\nT: x\r\n\r\n']],
  csv: ['imports', [CSV, zlib.gzipSync(CSV), Buffer.from(`\ufeff${CSV}`, 'utf16le'), 'Title\n\na;b\n1.234,5 €;3. März 2026\n12-;3/4/26\n;\nTotal;', '{"a": 1, "b": {"c": []}}\n{"d": "x"}\n', '[{"a": null}]']],
  xlsx: ['imports', [workbook({ One: [['a', 'b', 'c'], [1.5, new Date(0), true], ['x', null, 'y']], Two: [] }, { level: 0 })]],
  plan: ['context', json(
    { kind: 'prefetch', branches: [{ kind: 'weight', weight: 2, branch: nearest }, { kind: 'full_text', text_query: 'a' }, { kind: 'lookup', point_ids: [1] }] },
    { kind: 'rerank', limit: 1, branch: { kind: 'score_threshold', min_score: 0, max_score: 1, branch: { kind: 'formula', formula: 'score', branch: { kind: 'recommend', positive_point_ids: [1], negative_point_ids: [] } } } })],
  formula: ['context', ['-(score + 1.5e3) * $score / +2 - 4']],
  tokenizer: ['context', ['Ab, aab Crème İ 東京 한국어 no\u00a0zero\u200b😀 ﬁ']],
  model: ['context', [tinyModel()]],
  graph: ['graph', ['', '\x02\x00\x01']],
};
