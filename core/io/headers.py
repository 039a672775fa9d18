"""What the titles of columns mean, whatever their case, punctuation, accents or unit."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from heurion.io.numbers import TIME_UNITS

_UNIT = re.compile(rf"\s*[(\[](?:in )?(.*)[)\]]$|[\s_/](?:in[\s_])?({TIME_UNITS})$", re.IGNORECASE)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)")
_SUFFIX = re.compile(r"(s|id|no|nr|num|number|name|code)$")


@lru_cache(maxsize=2**14)
def words(title: str) -> tuple[str, ...]:
    """Splits a title into words in lower case: `FromNodeId_2` has from, node, id and 2."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title[:100]))
    return tuple(re.findall(r"[^\W_]+", _WORD_BREAK.sub(" ", plain).casefold()))


def key(title: str) -> str:
    """Returns what all spellings of a title share, for comparing a user's option with a header."""
    return "".join(words(title))


def split_unit(title: str) -> tuple[str, str]:
    """Splits `Run (min/pc)` or `run_minutes` into the bare title and its unit in lower case."""
    title = unicodedata.normalize("NFKC", title[:100]).strip(" :*")
    match = _UNIT.search(title)
    return (title[: match.start()], (match[1] or match[2] or "").lower()) if match else (title, "")


class Titles:
    """The titles under which a reader knows each of its columns.

    Each role is known by its own name and by the titles given for it, with commas between them:
    `Titles({"instance": "file, name"})`. A title may have a unit, a plural, or an ending such as
    `ID` or `No.`.
    """

    def __init__(self, titles: Mapping[str, str]) -> None:
        pairs = [(t, role) for role, more in titles.items() for t in (role, *more.split(",")) if t]
        self._known = {key(title): (rank, role) for rank, (title, role) in enumerate(pairs)}

    def role(self, title: str) -> str | None:
        """Returns the role of a column with this title, if it has one."""
        return match[1] if (match := self._match(title)) else None

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """Returns each role's column. Of several, the title that was listed first wins."""
        matches = [(match, at) for at, title in enumerate(header) if (match := self._match(title))]
        return {role: at for (_, role), at in sorted(matches, reverse=True)}

    def _match(self, title: str) -> tuple[int, str] | None:
        bare, known = key(split_unit(title)[0]), self._known
        return known.get(key(title)) or known.get(bare) or known.get(_SUFFIX.sub("", bare))
