import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { HeldParts } from '../../brokers/held-parts';
import { OutcomeUnknownError, UnreachableError } from '../../client/errors';
import { type Role, ROLES } from '../../confidential/blind/charter';
import { PATHS } from '../../confidential/blind/messages';
import type { Moment } from '../support/blind-proxy';
import { startBlindSystem } from '../support/blind-system';
import { filesOf, type ProxiedSystem, startProxiedSystem, told } from '../support/blind-watching';
import { all } from '../support/sealed-people';
import { runCli, spawnCli } from '../support/serve';
import { until } from '../support/wait';

jest.setTimeout(180_000);

const INTAKE = { matcher: PATHS.publications, unshuffler: PATHS.stream, evaluator: PATHS.stream };

describe('with each broker a process', () => {
  let system: ProxiedSystem;
  let pia;
  let epoch: number;
  /** All that the follower must get, and all that it has. */
  let due: string[];
  let events;
  let stopFollowing: () => Promise<void>;

  beforeEach(async () => {
    system = await startProxiedSystem({ asProcesses: true });
    pia = await system.publisher('pia');
    const { mailbox, output } = await system.subscriber('topic = sport');
    epoch = await system.nextEpoch();
    [due, events] = [['epoch 1'], []];
    const stopping = new AbortController();
    const following = (async () => {
      const options = { follow: true, signal: stopping.signal };
      for await (const event of mailbox.read(output, options)) events.push(event);
    })().catch((error) => void events.push({ type: 'failure', detail: error.message }));
    stopFollowing = () => (stopping.abort(), following);
  });
  afterEach(async () => {
    await stopFollowing();
    await system.close();
  });

  /** As a user would, it runs the same command again until it has an answer. */
  async function publish(caption: string) {
    const content = randomUUID();
    due.push(caption);
    let published;
    await until(`${caption} is taken`, async () => {
      published = await pia.publish(caption, {}, content).catch((error) => {
        if (!(error instanceof OutcomeUnknownError || error instanceof UnreachableError))
          throw error;
      });
      return published;
    });
    return published;
  }

  /** SIGKILL, at that moment of a request to `receiver`. */
  function kill(victim: Role, receiver: Role, path: string, moment: Moment, skip = 0) {
    const before = filesOf(system, receiver);
    const isWriting = () => filesOf(system, receiver).some((file) => !before.includes(file));
    const action = async () => {
      if (moment === 'midway') await until(`the ${receiver} writes the file`, isWriting);
      await system.stop(victim);
    };
    return system.proxies[receiver].trap(path, moment, action, skip);
  }

  const restartAfter = (killing: Promise<void>, role: Role) =>
    killing.then(() => system.start(role));
  const accepted = (role: Role) =>
    system.proxies[role].posts.filter(({ path, status }) => path === INTAKE[role] && status === 200)
      .length;

  async function settled() {
    await until('no message waits', async () => {
      for (const role of ROLES) if ((await system.epochs.link(role).status()).waiting) return false;
      return true;
    });
    await until('the outboxes hold no file', () =>
      ROLES.slice(0, 2).every((role) => filesOf(system, role).length === 1),
    );
  }

  /** The last publication comes behind any repeat, so nothing can still be on its way. */
  async function expectExactlyOnce() {
    await publish('last');
    await settled();
    await until('the follower has the last', () => /last|failure/.test(told(events).at(-1) ?? ''));
    expect(told(events)).toEqual(due);
    const publications = due.filter((entry) => !entry.startsWith('epoch'));
    await until(
      'the evaluator has one part, and a file for each publication',
      () => filesOf(system, 'evaluator').length === 1 + publications.length,
    );
    for (const role of ROLES) {
      expect(await system.epochs.link(role).status()).toMatchObject({
        epoch,
        held: epoch,
        fault: null,
      });
    }
  }

  test.each(ROLES)('killing the %s mid-stream loses and repeats nothing', async (role) => {
    const next = ROLES[ROLES.indexOf(role) + 1];
    const points: [Role, Moment][] = [
      [role, 'midway'],
      [role, 'unanswered'],
      [role, 'answered'],
    ];
    if (next) points.push([next, 'unanswered']);

    for (const [receiver, moment] of points) {
      const before = accepted(receiver);
      const restarting = restartAfter(kill(role, receiver, INTAKE[receiver], moment), role);
      const publishing = publish(`${moment} at the ${receiver}`).then(async (first) => {
        await publish(`behind ${moment} at the ${receiver}`);
        return first;
      });
      const [{ created }] = await Promise.all([publishing, restarting]);
      await settled();
      // What was stored without an answer really did come a second time.
      const isRepeated = moment === 'unanswered';
      expect(accepted(receiver) - before).toBe(isRepeated ? 3 : 2);
      expect(created).toBe(!(isRepeated && receiver === 'matcher'));
    }
    await expectExactlyOnce();
  });

  test.each(ROLES)(
    'killing the %s while parts are given out loses and repeats nothing',
    async (role) => {
      // The matcher's second order is the start, which comes once all three hold their parts.
      const points: { receiver: Role; moment: Moment; skip: number; held: number }[] = [
        { receiver: role, moment: 'midway', skip: 0, held: 0 },
        { receiver: role, moment: 'unanswered', skip: 0, held: 1 },
        { receiver: 'matcher', moment: 'before', skip: 1, held: 1 },
      ];
      for (const { receiver, moment, skip, held } of points) {
        const killing = kill(role, receiver, PATHS.orders, moment, skip);
        await expect(all(system.epochs.start())).rejects.toThrow(UnreachableError);
        await restartAfter(killing, role);
        expect(await system.epochs.link(role).status()).toMatchObject({
          epoch,
          held: epoch + held,
        });

        await publish(`still in ${epoch}`);
        expect(await all(system.epochs.start())).toMatchObject([{ epoch: ++epoch }]);
        due.push(`epoch ${epoch}`);
        await settled();
      }
      await expectExactlyOnce();
    },
  );

  test.each(ROLES)(
    'killing the %s amid publications of two epochs keeps their order',
    async (role) => {
      // The stream is held up before the victim, or just behind the matcher.
      const receiver = role === 'matcher' ? 'unshuffler' : role;
      const sender = ROLES[ROLES.indexOf(receiver) - 1]!;
      let release!: () => void;
      const held = new Promise<void>((resolve) => (release = resolve));
      const holding = system.proxies[receiver].trap(PATHS.stream, 'before', () => held);
      await publish('old');
      await all(system.epochs.start());
      due.push(`epoch ${++epoch}`);
      await publish('new');
      await until(
        'all three wait',
        async () => (await system.epochs.link(sender).status()).waiting === 3,
      );
      await system.stop(role);

      // It dies again once the start, the second in the queue, is stored and not yet acknowledged.
      const before = accepted(receiver);
      const killing = kill(role, receiver, PATHS.stream, 'unanswered', 1);
      await system.start(role);
      release();
      await Promise.all([holding, restartAfter(killing, role)]);
      await settled();
      expect(accepted(receiver) - before).toBe(4);
      await expectExactlyOnce();
    },
  );

  test("the authority's command, killed at any order, carries on with the same epoch", async () => {
    const args = ['blind', 'authority', 'epoch', '--dir', system.authority.folder, '--json'];
    const points: [Role, number][] = [
      ...ROLES.map((role): [Role, number] => [role, 0]),
      ['matcher', 1],
    ];
    for (const [receiver, skip] of points) {
      const action = () => (command.child.kill('SIGKILL'), command.ended);
      const killing = system.proxies[receiver].trap(PATHS.orders, 'unanswered', action, skip);
      const command = spawnCli(args);
      await killing;
      expect(await command.ended).toMatchObject({ status: null, stdout: '' });
      if (skip === 1) due.push(`epoch ${++epoch}`);
      await publish(`after order ${skip} to the ${receiver}`);
    }
    const { status, stdout, stderr } = await runCli(args);
    expect({ status, stderr, ...JSON.parse(stdout) }).toMatchObject({
      status: 0,
      stderr: '',
      epoch: 2,
    });
    expect(existsSync(system.path('authority', 'next-epoch'))).toBe(false);
    await expectExactlyOnce();
  });

  test('a matcher killed as it starts an epoch starts it once', async () => {
    const killing = kill('matcher', 'matcher', PATHS.orders, 'unanswered', 1);
    await expect(all(system.epochs.start())).rejects.toThrow(UnreachableError);
    await restartAfter(killing, 'matcher');
    due.push(`epoch ${++epoch}`);
    await publish('before the authority knows');
    expect(await all(system.epochs.start())).toMatchObject([{ epoch }]);
    await expectExactlyOnce();
  });
});

test('a broker that ended between starting an epoch and forgetting the last forgets it on its return', async () => {
  const system = await startBlindSystem();
  try {
    await system.nextEpoch();
    const old = ROLES.flatMap((role) => filesOf(system, role));
    // No signal can be timed to fall between the two, so the second is left out instead.
    const forgetting = jest.spyOn(HeldParts.prototype, 'forgetBefore').mockResolvedValue();
    await system.nextEpoch().finally(() => forgetting.mockRestore());
    for (const role of ROLES) {
      await system.stop(role);
      const kept = filesOf(system, role).filter((file) => !old.includes(file));
      expect([filesOf(system, role).length, kept.length]).toEqual([2, 1]);
      await system.start(role);
      expect(filesOf(system, role)).toEqual(kept);
    }
  } finally {
    await system.close();
  }
});
