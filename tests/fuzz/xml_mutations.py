"""Changes to an XML file that leave it well-formed. Few changes to its bytes get past the parser."""

import copy
import random
from xml.etree import ElementTree

import atheris

_NUMBERS = "0 1 2 3 4 -1 7 64 999 999999999 -999999999 0.5 1/4 -1/4 1/3 0/1 1/0 99999/1 1/1048576"
_ODD_VALUES = ["", *_NUMBERS.split()]
_POOL_SIZE = 2000
_seen = []  # Elements of earlier inputs, so that the features of different files meet.


def mutated(data, max_size, seed):
    chance = random.Random(seed)
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError):
        root = None
    if root is None or not len(root) or len(data) > 20_000 or chance.random() < 0.2:
        return atheris.Mutate(data, max_size)
    try:
        for _ in range(chance.randint(1, 3)):
            if pairs := [(parent, child) for parent in root.iter() for child in parent]:
                _change(*chance.choice(pairs), chance)
        return ElementTree.tostring(root)[:max_size]
    except RecursionError:
        return atheris.Mutate(data, max_size)


def _change(parent, child, chance):
    _seen.append((parent.tag, copy.deepcopy(child)))
    del _seen[:-_POOL_SIZE]
    siblings = [element for tag, element in _seen if tag == parent.tag]
    other = chance.choice([element for element in siblings if element.tag == child.tag])
    kind = chance.randrange(5)
    if kind == 0:
        parent.remove(child)
    elif kind == 1 and (names := sorted({*child.attrib, *other.attrib})):
        name = chance.choice(names)
        child.set(name, chance.choice([other.get(name, ""), chance.choice(_ODD_VALUES)]))
    elif kind == 2:
        child.text = chance.choice([other.text, chance.choice(_ODD_VALUES)])
    else:
        parent.insert(chance.randint(0, len(parent)), copy.deepcopy(chance.choice(siblings)))
