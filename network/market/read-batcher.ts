import { readAll } from '../../chaincode/runtime/peer-calls';

const CALLS_IN_FLIGHT = 2;
const KEYS_PER_CALL = 500;

interface Wanted {
  keys: readonly string[];
  resolve(values: unknown[]): void;
  reject(error: unknown): void;
}

/**
 * Joins the reads of one channel that arrive while others are in flight. A call to a peer costs far
 * more than a key does. Each read starts after it was asked for, so none is staler for waiting.
 */
export class ReadBatcher {
  private readonly waiting: Wanted[] = [];
  private inFlight = 0;

  constructor(private readonly evaluate: (keysJson: string) => Promise<string>) {}

  /** Callers that ask for the same key may share its value, so none may change it. */
  read(keys: readonly string[]): Promise<unknown[]> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ keys, resolve, reject });
      if (this.inFlight < CALLS_IN_FLIGHT) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.inFlight += 1;
    while (this.waiting.length > 0) {
      const { batch, keys } = this.takeBatch();
      try {
        const values = await readAll(keys, this.evaluate);
        const byKey = new Map(keys.map((key, index) => [key, values[index]]));
        for (const wanted of batch) wanted.resolve(wanted.keys.map((key) => byKey.get(key)));
      } catch (error) {
        for (const wanted of batch) wanted.reject(error);
      }
    }
    this.inFlight -= 1;
  }

  private takeBatch(): { batch: Wanted[]; keys: string[] } {
    const keys = new Set<string>();
    let count = 0;
    for (const wanted of this.waiting) {
      if (count > 0 && keys.size + wanted.keys.length > KEYS_PER_CALL) break;
      for (const key of wanted.keys) keys.add(key);
      count += 1;
    }
    return { batch: this.waiting.splice(0, count), keys: [...keys] };
  }
}
