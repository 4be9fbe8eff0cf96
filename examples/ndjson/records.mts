import { task } from 'green-arena';

interface Order {
  id: number;
  customer: { name: string; country: string };
  lines: { sku: string; count: number; cents: number }[];
}

export function makeOrder(id: number): Order {
  const line = (i: number): Order['lines'][0] => ({
    sku: `A-${(id * 31 + i) % 9973}`,
    count: 1 + i,
    cents: (id * 7) % 5000,
  });
  return {
    id,
    customer: { name: `Zoë ${id % 1000}`, country: ['DE', 'FR', 'JP'][id % 3] },
    lines: Array.from({ length: 1 + (id % 5) }, (_, i) => line(i)),
  };
}

/** Turns whole lines of orders into lines of their totals. */
export const total = task(import.meta, (bytes: Buffer): string => {
  let output = '';
  // `trim` also takes a byte order mark and a carriage return.
  for (const line of bytes.toString().split('\n')) {
    if (line.trim() === '') continue;
    const { id, customer, lines } = JSON.parse(line.trim()) as Order;
    const cents = lines.reduce((sum, { count, cents }) => sum + count * cents, 0);
    output += `${JSON.stringify({ id, country: customer.country, cents })}\n`;
  }
  return output;
});

/** Cuts a stream of bytes so that no line is in two chunks. */
export async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const rest: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) yield Buffer.concat([...rest.splice(0), chunk.subarray(0, end)]);
    rest.push(chunk.subarray(end));
  }
  yield Buffer.concat(rest);
}
