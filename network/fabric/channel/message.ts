type Fields<Message> = {
  [
    Key in keyof Message as Key extends `set${infer Name}` ? Uncapitalize<Name> : never
  ]?: Message[Key] extends (value: infer Value) => void ? Value : never;
};

/** Sets fields of a protobuf message and gives it back, which its own setters are not typed to do. */
export function filled<Message extends object>(message: Message, fields: Fields<Message>): Message {
  for (const [name, value] of Object.entries(fields)) {
    const setter = `set${name.charAt(0).toUpperCase()}${name.slice(1)}` as keyof Message;
    (message[setter] as (value: unknown) => void)(value);
  }
  return message;
}

export function entriesOf<T>(map: {
  forEach(visit: (value: T, key: string) => void): void;
}): [string, T][] {
  const entries: [string, T][] = [];
  map.forEach((value, key) => entries.push([key, value]));
  return entries;
}

export function present<T>(part: T | undefined): T {
  if (part === undefined) throw new Error('a message lacks one of its parts');
  return part;
}
