// One measurement in a fresh process: measure.cjs ROW CONTENDER THREADS
const rows = require('./rows.cjs');

const [row, contender, threads] = process.argv.slice(2);

rows[row]
  .measure(contender, Number(threads))
  .then((figure) => process.stdout.write(JSON.stringify(figure), () => process.exit(0)));
