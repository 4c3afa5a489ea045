export const logLevels = ['error', 'warn', 'info', 'debug'] as const;
export type LogLevel = (typeof logLevels)[number];
export type LogFields = Record<string, string | number | boolean | undefined>;

/** Never pass a password, key or secret. Put callers' text in `fields`, where it is quoted. */
export type Logger = Record<LogLevel, (message: string, fields?: LogFields) => void>;

/** The default for a host that brings no logger: problems only. */
export const consoleLogger: Logger = {
  error: (message, fields) => console.error(message, fields ?? ''),
  warn: (message, fields) => console.warn(message, fields ?? ''),
  info: () => {},
  debug: () => {},
};
