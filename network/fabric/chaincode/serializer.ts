import * as contractApi from 'fabric-contract-api';

// The package exports it without a type.
const { JSONSerializer } = contractApi as unknown as {
  JSONSerializer: new () => { toBuffer(result: unknown, ...rest: unknown[]): Buffer | undefined };
};

/**
 * The stock serializer fails on any object with current versions of class-transformer. Our
 * contracts return strings, but the built-in `org.hyperledger.fabric:GetMetadata` does not.
 */
export class Serializer extends JSONSerializer {
  override toBuffer(result: unknown, ...rest: unknown[]): Buffer | undefined {
    const isObject = typeof result === 'object' && result !== null;
    return isObject ? Buffer.from(JSON.stringify(result)) : super.toBuffer(result, ...rest);
  }
}
