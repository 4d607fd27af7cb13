import { printable, stderr, stdout } from './output.js';

export function reportSuccess(filename: string, outcome: string): void {
  stdout.line(`${stdout.style('green', '✓')} ${printable(`${filename}: ${outcome}`)}`);
}

export function reportWarning(filename: string, warning: string): void {
  stderr.line(stderr.style('yellow', `! ${filename}: ${warning}`));
}

/** The command goes on, and ends with 1. */
export function reportFailure(filename: string, cause: string): void {
  stderr.line(stderr.style('red', `✗ ${filename}: ${cause}`));
  process.exitCode = 1;
}
