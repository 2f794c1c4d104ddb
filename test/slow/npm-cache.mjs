import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';

export const CACHE = join(tmpdir(), `overtime-npm-cache-${userInfo().uid}`);
/** Has npm install from that cache alone. */
export const OFFLINE_NPMRC = join(CACHE, 'npmrc');
