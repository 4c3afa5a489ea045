import { describeFailure } from './failure-text.ts';

/** One file's failure stops no other. The error names each that failed. */
export async function eachFile(files: File[], work: (file: File) => Promise<unknown>): Promise<void> {
  const failures: string[] = [];
  for (const file of files)
    await work(file).catch((failure) => failures.push(`${file.name}: ${describeFailure(failure)}`));
  if (failures.length > 0) throw new Error(failures.join(' '));
}
