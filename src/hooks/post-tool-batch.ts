import { warningAtPrompt } from '../spend/banner.ts';
import { fuseAtStep, replyTo } from '../spend/fuse.ts';
import { respond } from './shared/respond.ts';

keepBytecode();

respond((input) => {
  const reply = replyTo(input, fuseAtStep(input));
  const banner = reply ? undefined : warningAtPrompt(input);
  return banner ? { systemMessage: banner } : reply;
});
