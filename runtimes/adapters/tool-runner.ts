import { lookup } from 'node:dns/promises';
import process from 'node:process';
import { codeOf } from '../../lib/core/errors.ts';
import type { ToolRunner } from '../../lib/platform/tool-runner.ts';
import { inPrivateFolder } from './private-folder.ts';
import { findProgram, runIn } from './run-program.ts';
import { subfinderCredentials } from './subfinder-credentials.ts';

export function createToolRunner(): ToolRunner {
  return {
    async run(run) {
      const path = await findProgram(run.program);
      if (!path) return undefined;
      const { files, variables = {} } = run.credentials ? await subfinderCredentials(process.env) : {};
      return inPrivateFolder('scan', { ...run.inputFiles, ...files }, (folder) =>
        runIn(folder, path, run, variables),
      );
    },
    async resolve(name) {
      try {
        return [...new Set((await lookup(name, { all: true })).map(({ address }) => address))];
      } catch (error) {
        if (['ENOTFOUND', 'ENODATA', 'EAI_AGAIN'].includes(codeOf(error))) return [];
        throw error;
      }
    },
  };
}
