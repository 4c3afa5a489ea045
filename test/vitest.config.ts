import { defineConfig } from 'vitest/config';
import { API, PROGRAMS, project, runOptions, UNIT, WIDE } from './projects.ts';

export default defineConfig(
  runOptions([
    project('unit', UNIT),
    project('api', API),
    project('programs', PROGRAMS),
    project('wide', WIDE),
  ]),
);
