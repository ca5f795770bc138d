import { loopsAwaitingFirstLook } from '../../lambda/store/live-index';
import { decodeLoop, encodeLoop } from '../../lambda/store/state-item';
import { bodyOf } from '../../lambda/store/table';
import { LOCAL_KEYS } from '../../sim/local-keys';
import { commandsAt } from '../cli/stage';
import { stalledAccount } from './stage';

const inBody = (item, fields) => ({ ...item, body: JSON.stringify({ ...bodyOf(item), ...fields }) });
const bare = ({ pk, sk }) => ({ pk, sk, body: 'lost' });

/** By the name of the service whose item is damaged while its `stall` is open. */
const DAMAGES = {
  gzip: (item) => ({ ...item, body: Uint8Array.of(31, 139, 8) }),
  version: (item) => ({ ...item, version: 'seven' }),
  lease: (item) => inBody(item, { delivering: { by: 'other', until: Date.UTC(2999, 0) } }),
  // Its loop is stopped, so the sweep meets the item first.
  bare,
};
const NAMES = Object.keys(DAMAGES);

const seen = { damaged: [] };
const stateOf = (items, name) => items.find(({ pk, sk }) => pk === `service#prod/${name}` && sk === 'state');
const ofType = (wanted) => seen.table.filter(({ type }) => type === wanted);

beforeAll(async () => {
  const { engine, services, table, runTo, put, scan, stop } = await stalledAccount({ names: [...NAMES, 'open'] });
  const { scheduler: clock, location } = engine.surroundings;
  const { run } = commandsAt(
    { clock, answer: (request) => engine.answer(request) },
    { AWS_REGION: location.region, ...LOCAL_KEYS },
  );
  const problems = async () => {
    const { stdout } = await run(['status', '--json', '--table', table.name]);
    return JSON.parse(stdout).health.problems;
  };
  const damage = async (item) => {
    seen.damaged.push(item);
    await put(item);
  };
  try {
    await damage(bare({ pk: 'service#prod/open', sk: 'state' }));
    await put(bare({ pk: 'ecs-watchdog', sk: 'sweep' }));
    await runTo('14m');
    const items = await scan();

    await put(encodeLoop({ ...decodeLoop(stateOf(items, 'gzip')), firstLookDueSince: 5 }));
    seen.awaiting = await loopsAwaitingFirstLook(table);

    engine.stopExecution(stateOf(items, 'bare').owner);
    for (const name of NAMES) await damage(DAMAGES[name](stateOf(items, name)));
    const before = await scan();
    seen.problemsBefore = await problems();
    expect(await scan()).toEqual(before);

    engine.resumeSchedules();
    await runTo('21m');
    seen.published = [...engine.published];
    for (const service of services) service.endShortage();
    await runTo('36m');
    // The watch has closed, and its deployment is still recent enough to be news to a subject with no memory.
    await damage(bare(stateOf(items, 'gzip')));
    await runTo('42m');
    Object.assign(seen, { engine, table: await scan(), problemsAfter: await problems() });
  } finally {
    await stop();
  }
});

test.each([...NAMES, 'open'])('%s keeps its one watch and its alert id, and resolves when the stall ends', (name) => {
  const stalls = (published) =>
    published.map(({ attributes }) => attributes).filter(({ subject, kind }) => subject === name && kind === 'stall');
  const all = stalls(seen.engine.published);
  expect(all.map(({ state }) => state).filter((state) => state !== 'reminder')).toEqual(['open', 'resolved']);
  expect(new Set(all.map(({ alertId }) => alertId)).size).toBe(1);
  expect(stalls(seen.published).map(({ state }) => state)).not.toContain('resolved');
  expect(ofType('watch').filter(({ subject }) => subject === name)).toMatchObject([
    { outcome: 'converged', early: true },
  ]);
  const opened = ofType('timeline').filter(({ pk, entry }) => pk.endsWith(`/${name}`) && entry === 'opened');
  expect(opened).toHaveLength(1);
});

test('each damaged item is kept whole, counted, and on the timeline', () => {
  expect(ofType('damaged').map(({ item }) => item)).toEqual(expect.arrayContaining(seen.damaged));
  expect(ofType('timeline').filter(({ entry }) => entry === 'repaired')).toHaveLength(seen.damaged.length);
  const counted = seen.engine.logs.filter(({ text }) => text.includes('"DamagedItems":1'));
  expect(counted).toHaveLength(seen.damaged.length);
  const repairers = new Set(counted.map((line) => /Ingest|Open|Check|Sweep/.exec(line.function)[0]));
  expect([...repairers].sort()).toEqual(['Check', 'Ingest', 'Open', 'Sweep']);
});

test('no execution fails, nothing stays live, and the sweep replaces its own item', () => {
  expect(seen.engine.executions.filter(({ status }) => status !== 'SUCCEEDED')).toMatchObject([{ status: 'ABORTED' }]);
  expect(seen.table.filter(({ live }) => live)).toEqual([]);
  expect(bodyOf(seen.table.find(({ sk }) => sk === 'sweep'))).toMatchObject({ failures: [] });
});

test('status shows the damage, and then the repair', () => {
  expect(seen.problemsBefore.join('\n')).toMatch(/service#prod\/gzip state is damaged.*ecs-watchdog sweep is damaged/s);
  expect(seen.problemsAfter.join('\n')).toMatch(/Damaged state was rebuilt .* prod\/gzip/);
});

test('the index finds a loop by when it began to wait for its first look', () => {
  expect(seen.awaiting).toEqual([
    {
      subject: { type: 'service', cluster: 'prod', name: 'gzip' },
      position: '1970-01-01T00:00:00.005Z service#prod/gzip',
    },
  ]);
});
