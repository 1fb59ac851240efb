// Values that are easy to change on the way out of PostgreSQL and back in, as the text that it reads.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { range } from '../support/basics.js';

export const USER_TYPES = `
  CREATE EXTENSION IF NOT EXISTS vector; CREATE EXTENSION hstore; CREATE EXTENSION citext;
  CREATE TYPE mood AS ENUM ('', 'NULL', 'a "b", {c}', ' Ω');
  CREATE TYPE parcel AS (weight float8, label text, sent timestamptz, wait interval, sizes int[], note json);
  CREATE TYPE crate AS (inside parcel, feel mood);
  CREATE TYPE floatrange AS RANGE (subtype = float8); CREATE TYPE textrange AS RANGE (subtype = text, collation = "C");
  CREATE DOMAIN price AS numeric(12, 4) CHECK (VALUE <> 13); CREATE DOMAIN readings AS float4[]; CREATE DOMAIN document AS json;
  CREATE DOMAIN code AS char(5); CREATE DOMAIN flags AS bit(3); CREATE DOMAIN shipped AS parcel`;

const LONG = range(200).map((n) => createHash('sha256').update(String(n)).digest('base64')).join('');
const TEXTS = ['', 'NULL', ' a "b" \'c\' \\ {d},(e) ', 'line\r\nbreak\t\u0001\\N', 'e\u0301 é 🐘 \ufeff\u2028', '{"$masked":true}', LONG];
const JSONS = ['null', '{"a": 1,  "a" : 2.50, "b":1e400 }', '"\\u00e9 \\" \\\\"', '[12345678901234567890123, -0.0, 1.10]', '{"$json": "1"}', '""'];
const FLOATS = ['-0', '0', 'NaN', '-Infinity', '0.1'];
const MOMENTS = ['infinity', '-infinity', '4713-01-01 00:00:00 BC', '294276-12-30 23:59:59.999999', '1919-02-03 04:05:06.000007', '2021-11-07 01:30:00'];
const PARCELS = ['(,,,,,)', '(-0,"",infinity,"-1 days +00:00:01","[0:1]={1,NULL}",null)', '(0.30000000000000004,"a ""b"" \\\\",1900-01-02 03:04:05+00,"1 mon",{}," [1.0] ")'];
const RANGES = {
  int4: ['[-2147483648,2147483647)', '(,5]'],
  int8: ['[9007199254740993,)'],
  num: ['(1.10,1.100001]', '[0.0,0.00]', '[-Infinity,NaN]'],
  date: ['[0044-03-15 BC,2020-02-03)', '[-infinity,infinity]'],
  ts: ['("2020-02-03 04:05:06.000007",infinity]'],
  tstz: ['["1900-02-03 04:05:06.000007+00","2021-11-07 05:30+00")'],
  float: ['[-0,0.30000000000000004]'],
  text: ['["","a ""b"", \\\\"]'],
};

const SAMPLES = {
  aclitem: ['postgres=r*w/postgres', '=U/postgres'],
  bit: ['0', '1'],
  bool: ['t', 'f'],
  box: ['(0.30000000000000004,1e300),(-0,5e-324)'],
  bpchar: ['', ' ', 'a  ', 'a'],
  bytea: ['\\x', '\\x00ff5c27', '\\x5c783431'],
  char: ['', 'a', '\\', '\\377', ' '],
  cid: ['0', '4294967295'],
  cidr: ['10.0.0.0/8', '::ffff:1.2.3.0/120'],
  circle: ['<(0.30000000000000004,-0),1e-300>'],
  citext: ['Ann', 'ANN', ''],
  code: ['', 'a', 'ab de'],
  crate: ['(,)', '("(,,,,,)","")', '("(1e-320,NULL,,,,)",NULL)'],
  date: ['infinity', '-infinity', '4713-01-01 BC', '5874897-12-31', '2020-02-03', '0001-01-01'],
  document: JSONS,
  flags: ['101', '000'],
  float4: [...FLOATS, '1e-45', '3.4028235e38', '1.0000001'],
  float8: [...FLOATS, '5e-324', '1.7976931348623157e308', '0.30000000000000004'],
  halfvec: ['[65504,-0,6e-8,0.1]'],
  hstore: ['', '"a"=>NULL, ""=>"NULL", "\\""=>"\\\\"'],
  inet: ['10.1.2.3/8', '10.1.2.3', '::1'],
  int2: ['-32768', '32767'],
  int2vector: ['', '1 -2 3'],
  int4: ['-2147483648', '0'],
  int8: ['-9223372036854775808', '9007199254740993'],
  interval: ['1 mon', '30 days', '720:00:00', '-1 year +2 days -00:00:00.000001', '-1 days -02:03:04', '178956970 years 7 mons', '-1 mons +1 day'],
  json: [...JSONS, '"\\u0000"'],
  jsonb: JSONS,
  jsonpath: ['strict $."a b"[*] ? (@ > 1.50 && @ like_regex "\\\\d" flag "i")', '$'],
  line: ['{0.30000000000000004,-1,-0}'],
  lseg: ['[(0.30000000000000004,-0),(NaN,Infinity)]'],
  macaddr: ['08:00:2b:01:02:03'],
  macaddr8: ['08:00:2b:01:02:03:04:05'],
  money: ['-92233720368547758.08', '1234.50', '0'],
  mood: ['', 'NULL', 'a "b", {c}', ' Ω'],
  name: ['', 'Mixed "Case"', 'n'.repeat(63)],
  numeric: ['NaN', '-Infinity', '1.0', '1.00', '0.000', '1e-300', '123456789012345678901234567890.123456789'],
  oid: ['0', '4294967295'],
  oidvector: ['', '1 4294967295'],
  parcel: PARCELS,
  path: ['[(0,-0),(0.30000000000000004,1)]', '((0,0),(1,1))'],
  pg_lsn: ['0/0', 'FFFFFFFF/FFFFFFFF'],
  pg_snapshot: ['10:20:10,14,15'],
  point: ['(-0,0.30000000000000004)', '(NaN,-Infinity)'],
  polygon: ['((0,-0),(0.30000000000000004,1),(1e300,0))'],
  price: ['1.5', 'NaN', '-99999999.9999'],
  readings: ['{}', '[2:3]={-0,1.0000001}'],
  refcursor: ['', 'a "cursor"'],
  regclass: ['pg_class', 'information_schema.tables', '-', '4000000000'],
  regcollation: ['"C"'],
  regconfig: ['english'],
  regdatabase: ['template1'],
  regdictionary: ['simple'],
  regnamespace: ['public'],
  regoper: ['||/'],
  regoperator: ['+(integer,integer)', '-(NONE,bigint)'],
  regproc: ['now', '-'],
  regprocedure: ['abs(integer)'],
  regrole: ['postgres'],
  regtype: ['character varying[]', '"char"', 'mood'],
  shipped: PARCELS,
  sparsevec: ['{1:1.0000001,1000:1e-45}/1000', '{}/3'],
  text: TEXTS,
  tid: ['(4294967295,65535)', '(0,0)'],
  time: ['24:00:00', '00:00:00.000001'],
  timestamp: MOMENTS,
  timestamptz: MOMENTS.map((moment) => moment.replace(/:\d\d(\.\d+)?( BC)?$/, (seconds) => seconds.replace(/( BC)?$/, '+00$1'))),
  timetz: ['24:00:00-15:59:59', '12:00:00+01', '11:00:00+00'],
  tsquery: ["'a b':*AB <2> !('it''s' | c)", '(a | b) & c', ''],
  tsvector: ["'a b':1A,16383 'it''s' '\\\\'", ''],
  txid_snapshot: ['10:20:10,14,15'],
  uuid: ['00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff'],
  varbit: ['', '0001', '1'],
  varchar: TEXTS,
  vector: ['[-0,1.0000001,1e-45,3.4028235e38]', '[0.1]'],
  xid: ['0', '4294967295'],
  xid8: ['18446744073709551615'],
  xml: ['', 'text <b/> and more', '<a  b = \'1\'>&amp;<![CDATA[<]]></a>', '<!DOCTYPE a><a/>', '<?xml version="1.0"?>\n<a/>'],
};
for (const [kind, values] of Object.entries(RANGES)) {
  SAMPLES[`${kind}range`] = [...values, 'empty', '(,)'];
  SAMPLES[`${kind}multirange`] = [...values.map((value) => `{${value}}`), '{}'];
}
SAMPLES.int4multirange.push('{[1,3),[5,)}');

// These have no input function that accepts anything, so their columns hold only NULL.
const UNWRITABLE = /^(pg_(node_tree|ndistinct|dependencies|mcv_list|brin_\w+)|gtsvector|ghstore)$/;

// xml's binary form leaves out its declaration, which a cast to text keeps.
const TYPES = `
  SELECT t.typname AS name, format_type(t.oid, -1) AS sql, t.typarray <> 0 AS has_array, t.typdelim AS delimiter, t.typsend <> 0 AND t.typname <> 'xml' AS sends
  FROM pg_type t LEFT JOIN pg_class c ON c.oid = t.typrelid
  WHERE t.typtype <> 'p' AND coalesce(c.relkind, 'c') = 'c' AND t.typnamespace <> 'information_schema'::regnamespace
    AND NOT EXISTS (SELECT FROM pg_type WHERE typarray = t.oid)
  ORDER BY t.typname`;

function makeArrays(values, delimiter) {
  const items = values.filter((value) => value !== LONG).map((value) => `"${value.replace(/["\\]/g, '\\$&')}"`);
  const list = (...parts) => `{${parts.join(delimiter)}}`;
  return [list(...items, 'NULL'), '{}', `[-3:-2][7:7]=${list(list(items[0]), list(items.at(-1)))}`, `[0:0]=${list(items[0])}`, list('NULL')];
}

/** A column for every type that the database has, and for its arrays: `{name, sql, sends, values}`. */
export async function listColumns(query) {
  return (await query(TYPES)).flatMap(({ name, sql, has_array: hasArray, delimiter, sends }) => {
    if (UNWRITABLE.test(name)) return [{ name: `a_${name}`, sql, sends, values: [] }];
    assert.ok(SAMPLES[name], `there are no samples of the type ${name}`);
    const array = { name: `many_${name}`, sql: `${sql}[]`, sends, values: makeArrays(SAMPLES[name], delimiter) };
    return [{ name: `a_${name}`, sql, sends, values: SAMPLES[name] }, ...(hasArray ? [array] : [])];
  });
}
