import { runPrecompiled } from './shared/precompiled.ts';

runPrecompiled('hook-post-tool-batch.body.cjs');
