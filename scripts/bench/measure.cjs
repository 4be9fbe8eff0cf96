// One measurement in a fresh process: measure.cjs ROW CONTENDER THREADS
const [row, contender, threads] = process.argv.slice(2);

require('./rows.cjs')
  [row].measure(contender, Number(threads))
  .then((figure) => process.stdout.write(JSON.stringify(figure), () => process.exit(0)));
