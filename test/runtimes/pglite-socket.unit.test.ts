import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MessageFramer } from '../../runtimes/embedded/socket.ts';

function message(type: string, body: Uint8Array) {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length + 4);
  return Buffer.concat([Buffer.from(type), length, body]);
}

test('PGlite is handed whole messages however the writes are cut, and never Terminate', () => {
  const cases = fc.tuple(
    fc.array(fc.uint8Array()),
    fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 }),
  );
  fc.assert(
    fc.property(cases, ([bodies, cuts]) => {
      const messages = [message('', Buffer.from('startup')), ...bodies.map((body) => message('Q', body))];
      const ends = messages.map((_, at) => Buffer.concat(messages.slice(0, at + 1)).length);
      const stream = Buffer.concat([...messages, message('X', new Uint8Array(0))]);

      const framer = new MessageFramer();
      let passed = Buffer.alloc(0);
      for (let at = 0, turn = 0; at < stream.length; turn++) {
        const end = at + cuts[turn % cuts.length];
        passed = Buffer.concat([passed, framer.push(stream.subarray(at, end))]);
        expect(passed.length).toBe(ends.findLast((boundary) => boundary <= end) ?? 0);
        at = end;
      }
      expect(passed).toEqual(Buffer.concat(messages));
    }),
    { seed: 1 },
  );
});
