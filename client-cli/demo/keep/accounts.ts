import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Client, createToken, type Profile } from '../../../client';

export interface Login {
  role: string;
  name: string;
  password: string;
}

export interface Accounts {
  admin: Client;
  /** The photographer and the customer whose logins are printed. */
  pia: Client;
  daily: Client;
  /** Including Pia. */
  photographers: readonly [Client, Client, Client];
  weekly: Client;
  logins: Login[];
}

const PROFILES = {
  pia: { displayName: 'Pia', about: 'A demo account. Mountains, weather and early starts.' },
  ravi: { displayName: 'Ravi', about: 'A demo account. Cities, crowds and anything floodlit.' },
  noor: { displayName: 'Noor', about: 'A demo account. Coasts, birds and the night sky.' },
  daily: { displayName: 'The Daily', about: 'A demo account: the picture desk of a newspaper.' },
  weekly: { displayName: 'The Weekly', about: 'A demo account: a magazine.' },
} satisfies Record<string, Profile>;

export async function openAccounts(url: string, adminTokenFile: string): Promise<Accounts> {
  const connect = (token: string): Client => new Client({ gateways: [url], token });
  const join = async (
    name: keyof typeof PROFILES,
    role: 'photographer' | 'customer',
  ): Promise<Client> => {
    const client = connect(createToken(name));
    await client.register({ role, label: 'demo' });
    await client.setProfile({ ...PROFILES[name], contact: `${name}@example.com` });
    return client;
  };
  const admin = connect((await readFile(adminTokenFile, 'utf8')).trim());
  const [pia, ravi, noor, daily, weekly] = await Promise.all([
    join('pia', 'photographer'),
    join('ravi', 'photographer'),
    join('noor', 'photographer'),
    join('daily', 'customer'),
    join('weekly', 'customer'),
  ]);
  const logins = await Promise.all([
    givePassword(daily, 'customer'),
    givePassword(pia, 'photographer'),
    givePassword(admin, 'admin'),
  ]);
  return { admin, pia, daily, weekly, photographers: [pia, ravi, noor], logins };
}

async function givePassword(client: Client, role: string): Promise<Login> {
  // Letters and digits only, so that a double click selects all of it.
  const password = randomBytes(10).toString('hex');
  await client.setPassword(password);
  return { role, name: client.name, password };
}
