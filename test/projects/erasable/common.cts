// eslint-disable-next-line @typescript-eslint/no-require-imports -- stripping leaves `import` as it is
const { isMain, spawn, task, wait } = require('green-arena');

const half = (n: number): number => n / 2;
const halve = task(module, (n: number): [number, string] => [half(n), String(half)]);

if (isMain()) {
  const [result, code] = wait(spawn(halve, 84));
  console.log(result, code === String(half) ? 'same compiler' : code);
}
