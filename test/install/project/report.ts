import { Arena, loadNative, spawn, topology, type Task } from 'green-arena';

/** Runs a TypeScript task and a native one on both engines, and prints what came of it. */
export async function report(greet: Task<[string], string>): Promise<void> {
  const { square } = loadNative<{ square(x: number): number }>('square.so');
  const arena = new Arena();
  const results = await Promise.all([
    spawn(greet, 'green'),
    arena.enqueue(greet, 'arena'),
    spawn(square, 3),
    arena.enqueue(square, 4),
  ]);
  const { numaNodes } = topology();
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  console.log(JSON.stringify({ results, numaNodes, sharedObjects }));
}
