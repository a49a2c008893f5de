// Load with `--require`. Moves the process's clock by the milliseconds in the file CLOCK_SHIFT_FILE.
const { readFileSync } = require('node:fs');

const realNow = Date.now;
const now = () => realNow() + Number(readFileSync(process.env.CLOCK_SHIFT_FILE, 'utf8'));

Date.now = now;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, derived) =>
    Reflect.construct(target, args.length === 0 ? [now()] : args, derived),
});
