import { cpSync, rmSync } from 'node:fs';
import { startBroker } from '../../brokers/broker';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { parseHeader } from '../../confidential/blind/header';
import { PATHS } from '../../confidential/blind/messages';
import { type ProxiedSystem, startProxiedSystem, told } from '../support/blind-watching';
import { all } from '../support/sealed-people';
import { runCli } from '../support/serve';
import { until } from '../support/wait';

let system: ProxiedSystem;
let pia;
beforeEach(async () => {
  system = await startProxiedSystem();
  pia = await system.publisher('pia');
});
afterEach(async () => {
  jest.restoreAllMocks();
  await system.close();
});

async function news(subscriber, options?) {
  await system.settled();
  return told(await subscriber.read(options));
}

async function approve({ party }, filter: string) {
  const { authority } = system;
  await authority.approve(
    await authority.consider({ keys: party.identity.keys, filter }, { owner: 'an agency' }),
  );
}

const started = async (options?) =>
  (await all(system.epochs.start(options))).map(({ epoch }) => epoch);

/** Gives the function that puts the folder back. A broker is stopped for both. */
async function backUp(name: Role | 'authority', copy = `${name}.backup`) {
  async function replace(from: string, to: string) {
    if (name !== 'authority') await system.stop(name);
    rmSync(system.path(to), { recursive: true, force: true });
    cpSync(system.path(from), system.path(to), { recursive: true });
    if (name === 'authority') return;
    // With the next broker away, it cannot find out at its start that it is behind.
    const next = ROLES[ROLES.indexOf(name) + 1];
    if (next) await system.stop(next);
    await system.start(name);
    if (next) await system.start(next);
  }
  await replace(name, copy);
  return () => replace(copy, name);
}

/** The authority's command is cut off, and leaves its plan behind. */
async function beginEpoch() {
  const cutting = system.proxies.matcher.trap(PATHS.orders, 'before');
  await expect(started()).rejects.toThrow(/The matcher at .* cannot be used/);
  await cutting;
}

describe('a subscriber', () => {
  test('that was away for several epochs, and a change of filter, catches up exactly', async () => {
    const away = await system.subscriber('goal');
    await system.nextEpoch();
    await pia.publish('goal 1');
    await pia.publish('rain 1');
    await system.nextEpoch();
    await approve(away, 'rain');
    await pia.publish('goal 2');
    await system.nextEpoch();
    await system.nextEpoch();
    await pia.publish('goal 4');
    await pia.publish('rain 4');

    expect(await news(away, { limit: 1 })).toEqual(['epoch 1', 'goal 1']);
    const rest = await away.read();
    expect(told(rest)).toEqual(['epoch 2', 'goal 2', 'epoch 3', 'epoch 4', 'rain 4']);
    expect(rest.filter((event) => event.type === 'epoch')).toMatchObject([
      { filter: 'goal', isChange: false },
      { filter: 'rain', isChange: true },
      { filter: 'rain', isChange: false },
    ]);
    expect(await away.read()).toEqual([]);
    expect(await away.captions({ restart: true })).toEqual(['goal 1', 'goal 2', 'rain 4']);
  });

  test('that joins late gets nothing from before its first epoch', async () => {
    const early = await system.subscriber('goal');
    await system.nextEpoch();
    const late = await system.subscriber('goal');
    await pia.publish('old goal');
    expect([await news(late), await late.mailbox.standing()]).toEqual([[], 'waiting']);
    await system.nextEpoch();
    await pia.publish('new goal');
    expect(await news(late)).toEqual(['epoch 2', 'new goal']);
    expect(await early.captions()).toEqual(['old goal', 'new goal']);
  });

  test('gets nothing from its end date on, though no epoch starts, and all from before', async () => {
    const to = Date.now() + 3_600_000;
    const expired = await system.subscriber('goal', { to: new Date(to).toISOString() });
    const staying = await system.subscriber('goal');
    await system.nextEpoch();
    await system.stop('evaluator');
    const clock = jest.spyOn(Date, 'now').mockReturnValue(to - 1);
    await pia.publish('goal in time, and held up');
    clock.mockReturnValue(to);
    await pia.publish('goal too late');
    await system.start('evaluator');

    expect(await news(expired)).toEqual(['epoch 1', 'goal in time, and held up']);
    expect(await expired.mailbox.standing()).toBe('ended');
    expect(await staying.captions()).toEqual(['goal in time, and held up', 'goal too late']);
    await system.nextEpoch();
    await system.nextEpoch();
    expect(await news(expired)).toEqual(['ended 2']);
  });

  test('that is revoked is served until the next epoch, and then told once', async () => {
    const revoked = await system.subscriber('goal');
    const staying = await system.subscriber('goal');
    await system.nextEpoch();
    await system.authority.revoke(revoked.name);
    await pia.publish('goal 1');
    await system.nextEpoch();
    await pia.publish('goal 2');
    await system.nextEpoch();

    expect(await news(revoked)).toEqual(['epoch 1', 'goal 1', 'ended 2']);
    expect(await revoked.mailbox.standing()).toBe('ended');
    expect(await staying.captions()).toEqual(['goal 1', 'goal 2']);

    await approve(revoked, 'goal');
    await system.nextEpoch();
    await pia.publish('goal 4');
    expect(await news(revoked)).toEqual(['epoch 4', 'goal 4']);
  });
});

describe('a publisher', () => {
  test('whose epoch ends while it encrypts is refused, and encrypts again by itself', async () => {
    const [revoked, staying] = [await system.subscriber('goal'), await system.subscriber('goal')];
    await system.nextEpoch();
    await system.authority.revoke(revoked.name);
    const changing = system.proxies.matcher.trap(PATHS.letter, 'answered', () =>
      system.nextEpoch(),
    );
    const [{ created, id }] = await Promise.all([pia.publish('goal'), changing]);

    const sent = system.proxies.matcher.posts
      .filter(({ path }) => path === PATHS.publications)
      .map(({ body, status }) => ({
        status,
        ...parseHeader(body.subarray(4, 4 + body.readUInt32BE())),
      }));
    expect(sent).toMatchObject([
      { id, epoch: 1, status: 409 },
      { id, epoch: 2, status: 200 },
    ]);
    expect(created).toBe(true);
    expect(await news(staying)).toEqual(['epoch 1', 'epoch 2', 'goal']);
    expect(await news(revoked)).toEqual(['epoch 1', 'ended 2']);
  });

  test('whose answer was lost in one epoch does not publish twice in the next', async () => {
    const reader = await system.subscriber('goal');
    await system.nextEpoch();
    void system.proxies.matcher.trap(PATHS.publications, 'unanswered');
    await expect(pia.publish('goal', {}, 'bytes')).rejects.toMatchObject({
      name: 'OutcomeUnknownError',
    });
    await system.nextEpoch();
    expect(await pia.publish('goal', {}, 'bytes')).toMatchObject({ created: false });
    expect(await news(reader)).toEqual(['epoch 1', 'goal', 'epoch 2']);
  });

  test('that is expelled publishes until the next epoch, and what it sent stays readable', async () => {
    const reader = await system.subscriber('goal');
    await system.nextEpoch();
    await system.authority.expel('pia');
    await pia.publish('goal 1');
    await system.nextEpoch();
    await expect(pia.publish('goal 2')).rejects.toThrow(/not enrolled in epoch 2/);
    expect(await news(reader)).toEqual(['epoch 1', 'goal 1', 'epoch 2']);
  });

  test('may use a new topic from the next epoch on, and NOT takes account of it', async () => {
    await expect(system.subscriber('topic = chess')).rejects.toThrow(/chess/);
    await system.nextEpoch();
    await system.authority.addTopics(['chess']);
    const fan = await system.subscriber('topic = chess');
    const other = await system.subscriber('NOT topic = chess');
    await expect(pia.publish('too early', { topics: ['chess'] })).rejects.toThrow(/chess/);
    await system.nextEpoch();
    await pia.publish('mate', { topics: ['chess'] });
    await pia.publish('goal');
    expect(await news(fan)).toEqual(['epoch 2', 'mate']);
    expect(await news(other)).toEqual(['epoch 2', 'goal']);
  });
});

test('with ifChanged, an epoch starts after each kind of change and at no other time', async () => {
  const to = Date.now() + 3_600_000;
  let reader;
  const changes = [
    () => undefined,
    async () => (reader = await system.subscriber('goal')),
    () => approve(reader, 'rain'),
    () => system.authority.revoke(reader.name),
    () => system.publisher('paul'),
    () => system.authority.expel('paul'),
    () => system.authority.addTopics(['chess']),
    () => system.subscriber('goal', { to: new Date(to).toISOString() }),
    () => jest.spyOn(Date, 'now').mockReturnValue(to),
    beginEpoch,
  ];
  for (const [index, change] of changes.entries()) {
    await change();
    expect(await started({ ifChanged: true })).toEqual([index + 1]);
    expect(await started({ ifChanged: true })).toEqual([]);
  }
});

test('a revocation made while an epoch is half begun takes effect with the same command', async () => {
  const reader = await system.subscriber('goal');
  await beginEpoch();
  await system.authority.revoke(reader.name);
  expect(await started()).toEqual([1, 2]);
  expect(await news(reader)).toEqual(['epoch 1', 'ended 2']);
});

describe("an authority's folder that is put back", () => {
  test('starts no epoch until told to, and then everybody who is left out is told', async () => {
    const [staying, revoked] = [await system.subscriber('goal'), await system.subscriber('goal')];
    await system.nextEpoch();
    const putBack = await backUp('authority');
    const forgotten = await system.subscriber('goal');
    await system.authority.revoke(revoked.name);
    await system.nextEpoch();
    await putBack();

    const args = ['blind', 'authority', 'epoch', '--if-changed', '--dir', system.authority.folder];
    expect(await runCli(args)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/come back from a backup.*--restored/),
    });
    await system.authority.revoke(revoked.name);
    expect(await runCli([...args, '--restored'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/Started epoch 3/),
    });
    await pia.publish('goal 3');
    expect(await news(staying)).toEqual(['epoch 1', 'epoch 2', 'epoch 3', 'goal 3']);
    expect(await news(forgotten)).toEqual(['epoch 2', 'ended 3']);
    expect(await forgotten.mailbox.standing()).toBe('ended');
    expect(await revoked.read()).toMatchObject([
      { epoch: 1 },
      { epoch: 2, filter: null, isChange: true },
      { epoch: 3, filter: null, isChange: false },
    ]);

    await approve(forgotten, 'goal');
    await system.nextEpoch();
    await pia.publish('goal 4');
    expect(await news(forgotten)).toEqual(['epoch 4', 'goal 4']);
  });

  test('drops a plan that the brokers are past', async () => {
    await beginEpoch();
    const putBack = await backUp('authority');
    await system.nextEpoch();
    await system.nextEpoch();
    await putBack();
    await expect(started()).rejects.toThrow('come back from a backup');
    expect(await started({ restored: true })).toEqual([3]);
  });

  test('drops a plan under whose number the brokers hold another', async () => {
    const putBackWithoutPlan = await backUp('authority', 'first');
    await beginEpoch();
    const putBackWithPlan = await backUp('authority', 'second');
    await putBackWithoutPlan();
    expect(await started()).toEqual([1]);
    await putBackWithPlan();
    await expect(started()).rejects.toThrow('come back from a backup');
    expect(await started({ restored: true })).toEqual([2]);
  });
});

describe("a broker's folder that is put back", () => {
  const faultOf = async (role: Role) => (await system.epochs.link(role).status()).fault;

  test.each(ROLES)(
    "stops the stream loudly if it is the %s's, until the right one is back",
    async (role) => {
      const reader = await system.subscriber('goal');
      await system.nextEpoch();
      const putBack = await backUp(role);
      await pia.publish('goal 1');
      expect(await news(reader)).toEqual(['epoch 1', 'goal 1']);
      const mend = await backUp(role, 'latest');
      await putBack();
      if (role === 'evaluator')
        await expect(reader.read()).rejects.toMatchObject({ code: 'forked' });

      // Each broker finds out with the first message that it cannot pass on.
      const taken = [];
      for (const sender of role === 'evaluator' ? ROLES.slice(0, 2).reverse() : ROLES.slice(0, 1)) {
        taken.push(`goal held at the ${sender}`);
        await pia.publish(taken.at(-1));
        await until(`the ${sender} is refused`, async () =>
          /put back/.test((await faultOf(sender)) ?? ''),
        );
      }
      await expect(pia.publish('goal refused')).rejects.toMatchObject({
        code: 'cursor_ahead',
        message: expect.stringMatching(/put back to an earlier state/),
      });

      await mend();
      await system.settled();
      await until(
        'no broker is refused',
        async () => !(await faultOf('matcher')) && !(await faultOf('unshuffler')),
      );
      await pia.publish('goal 2');
      // What the matcher took while it was put back has gone with that folder.
      expect(await news(reader)).toEqual([...(role === 'matcher' ? [] : taken), 'goal 2']);
    },
  );

  test.each(ROLES.slice(0, 2))(
    'does not start if the next one is ahead of the %s',
    async (role) => {
      await backUp(role);
      await system.nextEpoch();
      await expect(
        startBroker(system.path(`${role}.backup`), { port: 0, log: () => undefined }),
      ).rejects.toThrow(
        /has had 1 messages, and this \w+ knows of 0. Its folder has been put back/,
      );
    },
  );

  test("does not get a publisher to use an ended epoch's secrets", async () => {
    await system.nextEpoch();
    const putBack = await backUp('matcher');
    await system.nextEpoch();
    await pia.publish('goal');
    await putBack();
    await expect(pia.publish('goal')).rejects.toThrow(/offers epoch 1, which ended before epoch 2/);
  });

  test('does not start without its database', async () => {
    await system.stop('evaluator');
    rmSync(system.path('evaluator', 'broker.db'));
    await expect(startBroker(system.path('evaluator'), { log: () => undefined })).rejects.toThrow(
      /broker.db is missing/,
    );
  });
});
