import * as v from 'valibot';
import { readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import { text } from '../../system/lenient.ts';
import { settingsLayers, splitBom } from './settings-file.ts';

const Modes = v.object({
  model: text,
  disableAutoMode: text,
  permissions: v.optional(v.object({ defaultMode: text, disableAutoMode: text }), {}),
});

/** Whether a plain `claude` opens the project in auto mode, which `claude -p` does only when told to. */
export function opensInAutoMode(project: string, env: NodeJS.ProcessEnv): boolean {
  const layers = settingsLayers(project).flatMap((file) => parseIfValid(Modes, splitBom(readText(file)).json) ?? []);
  const disabled = layers.some((layer) =>
    [layer.disableAutoMode, layer.permissions.disableAutoMode].includes('disable'),
  );
  const mode = layers.find(({ permissions }) => permissions.defaultMode)?.permissions.defaultMode ?? 'auto';
  const model = env.ANTHROPIC_MODEL ?? layers.find((layer) => layer.model)?.model ?? '';
  return mode === 'auto' && !disabled && !/haiku/i.test(model);
}
