import process from 'node:process';
import type { Environment } from '../../lib/config/environment.ts';
import { quote } from '../../lib/core/refusal.ts';
import { type LogFields, type Logger, type LogLevel, logLevels } from '../../lib/platform/logger.ts';

export interface LevelledLogger extends Logger {
  shows(level: LogLevel): boolean;
}

const VERBOSITIES = ['off', ...logLevels, 'trace'];
const OUR_TARGET = /^(parapet|taxii|svc)/;

/** Reads `debug` or `parapet=debug,hyper=warn,info`: our own target wins over a bare level. */
function verbosityOf(filter = ''): string | undefined {
  let general: string | undefined;
  let ours: string | undefined;
  for (const directive of filter.toLowerCase().split(',')) {
    const [name = '', level = 'trace'] = directive.split('=').map((part) => part.trim());
    if (VERBOSITIES.includes(name)) general = name;
    else if (OUR_TARGET.test(name) && VERBOSITIES.includes(level)) ours = level;
  }
  return ours ?? general;
}

function formatValue(value: string | number | boolean): string {
  // JSON leaves these alone, yet terminals and log readers act on them.
  return JSON.stringify(value).replace(
    /[\p{Cc}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function write(level: LogLevel, message: string, fields: LogFields = {}): void {
  let line = `${new Date().toISOString()} ${level.toUpperCase()} ${message.replace(/\p{Cc}+/gu, ' ')}`;
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) line += ` ${name}=${formatValue(value)}`;
  }
  process.stderr.write(`${line}\n`);
}

/** Writes one line an entry to standard error, at the level of SVC_LOG or else RUST_LOG. */
export function createLogger({ SVC_LOG, RUST_LOG }: Environment): LevelledLogger {
  // RUST_LOG may be meant for another program, so only our own variable is strict.
  if (SVC_LOG && !verbosityOf(SVC_LOG))
    throw new Error(`SVC_LOG must be one of ${VERBOSITIES.join(', ')}, not ${quote(SVC_LOG)}`);
  const verbosity = VERBOSITIES.indexOf(verbosityOf(SVC_LOG || RUST_LOG) ?? 'info');
  const shows = (level: LogLevel): boolean => VERBOSITIES.indexOf(level) <= verbosity;
  const at = (level: LogLevel): Logger[LogLevel] => (shows(level) ? write.bind(undefined, level) : () => {});
  return { shows, error: at('error'), warn: at('warn'), info: at('info'), debug: at('debug') };
}
