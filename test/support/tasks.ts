/** `add(task, ...flags)`, whose last argument may be the options of the command, such as its `cwd`. */
export const adder =
  (box) =>
  (...args) => {
    const options = typeof args.at(-1) === 'object' ? args.pop() : undefined;
    return box.json(['add', ...args], options);
  };

/** The task that a run's request is about. */
export const taskOf = (request) => /<task>\\n(.*?)\\n<\/task>/.exec(request.history)?.[1];
