// Checks the models in test/models with spin: check-models.mjs [model…]
//
// Each search has a folder under build/models. `spin -t -p`, with the same -D options, replays the error found there.
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { capture, fail, root, run } from './shell.mjs';

const SOURCES = join(root, 'test', 'models');

/**
 * A variant is a model with some macros defined, in which an exhaustive search must find no error. Each of its
 * `mutations` takes a step away, and must then break the assertion that it names.
 */
const VARIANTS = [
  // Sleep and wake.
  {
    model: 'lane_sleep',
    mutations: { NO_LOOK_AFTER_LEAVING: 'noTaskWaits' },
  },
  // While every function is judged rightly, reinforcing is enough without the monitor.
  { model: 'lane_sleep', macros: ['NO_PATROL_AFTER_SEARCH'], mutations: { NO_REINFORCING: 'noTaskWaits' } },
  {
    model: 'lane_sleep',
    macros: ['IDLING', 'SLOTS=1'],
    mutations: { NO_LOOK_AT_ROLE: 'noTaskWaits', NO_LOOK_WHEN_BACK: 'noTaskWaits' },
  },
  {
    model: 'lane_sleep',
    macros: ['MISJUDGED'],
    mutations: { NO_PATROL_AFTER_SEARCH: 'noTaskWaits', NO_LAST_PATROL: 'noTaskWaits' },
  },
  { model: 'lane_sleep', macros: ['NAPS'] },
  { model: 'lane_sleep', macros: ['NAPS', 'SLOTS=1', 'TASKS=3'], mutations: { NO_SEARCH_WHEN_CALLED: 'monitorRests' } },
  {
    model: 'green_sleep',
    macros: ['READIED=2'],
    mutations: { NO_LAST_LOOK: 'noCarrierWaits', NO_PASSING_ON: 'noCarrierWaits' },
  },
  { model: 'green_sleep', macros: ['READIED=2', 'USER_CODE'], mutations: { NO_LAST_LOOK: 'noCarrierWaits' } },
  { model: 'green_sleep', mutations: { NO_SEARCH_AGAIN: 'noCarrierWaits', NO_SHARING_BEFORE_LOAN: 'noCarrierWaits' } },
  { model: 'green_sleep', macros: ['USER_CODE'], mutations: { NO_MONITOR: 'noCarrierWaits' } },
  {
    model: 'inbox',
    mutations: { NO_RING_ON_EARLY_RESUME: 'hasBothResults', NO_SINGLE_RESUMER: 'onlyParkedIsResumed' },
  },
  {
    model: 'inbox',
    macros: ['OWNER'],
    mutations: {
      NO_LOOK_AT_MARK: 'hasBothResults',
      NO_LOOK_AFTER_ARMING: 'hasBothResults',
      NO_MUTEX_IN_RING: 'hasBothResults',
    },
  },

  // The lending of slots.
  {
    model: 'lending',
    mutations: {
      NO_INTERRUPT: 'withinSlots',
      NO_WAIT_FOR_SLOT: 'onlyLentIsParked',
      NO_LOOK_AT_LOAN: 'onlyRevokedWaits',
      NO_LEAVING_PREEMPTOR: 'onlyLentIsParked',
      NO_BALANCE_AFTER_ASKING: 'hogsMakeRoom',
      NO_BALANCE_AFTER_RETURN: 'noSlotLost',
      NO_UNPARK_ON_RETURN: 'noCarrierLeft',
    },
  },

  // Suspend against resume.
  {
    model: 'green_park',
    mutations: {
      NO_WAIT_FOR_SWITCH: 'saved',
      NO_RESUME_AFTER_EARLY_SIGNAL: 'ended',
      NO_EXCHANGE_IN_NUDGE: 'owesUnpark',
      NO_EXCHANGE_OF_NEXT: 'saved',
    },
  },
  {
    model: 'tbb_park',
    mutations: {
      NO_SECOND_TRY: 'bothEnded',
      NO_UNPARK_WHEN_WANTED: 'bothEnded',
      NO_WAIT_FOR_TOKEN: 'onlySuspendedIsResumed',
    },
  },

  // The end of a lane, and its replacement.
  {
    model: 'retirement',
    mutations: {
      NO_FATES: 'noOtherFateAtStake',
      NO_WAIT_FOR_OTHERS: 'onlyForcedAreLost',
      NO_STAND_IN: 'noCodeAfterRejection',
      NO_WAIT_FOR_CALLBACKS: 'noCodeAfterRejection',
      NO_SPARING_OF_ABANDONED: 'endsOnce',
      NO_FORCE_AGAIN: 'futuresSettle',
      NO_HALT_AFTER_LAST: 'laneEnds',
      NO_CHECK_OF_TURNING: 'laneEnds',
    },
  },
  { model: 'retirement', macros: ['CHILD'] },
  { model: 'retirement', macros: ['LOOP'] },
  { model: 'retirement', macros: ['SINGLE'], mutations: { NO_HALT_OF_SINGLE_LANE: 'futuresSettle' } },
  {
    model: 'own_lanes',
    mutations: {
      NO_WAIT_FOR_SINGLE_LANE: 'stateInOneThread',
      NO_LOSS_AT_END: 'noTaskAfterLoss',
      NO_REFUSAL_WHEN_TAKEN: 'noTaskAfterLoss',
      NO_REFUSAL_OF_CHILDREN: 'noTaskAfterLoss',
      NO_LOOK_AFTER_DEPARTURE: 'noTaskIsStranded',
      NO_LEAVING_WHEN_DISBANDED: 'disbandedLanesEnd',
    },
  },
  { model: 'own_lanes', macros: ['RESTARTS'] },
  {
    model: 'own_lanes',
    macros: ['SEVERAL'],
    mutations: { NO_EXTRA_LANE: 'noTaskIsStranded', NO_KEEPING_OF_EXTRA_LANE: 'noTaskIsStranded' },
  },

  // Tasks for which there is no lane.
  {
    model: 'shortage',
    mutations: {
      NO_ARMING: 'noTaskIsStranded',
      NO_GROWTH: 'failsOnlyAtStandstill',
      NO_LOOK_AT_TIMERS: 'failsOnlyAtStandstill',
      NO_GIVING_UP: 'standstillEnds',
    },
  },
  {
    model: 'shortage',
    macros: ['OWN'],
    mutations: {
      NO_ADDED_RESIDENT: 'failsOnlyAtStandstill',
      NO_NEW_LOOK_AFTER_ADDING: 'failsOnlyAtStandstill',
      NO_LOOK_AT_IDLE_LANES: 'failsOnlyAtStandstill',
    },
  },
  {
    model: 'standstill',
    mutations: {
      NO_SECOND_LOOK: 'nothingRunsAfterStandstill',
      NO_COMPARISON: 'nothingRunsAfterStandstill',
      NO_COUNT_BY_SLEEPER: 'nothingRunsAfterStandstill',
      NO_LOOK_BEFORE_HELPLESS: 'nothingRunsAfterStandstill',
    },
  },
  { model: 'standstill', macros: ['BLOCKED'], mutations: { NO_LOOK_BEFORE_HELPLESS: 'nothingRunsAfterStandstill' } },
  {
    model: 'companies',
    mutations: {
      NO_TAKING_OF_QUEUE: 'hostlessIsEmpty',
      NO_CALL_OF_HOSTS: 'noTaskIsHidden',
      NO_LOOK_AT_COMPANY: 'noTaskIsHidden',
      NO_PATROL_AFTER_OFFER: 'noTaskIsHidden',
      NO_CALL_AFTER_GATHERING: 'noTaskIsHidden',
      NO_PATROL_AFTER_GATHERING: 'noTaskIsHidden',
    },
  },
];

function search(model, macros) {
  const cwd = join(root, 'build', 'models', [model, ...macros].join('-'));
  rmSync(cwd, { recursive: true, force: true });
  cpSync(SOURCES, cwd, { recursive: true });
  run('spin', [...macros.map((macro) => `-D${macro}`), '-a', `${model}.pml`], { cwd });
  // Optimizing takes longer than it saves.
  run('cc', ['-O0', '-w', '-DSAFETY', '-DNOFAIR', '-o', 'pan', 'pan.c'], { cwd });
  // -E: threads may sleep for good, so each model asserts for itself what holds once nothing moves.
  const output = capture(join(cwd, 'pan'), ['-E', '-n', '-w22'], { cwd }) ?? '';
  return {
    output,
    states: /(\d+) states, stored/.exec(output)?.[1] ?? 'no',
    broken: /assertion violated\s+(.*) \(at depth/.exec(output)?.[1],
    isProven: /errors: 0\b/.test(output) && !/Search not completed|depth too small/.test(output),
  };
}

const counts = { ok: 0, FAILED: 0 };

/** `assertion` is the one that has to break, if any. */
function check(model, macros, assertion) {
  const { output, states, broken, isProven } = search(model, macros);
  const asExpected = assertion === undefined ? isProven : broken === assertion;
  const verdict = asExpected ? 'ok' : 'FAILED';
  const found = broken ? `breaks ${broken}` : isProven ? 'no error' : 'the search did not finish';
  counts[verdict]++;
  console.log(`${verdict.padEnd(6)} ${[model, ...macros].join(' ')}: ${found}, ${states} states`);
  if (!asExpected)
    console.log(`Expected ${assertion === undefined ? 'no error' : `to break ${assertion}`}.\n${output}`);
}

const wanted = process.argv.slice(2);
const models = new Set(VARIANTS.map(({ model }) => model));
for (const name of wanted)
  if (!models.has(name)) fail(`There is no model ${name}. Choose from ${[...models].join(', ')}`);
if (!capture('spin', ['-V'])) fail('spin is missing. On Debian or Ubuntu: apt-get install spin');

const listed = new Set(VARIANTS.flatMap(({ mutations = {} }) => Object.keys(mutations)));
for (const file of readdirSync(SOURCES)) {
  for (const [mutation] of readFileSync(join(SOURCES, file), 'utf8').matchAll(/\bNO_[A-Z_]+/g)) {
    if (!listed.has(mutation)) fail(`Nothing tries the mutation ${mutation} of ${file}. List it in VARIANTS`);
  }
}

for (const { model, macros = [], mutations = {} } of VARIANTS) {
  if (wanted.length > 0 && !wanted.includes(model)) continue;
  check(model, macros);
  for (const [mutation, assertion] of Object.entries(mutations)) check(model, [...macros, mutation], assertion);
}

console.log(`Tests: ${counts.ok} passed, ${counts.FAILED} failed`);
process.exitCode = counts.FAILED > 0 ? 1 : 0;
