"""The commonest reasons why a side has no meaning."""

from wilks.notes.steps import Unreadable


def not_read(place: str) -> Unreadable:
    return Unreadable("The notation at {place} is not read.", place=place)


def not_known(name: str) -> Unreadable:
    return Unreadable("The symbol {name} is not known.", name=name)


def symbolic_size() -> Unreadable:
    return Unreadable("Vectors and matrices of symbolic size are not read.")


def misfit() -> Unreadable:
    return Unreadable("The sizes of its matrices do not fit.")


def too_large() -> Unreadable:
    return Unreadable("With its definitions written out, the formula is too large.")
