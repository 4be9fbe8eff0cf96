// Programs that never end, or that are looked at while they run. The first argument names one.
const { writeFileSync, writeSync } = require('node:fs');
const {
  AsyncValue,
  Channel,
  Completer,
  dumpOnSignal,
  isMain,
  snapshot,
  spawn,
  task,
  wait,
  yieldNow,
} = require('green-arena');
const { times } = require('../support/schedulers');
const { add, fib } = require('../tasks/basic');

const relay = task(module, (from, to) => wait(to.send(wait(from.recv()))));

const takeBoth = task(module, async (first, second, holding, otherHolds) => {
  const turn = await first.write();
  holding.resolve();
  await otherHolds.future;
  (await second.write()).value = turn.value;
});

const burnCycles = task(module, function burnCycles() {
  let sum = 0;
  for (const end = Date.now() + 200; Date.now() < end;) sum += Math.sqrt(sum + 1);
  return sum > 0;
});

const stopHere = task(module, function stopHere(answer) {
  // eslint-disable-next-line no-debugger -- it is what is tested
  debugger;
  return answer;
});

function announceDeadlock() {
  dumpOnSignal();
  process.on('SIGUSR2', () => {});
  // Only this thread can start the lanes that the tasks need, and it does so while it waits.
  while (snapshot().cycles.length === 0) wait(yieldNow());
  writeSync(1, 'stuck\n');
}

const scenarios = {
  channels() {
    const [there, back] = [new Channel(), new Channel()];
    const both = [spawn(relay.with({ name: 'ping' }), back, there), spawn(relay.with({ name: 'pong' }), there, back)];
    announceDeadlock();
    wait(both);
  },
  values() {
    const [a, b] = [new AsyncValue(1), new AsyncValue(2)];
    const [holdsA, holdsB] = [new Completer(), new Completer()];
    void spawn(takeBoth.with({ name: 'a then b' }), a, b, holdsA, holdsB);
    void spawn(takeBoth.with({ name: 'b then a' }), b, a, holdsB, holdsA);
    announceDeadlock();
    for (;;);
  },
  million() {
    const gate = new Completer();
    times(1e6, (i) => spawn(i % 4 ? add : fib, gate.future, i));
    const taken = snapshot();
    writeFileSync(1, `${taken.tasks.length} ${taken.toDot().split('\n').length < 20}\n${taken}`);
    process.exit();
  },
  fib: () => wait(spawn(fib, 10)),
  profiled: () => wait(spawn(burnCycles)),
  /** As a debugger does that is attached with --inspect. */
  async debugged() {
    const session = new (require('node:inspector').Session)();
    session.connect();
    const paused = [];
    const tell = (sessionId, method) =>
      session.post('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id: 1, method }) });
    session.on('NodeWorker.attachedToWorker', ({ params: { sessionId } }) => {
      tell(sessionId, 'Debugger.enable');
      tell(sessionId, 'Runtime.runIfWaitingForDebugger');
    });
    session.on('NodeWorker.receivedMessageFromWorker', ({ params: { sessionId, message } }) => {
      const { method, params } = JSON.parse(message);
      if (method !== 'Debugger.paused') return;
      // A worker that waits for a debugger may also pause before its first line, in no function.
      paused.push(params.callFrames[0].functionName);
      tell(sessionId, 'Debugger.resume');
    });
    session.post('NodeWorker.enable', { waitForDebuggerOnStart: true });
    console.log(`${await spawn(stopHere, 42)} ${paused.filter(Boolean)}`);
    session.disconnect();
  },
};

if (isMain()) void scenarios[process.argv[2]]();
