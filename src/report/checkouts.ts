import type { Place, Repository } from '../git/git.ts';
import { repositoryOf } from '../snapshots/project.ts';
import { branchTips } from '../worktrees/merged.ts';

/** What the jobs of one report ask git about the same folder, asked once: starting git is most of a report's time. */
export type Checkouts = {
  repository(place: Place): Promise<Repository | undefined>;
  tips(repo: Repository): Promise<Map<string, string>>;
};

export function checkouts(): Checkouts {
  return { repository: oncePerFolder(repositoryOf), tips: oncePerFolder((repo: Repository) => branchTips(repo)) };
}

function oncePerFolder<P extends Place, T>(read: (place: P) => Promise<T>): (place: P) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (place) => {
    const answer = answers.get(place.top) ?? read(place);
    answers.set(place.top, answer);
    return answer;
  };
}
