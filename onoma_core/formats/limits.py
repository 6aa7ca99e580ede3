"""How large and how deep an input may be. Both lie far above real use."""

from collections.abc import Mapping

from onoma_core.errors import InputError

MAX_CHARACTERS = 50_000_000
# A line of a file: a document with its entities and its other fields.
MAX_RECORD_CHARACTERS = 5 * MAX_CHARACTERS
MAX_NESTING = 100


def too_long(place: object) -> InputError:
    return InputError(
        f"{place} is over the limit of {MAX_CHARACTERS:,} characters. Split it into several documents."
    )


def too_deep(place: object) -> InputError:
    return InputError(f"{place} is nested over the limit of {MAX_NESTING} levels. Flatten it.")


def check_nesting(value: object, place: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        # By identity, so that a value which is shared, or holds itself, is visited once a level.
        holders = {id(item): item for item in level if isinstance(item, dict | list | tuple)}.values()
        if not holders:
            return
        level = [item for held in holders for item in (held.values() if isinstance(held, Mapping) else held)]
    raise too_deep(place)
