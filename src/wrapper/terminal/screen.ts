import xterm, { type IBufferLine } from '@xterm/headless';
import type { ScreenRow } from '../../claude/sessions/prompt-box.ts';
import type { Size } from './pty.ts';

export type View = {
  rows: ScreenRow[];
  cols: number;
  cursorRow: number;
  alternate: boolean;
  bracketedPaste: boolean;
};

type Screen = {
  add(chunk: Buffer): void;
  resize(size: Size): void;
  /** The same object for as long as nothing has been added. */
  view(): Promise<View>;
};

/** Many screens' worth. Of a flood only the end is emulated, which is all that stays in sight. */
const BACKLOG = 128 * 1024;

/** What the user sees. Claude Code redraws single cells, so only an emulator can tell. It runs when asked, not per chunk. */
export function newScreen(size: Size): Screen {
  const terminal = new xterm.Terminal({ ...size, scrollback: 0, allowProposedApi: true, logLevel: 'off' });
  const backlog = Buffer.allocUnsafe(2 * BACKLOG);
  let length = 0;
  let latest: Promise<View> | undefined;
  const catchUp = (then: () => void): void => {
    terminal.write(Buffer.from(backlog.subarray(0, length)), then);
    length = 0;
  };
  const read = (): View => {
    const { active } = terminal.buffer;
    return {
      rows: Array.from({ length: terminal.rows }, (_, row) => rowOf(active.getLine(row))),
      cols: terminal.cols,
      cursorRow: active.cursorY,
      alternate: active.type === 'alternate',
      bracketedPaste: terminal.modes.bracketedPasteMode,
    };
  };
  return {
    add(chunk) {
      latest = undefined;
      const end = chunk.subarray(-BACKLOG);
      if (length + end.length > backlog.length) length = backlog.copy(backlog, 0, length - BACKLOG, length);
      length += end.copy(backlog, length);
    },
    resize({ cols, rows }) {
      latest = undefined;
      catchUp(() => terminal.resize(cols, rows));
    },
    view() {
      latest ??= new Promise((resolve) => catchUp(() => resolve(read())));
      return latest;
    },
  };
}

function rowOf(line: IBufferLine | undefined): ScreenRow {
  const text = line?.translateToString(true).trimEnd() ?? '';
  return {
    text,
    // Wanted for one row at most.
    get solid() {
      const cells = Array.from({ length: line?.length ?? 0 }, (_, column) => line?.getCell(column));
      const hint = (column: number): unknown =>
        cells[column]?.isDim() || (cells[column]?.isInverse() && cells[column + 1]?.isDim());
      return cells.map((cell, column) => (hint(column) ? '' : cell?.getChars())).join('');
    },
  };
}
