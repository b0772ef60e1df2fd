"""Whole numbers as runs."""

from collections.abc import Iterable


def runs_of(numbers: Iterable[int]) -> list[list[int]]:
    """The first and the last of each stretch that counts upwards by one."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return runs
