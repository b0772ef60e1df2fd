"""Short ASCII names for use in ids and IRIs."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import chain, count


def slug(text: str) -> str:
    """Lower-case letters, digits and hyphens; a digest if the text has no Latin letters."""
    folded = unicodedata.normalize("NFKD", text.casefold())
    words = re.findall(r"[a-z0-9]+", "".join(c for c in folded if not unicodedata.combining(c)))
    return "-".join(words)[:60].rstrip("-") or hashlib.sha256(folded.encode()).hexdigest()[:8]


def words_of(text: str) -> list[str]:
    """A text's words as an id has them: in lower case, with no accents, and parted where a capital
    follows."""
    plain = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    return re.findall(r"[a-z0-9]+", re.sub("[\u0300-\u036f]", "", plain))


def is_device_name(name: str) -> bool:
    """Whether Windows keeps a file's name for a device, as it does `aux.html`."""
    return bool(re.fullmatch(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?", name, re.I | re.S))


def file_stem(name: str) -> str:
    """An id or a slug as a file's name on any system."""
    return f"{name}_" if is_device_name(name) else name


def first_free(wishes: Iterable[str], is_taken: Callable[[str], bool]) -> str:
    """The first wish that is not taken, or else the last with a number after it."""
    *preferred, last = wishes
    numbered = (f"{last}-{number}" for number in count(2))
    return next(name for name in chain(preferred, [last], numbered) if not is_taken(name))


def lot_of(text: str) -> bytes:
    """Eight bytes by which texts sort in an order that means nothing."""
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
