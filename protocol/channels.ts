/** The market's four channels, by role. A Fabric network may give them other names. */
export const CHANNELS = ['clients', 'admin', 'photos', 'trades'] as const;
export type Channel = (typeof CHANNELS)[number];

/** Which other channels each chaincode may read. Fabric deadlocks if these ever form a cycle. */
export const READS_FROM: Readonly<Record<Channel, readonly Channel[]>> = {
  clients: [],
  admin: ['clients'],
  photos: ['clients', 'admin'],
  trades: ['clients', 'admin', 'photos'],
};

/** What each channel and its chaincode are called on a given network. */
export type ChannelNames = Record<Channel, { channel: string; chaincode: string }>;

export function byChannel<T>(make: (channel: Channel) => T): Record<Channel, T> {
  return {
    clients: make('clients'),
    admin: make('admin'),
    photos: make('photos'),
    trades: make('trades'),
  };
}

export const DEFAULT_CHANNEL_NAMES: ChannelNames = byChannel((channel) => ({
  channel,
  chaincode: channel,
}));
