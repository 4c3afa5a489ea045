import { defineConfig } from 'vitest/config';
import { API, project, runOptions, SLOW, UNIT, WIDE } from './projects.ts';

export default defineConfig(
  runOptions([project('unit', UNIT), project('api', API), project('slow', SLOW), project('wide', WIDE)]),
);
