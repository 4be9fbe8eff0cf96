// The work of the rows on data, as plain functions that every contender calls, and their inputs.
const { isAscii } = require('node:buffer');
const { closeSync, existsSync, mkdirSync, openSync, readSync, renameSync, writeSync } = require('node:fs');
const { join } = require('node:path');

function makeRandom(seed) {
  return (below) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
}

/** Writes the file once, under build/. */
function inputFile(name, count, makeLine) {
  const folder = join(__dirname, '..', '..', 'build', 'bench');
  const path = join(folder, name);
  if (existsSync(path)) return path;
  mkdirSync(folder, { recursive: true });
  const [file, random] = [openSync(`${path}.part`, 'w'), makeRandom(count)];
  for (let i = 0; i < count;) {
    let text = '';
    for (const end = Math.min(i + 10_000, count); i < end; i++) text += `${makeLine(i, random)}\n`;
    writeSync(file, text);
  }
  closeSync(file);
  renameSync(`${path}.part`, path);
  return path;
}

const scrambled = (i) => (Math.imul(i, 2654435761) >>> 0).toString(36);
const STATIONS = Array.from({ length: 400 }, (_, i) => `${['Port ', '', 'San ', ''][i % 4]}${scrambled(i + 1)}`);
const KEYS = 1_000_000;
const user = (i) => `user-${scrambled(i)}`;
/** The kind of key that is too long to lie inside a shared map's entry. */
const url = (i) => `https://example.org/articles/${scrambled(i)}/${scrambled(i + 7)}`;
const events = (name, keyOf) =>
  inputFile(name, 5 * KEYS, (i, random) => `${keyOf(i % 5 === 0 ? i / 5 : random(KEYS))},${random(1000)}`);

exports.inputs = {
  readings: () =>
    inputFile('readings.txt', 67e6, (_, random) => `${STATIONS[random(400)]};${(random(1999) - 999) / 10}`),
  events: () => events('events.csv', user),
  visits: () => events('visits.csv', url),
  users: () => inputFile('users.csv', KEYS, (i, random) => `${user(i)},${1 + random(50)}`),
};

/** The quickest way we know to read lines as strings. It takes those that begin from byte `from` up to `to`. */
exports.eachBatch = (path, use, from = 0, to = Infinity) => {
  const [file, bytes] = [openSync(path, 'r'), Buffer.allocUnsafeSlow(32 * 1024)];
  let position = from;
  if (from > 0) position += bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from - 1)).indexOf(10);
  for (let count; position < to && (count = readSync(file, bytes, 0, bytes.length, position)) > 0;) {
    const last = Math.min(
      bytes.lastIndexOf(10, count - 1),
      to - position < count ? bytes.indexOf(10, to - position - 1) : count,
    );
    const part = bytes.subarray(0, last + 1);
    const [text, lines] = [part.toString(isAscii(part) ? 'latin1' : 'utf8'), []];
    for (let at = 0, end; at < text.length; at = end + 1) lines.push(text.slice(at, (end = text.indexOf('\n', at))));
    use(lines);
    position += part.length;
  }
  closeSync(file);
};

/** The digits from `at` on, as a whole number: a point is skipped. */
function digitsOf(line, at) {
  const sign = line.charCodeAt(at) === 45 ? -1 : 1;
  let number = 0;
  for (let i = sign < 0 ? at + 1 : at; i < line.length; i++) {
    const code = line.charCodeAt(i);
    if (code !== 46) number = number * 10 + code - 48;
  }
  return sign * number;
}

exports.addReadings = (lines, stations = new Map()) => {
  for (const line of lines) {
    const cut = line.indexOf(';');
    const [name, value] = [line.slice(0, cut), digitsOf(line, cut + 1)];
    let station = stations.get(name);
    if (!station) stations.set(name, (station = { least: value, most: value, sum: 0, count: 0 }));
    if (value < station.least) station.least = value;
    if (value > station.most) station.most = value;
    station.sum += value;
    station.count++;
  }
  return stations;
};

exports.mergeReadings = (left, right) => {
  for (const [name, theirs] of right) {
    const ours = left.get(name);
    if (!ours) {
      left.set(name, theirs);
      continue;
    }
    ours.least = Math.min(ours.least, theirs.least);
    ours.most = Math.max(ours.most, theirs.most);
    ours.sum += theirs.sum;
    ours.count += theirs.count;
  }
  return left;
};

/** The same statistics with no string for any line, by a hash table of its own over the bytes. */
exports.readingsFromBytes = (path) => {
  const SLOTS = 4096;
  const [file, bytes, table] = [openSync(path, 'r'), Buffer.allocUnsafeSlow(256 * 1024), Array(SLOTS).fill(undefined)];
  const isNamed = ({ name }, from, to) => {
    let i = 0;
    while (i < name.length && name[i] === bytes[from + i]) i++;
    return i === name.length && from + i === to;
  };
  const addAll = (end) => {
    for (let at = 0; at < end; at++) {
      const from = at;
      let [hash, value] = [0, 0];
      for (; bytes[at] !== 59; at++) hash = (hash * 31 + bytes[at]) & (SLOTS - 1);
      while (table[hash] && !isNamed(table[hash], from, at)) hash = (hash + 1) & (SLOTS - 1);
      const station = (table[hash] ??= {
        name: Buffer.from(bytes.subarray(from, at)),
        least: 1e4,
        most: -1e4,
        sum: 0,
        count: 0,
      });
      const sign = bytes[++at] === 45 ? (at++, -1) : 1;
      for (; bytes[at] !== 10; at++) if (bytes[at] !== 46) value = value * 10 + bytes[at] - 48;
      value = (sign * value) | 0;
      if (value < station.least) station.least = value;
      if (value > station.most) station.most = value;
      station.sum += value;
      station.count++;
    }
    return end;
  };
  for (let position = 0, count; (count = readSync(file, bytes, 0, bytes.length, position)) > 0;) {
    position += addAll(bytes.lastIndexOf(10, count - 1) + 1);
  }
  return new Map(table.filter(Boolean).map(({ name, ...station }) => [name.toString(), station]));
};

exports.keyOf = (line) => line.slice(0, line.indexOf(','));

exports.addRows = (lines, table) => {
  for (const line of lines) {
    const cut = line.indexOf(',');
    table.set(line.slice(0, cut), digitsOf(line, cut + 1));
  }
};

exports.joinRows = (lines, table) => {
  let total = 0;
  for (const line of lines) {
    const cut = line.indexOf(',');
    total += table.get(line.slice(0, cut)) * digitsOf(line, cut + 1);
  }
  return total;
};

/** The states are those of a lock with seven wheels, whose marks begin with `mark`. */
const WHEELS = [10, 10, 10, 10, 10, 10, 5];
exports.firstState = (mark) => mark.repeat(WHEELS.length);
exports.STATES = WHEELS.reduce((a, b) => a * b);

/** The states that one more turn of a wheel leads to, and for which `isNew` holds. */
exports.expand = (states, mark, isNew) => {
  const [next, first] = [[], mark.charCodeAt(0)];
  for (const state of states) {
    for (let i = 0; i < WHEELS.length; i++) {
      const wheel = String.fromCharCode(first + ((state.charCodeAt(i) - first + 1) % WHEELS[i]));
      const turned = state.slice(0, i) + wheel + state.slice(i + 1);
      if (isNew(turned)) next.push(turned);
    }
  }
  return next;
};
