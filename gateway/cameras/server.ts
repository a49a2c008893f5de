import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { type AuthContext, type Connection, Server } from 'ssh2';
import { labelledHash } from '../../protocol/hashing';
import type { SftpAddress } from '../../protocol/http/cameras';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { addressKey } from '../http/addresses';
import type { Capacity } from '../http/capacity';
import { bind } from '../http/listener';
import { Slots } from '../http/slots';
import type { Services } from '../services';
import { Dropbox, type RecentFiles, recentFiles } from './dropbox';
import { type HostKey, marketHostKey } from './host-key';
import { type Camera, unlockCamera } from './logins';
import { SftpSession } from './sftp-session';

const METHODS = ['password', 'keyboard-interactive'] as const;
const TRIES_PER_CONNECTION = 3;
/** Clients offer each of their keys before a password. */
const OFFERS_PER_CONNECTION = 30;
const SESSIONS_PER_CONNECTION = 4;
const MOST_UNREAD_BYTES = MIB;
const HOST_KEY_MS = 10_000;

export interface SftpServer {
  address: () => SftpAddress;
  close(): Promise<void>;
}

/** Takes pictures by SFTP. It has no shell, forwards nothing, and gives no file back. */
export async function serveSftp(
  services: Services,
  { host, port, capacity }: { host: string; port: number; capacity: Capacity },
  log: Logger,
): Promise<SftpServer> {
  const door = new Door(services, capacity, await marketHostKey(services.store), log);
  const listener = createServer({ noDelay: true }, (socket) => door.accept(socket));
  await bind(listener, host, port, '--sftp-port');
  services.background.repeat('reading the host key', HOST_KEY_MS, async () => {
    door.hostKey = await marketHostKey(services.store);
  });
  const bound = (listener.address() as AddressInfo).port;
  return {
    address: () => ({ port: bound, fingerprint: door.hostKey.fingerprint }),
    async close() {
      const closed = once(listener.close(), 'close');
      await door.close();
      await closed;
    },
  };
}

class Door {
  private readonly sockets = new Set<Socket>();
  private readonly sessions = new Set<SftpSession>();
  private readonly slots: Slots;
  private readonly recent: RecentFiles = recentFiles();
  /** Many cameras log in again for each picture, which should not cost a password hash each time. */
  private readonly unlocked = new LRUCache<string, Camera>({ max: 10_000, ttl: 10 * 60_000 });

  constructor(
    private readonly services: Services,
    private readonly capacity: Capacity,
    public hostKey: HostKey,
    private readonly log: Logger,
  ) {
    const { sftpConnections: inAll, sftpConnectionsPerAddress: each } = capacity;
    this.slots = new Slots({ what: 'SFTP connections', inAll, each, whose: 'from one address' });
  }

  accept(socket: Socket): void {
    socket.on('error', () => socket.destroy());
    const slot = this.slots.take(addressKey(socket.remoteAddress));
    if (!slot.ok) {
      // Clients show what a server says before its version.
      socket.end(`${slot.refusal.detail}\r\n`, () => socket.destroy());
      return;
    }
    const deadline = setTimeout(() => socket.destroy(), this.capacity.headersMs);
    this.sockets.add(socket);
    socket.once('close', () => {
      clearTimeout(deadline);
      this.sockets.delete(socket);
      slot.value();
    });
    const settings = { hostKeys: [this.hostKey.pem], ident: 'HyperPubSub' };
    new Server(settings, (client) => {
      client.once('ready', () => clearTimeout(deadline));
      this.welcome(client, socket);
    }).injectSocket(socket);
    socket.on('data', () => socket.writableLength > MOST_UNREAD_BYTES && socket.destroy());
  }

  /** Lets the files that are whole be published, and cuts off the rest, which can be resumed. */
  async close(): Promise<void> {
    await Promise.all([...this.sessions].map((session) => session.end()));
    for (const socket of this.sockets) socket.destroy();
  }

  private welcome(client: Connection, socket: Socket): void {
    const address = socket.remoteAddress ?? '';
    const count = { offers: 0, tries: 0, sessions: 0 };
    let dropbox: Dropbox | undefined;

    client.on('error', () => socket.destroy());
    client.on('authentication', (context) => {
      const logIn = async (password = ''): Promise<void> => {
        dropbox = await this.logIn(context.username, password, address);
        if (dropbox) context.accept();
        else if (++count.tries < TRIES_PER_CONNECTION) context.reject([...METHODS]);
        else client.end();
      };
      if (++count.offers > OFFERS_PER_CONNECTION) socket.destroy();
      else
        askForPassword(context, (password) => void logIn(password).catch(() => socket.destroy()));
    });
    client.on('session', (accept, reject) => {
      const own = dropbox;
      if (!own || count.sessions >= SESSIONS_PER_CONNECTION) {
        reject();
        return;
      }
      count.sessions++;
      const channel = accept().once('close', () => count.sessions--);
      channel.on('sftp', (begin) => {
        const session = new SftpSession(begin(), socket, own, this.sessions);
        this.sessions.add(session);
        void session.ended.then(() => this.sessions.delete(session));
      });
    });
  }

  /** SSH has no way to say why not, so the reason goes to the log. */
  private async logIn(
    typed: string,
    password: string,
    address: string,
  ): Promise<Dropbox | undefined> {
    const { services } = this;
    // A camera's keyboard often starts in capitals.
    const [username = '', secret = ''] = [typed.slice(0, 40), password.slice(0, 80)].map((text) =>
      text.trim().toLowerCase(),
    );
    const name = labelledHash('camera', [username, secret, addressKey(address)]);
    try {
      const camera = await services.passwordGuesses.check(
        `camera ${username}`,
        address,
        async () => {
          if (this.unlocked.has(name)) return this.unlocked.get(name);
          services.rateLimits.count('password', address);
          const found = await unlockCamera(services.store, username, secret);
          this.unlocked.set(name, found);
          return found;
        },
      );
      if (!camera) throw new RefusalError('wrong_password', 'The name or the password is wrong.');
      const dropbox = new Dropbox(services, camera, this.recent, this.log);
      await dropbox.vetKey();
      return dropbox;
    } catch (err) {
      if (!(err instanceof RefusalError)) this.log.error({ err }, 'a camera login failed');
      else this.log.info({ address, code: err.code }, 'a camera login was refused');
      return undefined;
    }
  }
}

function askForPassword(context: AuthContext, take: (password?: string) => void): void {
  if (context.method === 'password') take(context.password);
  else if (context.method !== 'keyboard-interactive') context.reject([...METHODS]);
  else {
    context.prompt([{ prompt: 'Password: ', echo: false }], (answers) => {
      // An error in their place means that the client has given up.
      if (Array.isArray(answers)) take(answers[0]);
    });
  }
}
