"""Finds pairs of submissions with code in common. It has no say in any grade.

copydetect drops comments and layout and makes all names alike.
What is left is compared in runs of RUN characters.
"""

import io
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

RUN = 25  # About one statement. Shorter runs match by chance.
# In runs. Short solutions are much alike without being copies, so they can't reach a high similarity.
SHORTEST = 120
LEAST_SIMILARITY = 0.3  # Below it, a pair is not worth a look.
LONGEST_TEXT = 60_000  # Bounds the lexer's time on a hostile file.

Texts = Mapping[str, str]  # A submission's code, by task.


@dataclass
class Pair:
    first: str
    second: str
    tasks: dict[str, float]  # The similarity of each that has any, from 0 to 1.

    @property
    def ranked_tasks(self) -> list[str]:
        return sorted(self.tasks, key=lambda task: -self.tasks[task])

    @property
    def similarity(self) -> float:
        return max(self.tasks.values())


def _tidy(text: str) -> str:
    """As the lexer takes it, so that positions agree."""
    return text[:LONGEST_TEXT].strip("\n") + "\n"


class Comparison:
    def __init__(self, submissions: Mapping[str, Texts], given: Iterable[str]) -> None:
        """`given` is the code that everyone was handed."""
        self._submissions = submissions
        self._runs = cache(self._runs_of)
        self._given = frozenset[int]().union(*map(self._runs_of, given))
        self._discounted: dict[str, frozenset[int]] = {}

    @staticmethod
    def _runs_of(text: str) -> frozenset[int]:
        from copydetect.utils import filter_code, hashed_kgrams  # It takes most of a second.

        return frozenset(hashed_kgrams(filter_code(_tidy(text), "", "cuda")[0], RUN).tolist())

    def _similarities(self, task: str) -> Iterable[tuple[str, str, float]]:
        runs = {id: self._runs(texts[task]) for id, texts in self._submissions.items() if task in texts}
        counts = Counter(itertools.chain.from_iterable(runs.values()))
        most = max(3, len(runs) // 2)
        discounted = self._discounted[task] = self._given | {run for run, n in counts.items() if n > most}
        # Each submission becomes a row of bits, one for each run that several have.
        bits = {
            run: bit for bit, run in enumerate(r for r, n in counts.items() if n > 1 and r not in discounted)
        }
        rows = {
            id: (sum(1 << bits[run] for run in own if run in bits), len(own - discounted))
            for id, own in runs.items()
        }
        self._runs.cache_clear()
        for (first, (a, size_a)), (second, (b, size_b)) in itertools.combinations(rows.items(), 2):
            # Padding a copy with other code lowers this less than it would lower a plain share.
            yield first, second, (a & b).bit_count() / max(math.sqrt(size_a * size_b), SHORTEST)

    def pairs(self) -> list[Pair]:
        """The most similar first."""
        found: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for task in dict.fromkeys(task for texts in self._submissions.values() for task in texts):
            for first, second, similarity in self._similarities(task):
                if similarity >= LEAST_SIMILARITY:
                    found[first, second][task] = similarity
        pairs = (Pair(*ids, tasks) for ids, tasks in found.items())
        return sorted(pairs, key=lambda pair: (-round(pair.similarity, 2), -sum(pair.tasks.values())))

    def side_by_side(self, pair: Pair, task: str) -> list[list[tuple[str, bool]]]:
        """For each of the two, its lines, and whether the other has them too."""
        from copydetect import CodeFingerprint, compare_files

        texts = [_tidy(self._submissions[id][task]) for id in (pair.first, pair.second)]
        prints = [CodeFingerprint("", RUN, 1, language="cuda", fp=io.StringIO(text)) for text in texts]
        for each in prints:
            each.hashes -= self._discounted[task]
        sides = []
        for text, slices in zip(texts, compare_files(*prints)[2], strict=True):
            shared: set[int] = set()
            for start, end in slices.T.tolist():
                shared.update(range(text.count("\n", 0, start), text.count("\n", 0, end - 1) + 1))
            sides.append([(line, n in shared) for n, line in enumerate(text.split("\n")[:-1])])
        return sides
