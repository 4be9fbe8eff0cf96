import { writeFile } from 'node:fs/promises';

const PAGES = ['/', '/search?q=tea', '/cart', '/images/logo.svg', '/articles/2027/green', '/api/orders'];
const LINES_AT_ONCE = 10_000;

/** An access log of made-up requests, in which some clients come far more often than others. */
export function writeLog(path: string, lines: number): Promise<void> {
  let seed = 1;
  const random = (): number => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const endings = Array.from(
    { length: 1000 },
    (_, i) => ` - - "GET ${PAGES[i % PAGES.length]}" ${i % 50 ? 200 : 404} ${Math.floor(random() * 9000)}\n`,
  );
  function* chunks(): Generator<string> {
    for (let i = 0; i < lines;) {
      let text = '';
      for (const end = Math.min(i + LINES_AT_ONCE, lines); i < end; i++) {
        const client = Math.floor((random() * random() * lines) / 3);
        text += `10.${client >> 16}.${(client >> 8) & 255}.${client & 255}${endings[i % endings.length]}`;
      }
      yield text;
    }
  }
  return writeFile(path, chunks());
}
