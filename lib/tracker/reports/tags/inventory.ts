import type { OpenPort } from '../content/hosts.ts';
import type { LiveHost } from '../content/live-hosts.ts';
import type { Target } from '../content/scope.ts';
import { describeTarget } from '../sections/scope.ts';
import { type Scope, texts } from './definition.ts';

export const targetScope: Scope<Target> = {
  prefix: 'target',
  names: {
    ...texts('value', 'label'),
    kind: {
      text: ({ kind }, { words }) => words.say(`scope.${kind}`),
      key: ({ kind }) => kind,
      choices: ['range', 'domain', 'ip', 'url', 'api', 'mobile'],
    },
    description: { text: (target, { words }) => describeTarget(words, target) },
  },
};

export const portScope: Scope<OpenPort> = {
  prefix: 'port',
  names: texts('host', 'port', 'service', 'software'),
};

export const hostScope: Scope<LiveHost> = {
  prefix: 'host',
  names: {
    value: { text: ({ value }) => value },
    names: { text: ({ names }) => names.join(', ') },
    ports: {
      text: ({ ports }) => ports.map(({ label }) => label).join(', '),
      list: {
        scope: portScope,
        read: ({ value, ports }, report) => ({ rows: ports.map(({ label }) => report.port(value, label)) }),
      },
    },
  },
};
