import { runPrecompiled } from './shared/precompiled.ts';

runPrecompiled('hook-status-line.body.cjs');
