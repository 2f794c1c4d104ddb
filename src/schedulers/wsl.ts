import { release } from 'node:os';

export function wslCaveats(): string[] {
  if (!/microsoft/i.test(release())) return [];
  return [
    'WSL stops with its last terminal and cannot keep Windows awake. Leave one open, and turn sleep off in Windows.',
  ];
}
