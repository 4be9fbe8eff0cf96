const work = require('../work.cjs');

require('synckit').runAsWorker((name, value) => work[name](value));
